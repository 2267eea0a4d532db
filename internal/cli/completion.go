package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/device/cpu"
)

// teachCompletion tells cobra of the options of mining, which it never parses otherwise, and of every option's values.
func teachCompletion(root *cobra.Command) {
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
			if complete := valueCompletion(f); complete != nil {
				_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) // it fails only for a flag that is not there or has one
			}
		})
	}
}

func valueCompletion(f *pflag.Flag) cobra.CompletionFunc {
	switch f.Name {
	case "algo", "pool-algo":
		if kind, _ := pflag.UnquoteUsage(f); kind == "LIST" {
			return completeList(append(algorithmNames(), "all"))
		}
		return completeOne(algorithmNames())
	case "devices":
		return completeList([]string{"cpu"}) // listing the GPUs would start the driver, which takes seconds
	case "cpu-path":
		var names []string
		for _, path := range cpu.Paths() {
			names = append(names, path.String())
		}
		return completeOne(names)
	case "log-format":
		return completeOne([]string{"text", "json"})
	case "config", "cert", "log-file", "scratchpad":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return nil
}

func algorithmNames() (names []string) {
	for _, a := range algo.All() {
		names = append(append(names, a.Name), a.Aliases...)
	}
	slices.Sort(names)
	return names
}

func completeOne(values []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return continuations("", typed, values), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeList completes what follows the last comma.
func completeList(values []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		last := strings.LastIndexByte(typed, ',') + 1
		return continuations(typed[:last], typed[last:], values), cobra.ShellCompDirectiveNoFileComp
	}
}

func continuations(head, start string, values []string) (words []cobra.Completion) {
	for _, value := range values {
		if strings.HasPrefix(value, start) {
			words = append(words, head+value)
		}
	}
	return words
}
