package cli

// writeFromTheBackground has nothing to do where there is no job control.
func writeFromTheBackground() {}
