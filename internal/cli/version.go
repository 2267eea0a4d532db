package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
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

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  onlyOptions,
		RunE:  func(*cobra.Command, []string) error { return a.showVersion() },
	}
}

func (a *app) showVersion() error {
	_, err := fmt.Fprintln(a.stdout, "adit v"+version)
	return err
}
