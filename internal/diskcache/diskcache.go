// Package diskcache remembers measurements between runs. Its files are no stored format: any may be deleted, and one
// that is damaged or of another version of adit is ignored.
package diskcache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A Dir is a folder of entries. The zero Dir remembers nothing.
type Dir struct {
	Path    string
	Version string // of adit
}

// ForUser is adit's folder in the user's cache folder, if there is one.
func ForUser(version string) Dir {
	path, err := os.UserCacheDir()
	if err != nil {
		return Dir{}
	}
	return Dir{filepath.Join(path, "adit"), version}
}

func (d Dir) create() error {
	if d.Path == "" {
		return errors.New("this user has no cache folder")
	}
	return os.MkdirAll(d.Path, 0o700)
}

// CheckWritable lets a long measurement fail before it starts.
func (d Dir) CheckWritable() error {
	e := Entry[bool]{Dir: d, Kind: "trial"}
	if err := e.Store(true); err != nil {
		return err
	}
	return os.Remove(e.path())
}

// An Entry is one file: a line with a checksum, and then a T as JSON.
type Entry[T any] struct {
	Dir  Dir
	Kind string // begins the file's name
	Key  string // all that the value depends on, such as the card and its driver
}

func (e Entry[T]) path() string {
	return filepath.Join(e.Dir.Path, fmt.Sprintf("%s-%.8x", e.Kind, sha256.Sum256([]byte(e.Key))))
}

// checksum covers the version too, so that a new release replaces its predecessor's files.
func (e Entry[T]) checksum(text []byte) []byte {
	return fmt.Appendf(nil, "%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", e.Dir.Version, e.Key, text)))
}

// Load returns the zero T if the entry is missing, damaged or stale.
func (e Entry[T]) Load() (value T, found bool) {
	if e.Dir.Path == "" {
		return value, false
	}
	file, _ := os.ReadFile(e.path()) // the checksum fails then
	sum, text, _ := bytes.Cut(file, []byte("\n"))
	var stored T
	if !bytes.Equal(sum, e.checksum(text)) || json.Unmarshal(text, &stored) != nil {
		return value, false
	}
	return stored, true
}

// Store replaces the entry. A write that is cut short, or that meets another, leaves a file that Load ignores.
func (e Entry[T]) Store(value T) error {
	text, err := json.Marshal(value)
	if err := cmp.Or(err, e.Dir.create()); err != nil {
		return err
	}
	// All may read it, so that a service can use what root has measured for it.
	return os.WriteFile(e.path(), fmt.Appendf(nil, "%s\n%s", e.checksum(text), text), 0o644)
}
