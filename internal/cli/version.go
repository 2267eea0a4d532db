package cli

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// stampedVersion is set by the linker in a release.
var stampedVersion string

var version = cmp.Or(stampedVersion, taggedVersion(), "0.0.0-dev")

// taggedVersion is empty unless go build ran in an unchanged checkout of a release's tag.
func taggedVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && !strings.ContainsAny(info.Main.Version, "(-+") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return ""
}
