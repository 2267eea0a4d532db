package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"adit/internal/cli/config"
	"adit/internal/profit"
	"adit/internal/report"
)

type profitOptions struct{ json, remeasure bool }

// A rankedLine is a line of --json. Its money is in BTC a day.
type rankedLine struct {
	Algorithm       string  `json:"algo"`
	PoolName        string  `json:"pool_algo"`
	Port            int     `json:"port"`
	HashesPerSecond float64 `json:"hashes_per_second"`
	Watts           float64 `json:"watts,omitempty"`
	Estimate        float64 `json:"estimate"`
	Paid            float64 `json:"paid"`
	Income          float64 `json:"income"`
	PowerCost       float64 `json:"power_cost"`
	Profit          float64 `json:"profit"`
}

func (a *app) profitCommand() *cobra.Command {
	s := config.Default(nameChecks)
	var o profitOptions
	cmd := &cobra.Command{
		Use:   "profit --profit-url URL",
		Short: "Rank a yiimp pool's algorithms by what they would pay here",
		Args:  onlyOptions,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.profit(cmd.Context(), s, o) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	s.AddFlags(flags, config.Listed("Profit")...)
	s.AddFlags(flags, "power-price")
	flags.BoolVar(&o.remeasure, "remeasure", false, "measure the rates again, in place of the remembered ones")
	flags.BoolVar(&o.json, "json", false, "print a JSON object for each algorithm")
	s.AddFlags(flags, deviceFlags...)
	s.AddFlags(flags, "threads", "intensity", "gpu-clock", "mem-clock", "plimit", "keep-clocks", "max-temp", "resume-temp", "proxy", "cert")
	return cmd
}

func (a *app) profit(ctx context.Context, s *config.Settings, o profitOptions) error {
	if s.Profit.URL == "" {
		return errors.New("name the pool's page of prices, as in --profit-url https://pool.example/api/status")
	}
	if err := s.Settle(); err != nil {
		return err
	}
	log := a.sideLog()
	s.CheckPrices()
	warn(s.Notes, log)
	page, _, err := fetchPage(ctx, s)
	if err != nil {
		return err
	}
	devices, err := a.assignDevices(s.Devices, nil, log)
	if err != nil {
		return err
	}
	quotes, rates := allowedQuotes(s, page), a.newRateBook(log)
	rates.fresh = o.remeasure
	if err := rates.measure(ctx, s, devices, rates.missing(s, devices, quotes)); err != nil {
		return err
	}
	ranking := profit.Rank(quotes, rates.together(s, devices), s.KWhInBTC())

	var out strings.Builder
	if o.json {
		for _, c := range ranking {
			rate := c.HashesPerSecond
			line := rankedLine{c.Algorithm.Name, c.Name, c.Port, rate, c.Watts, rate * c.Estimate, rate * c.Paid, c.Income, c.PowerCost, c.Profit()}
			if err := json.NewEncoder(&out).Encode(line); err != nil {
				return err
			}
		}
	} else {
		for _, d := range devices {
			fmt.Fprintln(&out, d.Device.Info())
		}
		out.WriteString(rankingTable(ranking, s.Profit.BTCPrice) + leftOut(page, quotes, ranking))
	}
	if _, err := fmt.Fprint(a.stdout, out.String()); err != nil || len(ranking) > 0 {
		return err
	}
	return errNothingPays
}

// rankingTable is in the user's money if the price of a BTC is known.
func rankingTable(ranking []profit.Choice, btcPrice float64) string {
	if len(ranking) == 0 {
		return ""
	}
	unit, money := "BTC", func(btc float64) string { return fmt.Sprintf("%.8f", btc) }
	if btcPrice > 0 {
		unit, money = "the money of --btc-price", func(btc float64) string { return fmt.Sprintf("%.4f", btc*btcPrice) }
	}
	const row = "%-14s%6v%15s%8s%13s%13s%13s%s\n"
	table, footnote := "\n"+fmt.Sprintf(row, "Algorithm", "Port", "Rate", "Power", "Estimate", "Paid", "Profit", ""), ""
	for _, c := range ranking {
		rate, watts, mark := c.HashesPerSecond, "-", ""
		if c.Watts > 0 {
			watts = fmt.Sprintf("%.0f W", c.Watts)
		}
		if c.Distrusted() {
			mark, footnote = " *", "* The estimate is marked down, since the pool has paid less than it estimated.\n"
		}
		table += fmt.Sprintf(row, c.Name, c.Port, report.Rate(rate, c.Algorithm.Unit()), watts, money(rate*c.Estimate), money(rate*c.Paid), money(c.Profit()), mark)
	}
	return table + "\nAmounts are in " + unit + " a day, after the pool's fee. Paid goes by its last 24 hours.\n" + footnote
}

// leftOut accounts for the entries of the page that are not ranked, but for those that the user has ruled out.
func leftOut(page profit.Page, allowed []profit.Quote, ranking []profit.Choice) (text string) {
	var unpriced, unable []string
	for _, q := range allowed {
		if q.Estimate == 0 {
			unpriced = append(unpriced, q.Name)
		} else if !slices.ContainsFunc(ranking, func(c profit.Choice) bool { return c.Name == q.Name }) {
			unable = append(unable, q.Name)
		}
	}
	list := func(title string, items []string) {
		if len(items) > 0 {
			text += title + ": " + strings.Join(items, ", ") + "\n"
		}
	}
	list("No estimate", unpriced)
	list("Not for these devices", unable)
	list("Unusable", page.Faults)
	if page.Unknown > 0 {
		text += "The page also has " + report.Count(page.Unknown, "algorithm") + " that adit lacks.\n"
	}
	return text
}
