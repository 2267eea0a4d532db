package algo

import (
	"fmt"
	"slices"
)

// For is the form of the algorithm that hashes this header: the algorithm itself, unless its size or its cost depends
// on the header. A device runs one form at a time. Forms are few, and each has one address and a name of its own.
func (a *Algorithm) For(header []byte) (*Algorithm, error) {
	if a.formOf != nil {
		return a.formOf(header)
	}
	if err := a.CheckSize(header); err != nil {
		return nil, err
	}
	return a, nil
}

// CheckSize refuses a header that is not of this very form's size.
func (a *Algorithm) CheckSize(header []byte) error {
	if len(header) != a.HeaderSize {
		return fmt.Errorf("a %s header has %d bytes, not %d", a.Name, a.HeaderSize, len(header))
	}
	return nil
}

// hashesLike reports whether a device that has loaded one of two forms runs the other as well.
func (a *Algorithm) hashesLike(b *Algorithm) bool {
	return a.HeaderSize == b.HeaderSize && slices.Equal(a.Steps, b.Steps)
}
