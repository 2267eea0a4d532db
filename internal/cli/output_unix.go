//go:build unix

package cli

import (
	"os/signal"
	"syscall"
)

// writeFromTheBackground keeps a terminal with "stty tostop" from stopping a background job at its next line.
func writeFromTheBackground() { signal.Ignore(syscall.SIGTTOU) }
