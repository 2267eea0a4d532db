package host

import (
	"os"

	"golang.org/x/sys/unix"
)

// growPipe lets a pipe hold a whole chunk of a write, so that there are fewer context switches.
func growPipe(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 4*chunkWords) // a refusal only costs time
}
