package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"adit/internal/algo"
	"adit/internal/algo/scratchpad"
	"adit/internal/cli/config"
	"adit/internal/compiler/ir"
	"adit/internal/pool/dial"
	"adit/internal/report"
)

// Made-up scratchpads have these many entries. That of bench is of the chain's order of size, far past any cache.
const benchEntries, demoEntries = 256 << 20 / ir.EntryBytes, 2 << 20 / ir.EntryBytes

// scratchpadFlags name a scratchpad, and the way to its URL.
var scratchpadFlags = []string{"scratchpad", "proxy", "cert"}

var errNoScratchpad = errors.New("wildkeccak needs its chain's scratchpad; name a file or a URL with -k or --scratchpad")

func readScratchpad(ctx context.Context, s *config.Settings, log report.Log) (*scratchpad.Pad, error) {
	if s.Scratchpad == "" {
		return nil, errNoScratchpad
	}
	content, err := dial.Open(ctx, s.Scratchpad, s.Connection.Proxy, s.Connection.CertFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the scratchpad: %w", err)
	}
	defer content.Close()
	if dial.IsURL(s.Scratchpad) {
		log.Infof("Downloading the scratchpad from %s", content.Name)
	}
	pad, err := scratchpad.Read(content, content.Size)
	if err != nil {
		return nil, fmt.Errorf("cannot read the scratchpad: %s: %w", content.Name, err)
	}
	log.Infof("The scratchpad has %v", pad)
	return pad, nil
}

// withScratchpad binds an algorithm that reads a scratchpad to the user's. Take its form first, since that is unbound.
func withScratchpad(ctx context.Context, a *algo.Algorithm, s *config.Settings, log report.Log) (*algo.Algorithm, error) {
	if a.Dataset() == nil {
		return a, nil
	}
	pad, err := readScratchpad(ctx, s, log)
	if err != nil {
		return nil, err
	}
	return a.With(pad.Data), nil
}

// withAnyScratchpad is withScratchpad for work that is made up anyway: if the user has none, it makes one up too.
func withAnyScratchpad(ctx context.Context, a *algo.Algorithm, s *config.Settings, entries int, log report.Log) (*algo.Algorithm, error) {
	if a.Dataset() == nil || s.Scratchpad != "" {
		return withScratchpad(ctx, a, s, log)
	}
	log.Infof("%s reads a made-up scratchpad of %d MiB; --scratchpad names a real one", a.Name, entries*ir.EntryBytes>>20)
	return a.With(algo.MadeUpDataset(entries)), nil
}

func poolsNeedScratchpad(s *config.Settings) bool {
	return !s.Benchmark && slices.ContainsFunc(s.Pools, func(p config.Pool) bool { return !p.Disabled && p.Algorithm.Dataset() != nil })
}

// loadPoolsScratchpad fills the place that newSource has given the pools.
func loadPoolsScratchpad(ctx context.Context, s *config.Settings, log report.Log) error {
	if !poolsNeedScratchpad(s) {
		if s.Scratchpad != "" && !s.Benchmark {
			log.Warnf("--scratchpad is ignored: only wildkeccak reads one")
		}
		return nil
	}
	pad, err := readScratchpad(ctx, s, log)
	s.Connection.Scratchpad.Store(pad)
	return err
}
