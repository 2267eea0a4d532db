package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"adit/internal/algo"
)

// onlyOptions does not quote a stray word, which may be a password.
func onlyOptions(cmd *cobra.Command, words []string) error {
	switch {
	case len(words) == 0:
		return nil
	case cmd.Flags().Lookup("algo") != nil:
		return fmt.Errorf("%s takes only options, as in '%s -a x11'", cmd.Name(), cmd.CommandPath())
	}
	return fmt.Errorf("%s takes only options; see '%s --help'", cmd.Name(), cmd.CommandPath())
}

// deviceFlags are the options of every command that hashes on a device.
var deviceFlags = []string{"devices", "cpu-threads", "cpu-path", "shared-memory"}

func addAlgorithm(flags *pflag.FlagSet, name *string) {
	flags.StringVarP(name, "algo", "a", *name, "the algorithm's `NAME`; 'adit algos' lists them")
}

func addAlgorithmList(flags *pflag.FlagSet, names *string) {
	flags.StringVarP(names, "algo", "a", *names, "a comma-separated `LIST` of algorithms, or 'all'")
}

func lookUpAlgorithm(name string) (*algo.Algorithm, error) {
	if name == "" {
		return nil, errors.New("name an algorithm with -a; 'adit algos' lists them")
	}
	return algo.Lookup(name)
}

func lookUpAlgorithms(names string) ([]*algo.Algorithm, error) {
	if strings.EqualFold(names, "all") {
		return algo.All(), nil
	}
	var algorithms []*algo.Algorithm
	for _, name := range splitAlgorithms(names) {
		a, err := lookUpAlgorithm(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		algorithms = append(algorithms, a)
	}
	return algorithms, nil
}

// splitAlgorithms cuts a list at its commas, but for those within a parameter, which no algorithm's name follows.
func splitAlgorithms(list string) (names []string) {
	for item := range strings.SplitSeq(list, ",") {
		last := len(names) - 1
		if _, err := algo.Lookup(strings.TrimSpace(item)); err != nil && last >= 0 && strings.Contains(names[last], ":") {
			names[last] += "," + item
		} else {
			names = append(names, item)
		}
	}
	return names
}
