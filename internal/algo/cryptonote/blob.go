package algo

import (
	"fmt"
	"sync"
)

// A CryptoNote coin's header is called a blob. It holds numbers of varying length, and starts with its version.
const (
	mostBlob   = 128
	anyVersion = 255
)

// A blobHash is one hash of blobs, with a form for each size that has come.
type blobHash struct {
	usual Algorithm // what the forms share, with the least size
	forms sync.Map  // size to *Algorithm
}

func (h *blobHash) form(size int) *Algorithm {
	a, ok := h.forms.Load(size)
	if !ok {
		sized := named(fmt.Sprintf("%s/%d", h.usual.Name, size), &h.usual)
		sized.HeaderSize, sized.DifficultyFactor = size, 0x1p256/unitTarget // a difficulty is a number of hashes
		a, _ = h.forms.LoadOrStore(size, sized)
	}
	return a.(*Algorithm)
}

// An era is the variant of the blobs up to a version.
type era struct {
	lastVersion byte
	variant     *blobHash
}

// cryptoNote declares an algorithm by its eras, oldest first. It is itself the form of the last, at the usual size.
func cryptoNote(name string, aliases []string, eras ...era) *Algorithm {
	newest := eras[len(eras)-1]
	leastBlob := newest.variant.usual.HeaderSize
	a := named(name, newest.variant.form(leastBlob))
	a.Aliases, a.version = aliases, newest.lastVersion
	a.formOf = func(blob []byte) (*Algorithm, error) {
		if len(blob) < leastBlob || len(blob) > mostBlob {
			return nil, fmt.Errorf("a %s blob has %d to %d bytes, not %d", name, leastBlob, mostBlob, len(blob))
		}
		for _, e := range eras {
			switch {
			case blob[0] > e.lastVersion:
			case e == newest && len(blob) == leastBlob:
				return a, nil
			default:
				return e.variant.form(len(blob)), nil
			}
		}
		return nil, fmt.Errorf("a %s blob of version %d needs a later hash, which adit lacks; it knows those up to version %d", name, blob[0], newest.lastVersion)
	}
	return a
}
