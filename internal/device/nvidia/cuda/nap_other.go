//go:build !linux

package cuda

import "time"

var nap = time.Sleep
