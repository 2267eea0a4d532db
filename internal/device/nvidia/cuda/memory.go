package cuda

import "fmt"

// UsableBytes is the card's free memory, less a tenth for the desktop and for other programs.
func UsableBytes(ctx Context) (uint64, error) {
	free, err := ctx.FreeBytes()
	return free / 10 * 9, err
}

// TooLittleMemory is the error when even the smallest batch does not fit.
func TooLittleMemory(neededBytes, usableBytes uint64) error {
	return fmt.Errorf("the smallest batch needs %d MiB of the card's memory, and %d MiB can be had", neededBytes>>20, usableBytes>>20)
}
