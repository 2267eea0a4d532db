//go:build !linux

package cpu

func lengthenSlice() (restore func()) { return func() {} }
