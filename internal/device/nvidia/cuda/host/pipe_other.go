//go:build !linux

package host

import "os"

func growPipe(*os.File) {}
