package cuda

import (
	"fmt"
	"slices"
)

// An Error is a driver call that failed.
type Error struct {
	Code  int    // a CUresult
	Name  string // of the code, if the driver knows it
	Doing string
}

func (e Error) Error() string {
	return fmt.Sprintf("CUDA error %d %s while %s", e.Code, e.Name, e.Doing)
}

// Fatal reports whether only a new process can use the card again.
func (e Error) Fatal() bool {
	// cuda.h says of these that "the process must be terminated and relaunched".
	sticky := []int{226, 700, 702, 714, 715, 716, 717, 718, 719, 721, 810, 911}
	// These also leave the context unusable.
	const uncorrectableECC, assert, unknown = 214, 710, 999
	return slices.Contains(append(sticky, uncorrectableECC, assert, unknown), e.Code)
}
