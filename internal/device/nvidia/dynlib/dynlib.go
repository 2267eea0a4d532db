// Package dynlib opens a driver's shared library and binds its functions, without cgo.
package dynlib

import (
	"errors"
	"fmt"

	"github.com/ebitengine/purego"
)

// ErrNotFound means that a library is not installed. One that is there but does not load gives another error.
var ErrNotFound = errors.New("not installed")

// A Library stays loaded until the process ends.
type Library struct {
	Name string
	Find func(symbol string) (address uintptr, err error)
}

// Open loads a library by the name that it has on this operating system.
func Open(unixName, windowsName string) (Library, error) {
	l, err := open(unixName, windowsName)
	if err != nil {
		return l, fmt.Errorf("loading %s: %w", l.Name, err)
	}
	return l, nil
}

// Bind makes *function, which must be of a func type, call the library's symbol.
func Bind[F any](l Library, function *F, symbol string) error {
	address, err := l.Find(symbol)
	if err != nil {
		return fmt.Errorf("%s lacks %s: %w", l.Name, symbol, err)
	}
	purego.RegisterFunc(function, address)
	return nil
}
