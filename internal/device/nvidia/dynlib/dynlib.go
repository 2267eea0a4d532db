// Package dynlib opens a driver's shared library and binds its functions, without cgo.
package dynlib

import (
	"errors"
	"fmt"
	"reflect"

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

// Bind makes the func that function points to call the library's symbol.
func Bind[P any](l Library, function P, symbol string) error {
	address, err := l.Find(symbol)
	if err != nil {
		return fmt.Errorf("%s lacks %s: %w", l.Name, symbol, err)
	}
	purego.RegisterFunc(function, address)
	return nil
}

// BindAll binds each field of a struct that has a symbol as its c tag.
func BindAll[S any](l Library, functions *S) (err error) {
	for field, value := range reflect.ValueOf(functions).Elem().Fields() {
		if symbol := field.Tag.Get("c"); symbol != "" {
			err = errors.Join(err, Bind(l, reflect.NewAt(field.Type, value.Addr().UnsafePointer()).Interface(), symbol))
		}
	}
	return err
}
