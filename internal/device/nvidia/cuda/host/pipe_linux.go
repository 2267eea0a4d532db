package host

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe hold a whole piece of a dataset, so that the two processes take turns less often.
func widen(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 4*pieceWords) // a refusal only costs time
}
