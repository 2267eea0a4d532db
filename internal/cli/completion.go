package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device/cpu"
)

// registerCompletion gives cobra the options of mining, which it never parses otherwise, and every option's values.
func registerCompletion(root *cobra.Command) {
	var mining pflag.FlagSet
	config.Default(nameChecks).AddFlags(&mining, config.Listed()...)
	mining.VisitAll(func(f *pflag.Flag) {
		if f.Value.Type() == "bool" {
			root.Flags().BoolP(f.Name, f.Shorthand, false, f.Usage)
		} else {
			root.Flags().StringArrayP(f.Name, f.Shorthand, nil, f.Usage) // an array is offered again, as -o must be
		}
	})
	root.FParseErrWhitelist.UnknownFlags = true // such as those of ccminer's that do nothing
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)

	for _, cmd := range append(root.Commands(), root) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			_ = cmd.RegisterFlagCompletionFunc(f.Name, completeValue(f)) // it fails only for a flag that is not there or has one
		})
	}
}

// completeValue offers the words that an option takes, or of a list those that continue its last item.
func completeValue(f *pflag.Flag) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
		if slices.Contains([]string{"config", "cert", "log-file", "scratchpad"}, f.Name) {
			return nil, cobra.ShellCompDirectiveDefault
		}
		values, isList := flagValues(f)
		last := 0
		if isList {
			last = strings.LastIndexByte(typed, ',') + 1
		}
		for _, value := range values {
			if strings.HasPrefix(value, typed[last:]) {
				words = append(words, typed[:last]+value)
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

func flagValues(f *pflag.Flag) (values []string, isList bool) {
	switch f.Name {
	case "algo", "pool-algo", "profit-algos":
		if kind, _ := pflag.UnquoteUsage(f); kind == "LIST" {
			return append(algorithmNames(), "all"), true
		}
		return algorithmNames(), false
	case "devices":
		return []string{"cpu"}, true // listing the GPUs would start the driver, which takes seconds
	case "cpu-path":
		for _, path := range cpu.Paths() {
			values = append(values, path.String())
		}
	case "goal":
		values = slices.Sorted(maps.Keys(goals))
	case "log-format":
		values = []string{"text", "json"}
	}
	return values, false
}

func algorithmNames() (names []string) {
	for _, a := range algo.All() {
		names = append(append(names, a.Name), a.Aliases...)
	}
	slices.Sort(names)
	return names
}
