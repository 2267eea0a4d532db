package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"adit/internal/report"
	"adit/internal/stratum"
)

// mineCommand is the root: with no subcommand, adit takes ccminer's options and mines.
func (a *app) mineCommand() *cobra.Command {
	o := defaultMiningOptions()
	var api string
	cmd := &cobra.Command{
		Use:     "adit -a ALGO -o URL -u USER -p PASS",
		Short:   "A proof-of-work miner for NVIDIA GPUs and CPUs",
		Version: version,
		Example: "  adit demo\n  adit -a skein -o stratum+tcp://pool.example:3333 -u WALLET.rig1 -p x",

		Args:                       refuseUnknownCommand,
		SuggestionsMinimumDistance: 2,
		DisableFlagsInUseLine:      true,
	}

	// The login is settled in the order of the command line, as in ccminer: the last word wins.
	var urlErr error
	endpoint, flags := &o.client.Endpoint, cmd.Flags()
	flags.SortFlags = false
	flags.FuncP("url", "o", "the pool's `URL`, stratum+tcp://[USER[:PASS]@]HOST:PORT", func(url string) error {
		// An error returned here would be shown with the URL, password and all.
		urlErr = errors.Join(urlErr, setURL(endpoint, url))
		return nil
	})
	flags.StringVarP(&endpoint.User, "user", "u", "", "the `USER` name at the pool, often a wallet address")
	flags.StringVarP(&endpoint.Password, "pass", "p", "", "the `PASS`word at the pool")
	flags.FuncP("userpass", "O", "both at once, as `USER:PASS`", func(both string) error {
		endpoint.User, endpoint.Password, _ = strings.Cut(both, ":")
		return nil
	})
	o.addFlags(flags)
	scale := func(set func(float64)) *number { return &number{kind: "X", low: 1e-12, high: 1e12, set: set} }
	flags.VarP(scale(func(x float64) { o.client.DifficultyScale = 1 / x }), "diff-factor", "f", "divide the pool's difficulty by X")
	flags.VarP(scale(func(x float64) { o.client.DifficultyScale = x }), "diff-multiplier", "m", "multiply the pool's difficulty by X")
	flags.VarP(whole(&o.policy.Retries, -1, 9999), "retries", "r", "retries after a failed connection; -1 is for ever")
	flags.VarP(seconds(&o.policy.Pause, 1, 9999), "retry-pause", "R", "the pause before a retry")
	flags.VarP(seconds(&o.client.Timeout, 1, 99999), "timeout", "T", "the longest wait for the pool")
	flags.BoolVar(&o.client.NoExtranonce, "no-extranonce", false, "do not send mining.extranonce.subscribe")
	flags.StringVarP(&api, "api-bind", "b", "0", "the API's `ADDRESS`; there is no API yet, so only 0, which is off")
	flags.BoolP("version", "V", false, "show the version")

	cmd.RunE = func(cmd *cobra.Command, stray []string) error {
		if urlErr != nil {
			return urlErr
		}
		if endpoint.Address == "" {
			return errors.New("name a pool with -o, or try 'adit demo', which needs none; 'adit --help' lists the options")
		}
		m, err := a.newMiner(o)
		if err != nil {
			return err
		}
		if len(stray) > 0 {
			m.Log.Warnf("Ignoring %s on the command line", report.Count(len(stray), "stray word"))
		}
		if api != "0" {
			m.Log.Warnf("adit has no API yet, so -b %s is ignored", api)
		}
		return a.mine(cmd.Context(), o, m)
	}
	return cmd
}

func setURL(endpoint *stratum.Endpoint, url string) error {
	if endpoint.Address != "" {
		return errors.New("-o is given twice, and failover is not supported yet")
	}
	parsed, err := stratum.ParseURL(url)
	endpoint.Address = parsed.Address
	if parsed.User != "" {
		endpoint.User = parsed.User
	}
	if parsed.Password != "" {
		endpoint.Password = parsed.Password
	}
	return err
}

// refuseUnknownCommand tells a mistyped command from the stray words that ccminer tolerates, which are never shown:
// they may be a password or a URL that has lost its option.
func refuseUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || cmd.Flags().Changed("url") || !regexp.MustCompile(`^[\w-]+$`).MatchString(args[0]) {
		return nil
	}
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], similar[0])
	}
	if cmd.Flags().NFlag() == 0 {
		return fmt.Errorf("unknown command %q; 'adit --help' lists the commands", args[0])
	}
	return nil
}
