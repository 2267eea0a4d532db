//go:build unix && !linux

package process

import "errors"

// SetAffinity fails here.
func SetAffinity(uint64) error { return errors.ErrUnsupported }

func eachThread(change func(id int) error) error { return change(0) } // 0 is the whole process
