package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"adit/internal/algo"
)

func (a *app) algosCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "algos",
		Short: "List the algorithms, with their other names and the coins that have left them",
		Args:  onlyOptions,
		Run: func(*cobra.Command, []string) {
			for _, algorithm := range algo.All() {
				line := algorithm.Name
				if len(algorithm.Aliases) > 0 {
					line = fmt.Sprintf("%-12s (%s)", line, strings.Join(algorithm.Aliases, ", "))
				}
				if algorithm.Outdated != "" {
					line = fmt.Sprintf("%-12s - %s", line, algorithm.Outdated)
				}
				fmt.Fprintln(a.stdout, line)
			}
		},
	}
}
