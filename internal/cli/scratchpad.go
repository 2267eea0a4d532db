package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"adit/internal/algo"
	"adit/internal/algo/wildkeccak"
	"adit/internal/cli/config"
	"adit/internal/compiler/ir"
	"adit/internal/pool/dial"
	"adit/internal/pool/localpool"
	"adit/internal/report"
	"adit/internal/work"
)

// Made-up scratchpads have these many entries. That of bench is of the chain's order of size, far past any cache.
const benchEntries, demoEntries = 256 << 20 / ir.EntryBytes, 2 << 20 / ir.EntryBytes

// scratchpadFlags name a scratchpad, and the way to its URL.
var scratchpadFlags = []string{"scratchpad", "proxy", "cert"}

var errNoScratchpad = errors.New("wildkeccak needs its chain's scratchpad; name a file or a URL with -k or --scratchpad")

func readScratchpad(ctx context.Context, s *config.Settings, log report.Log) (*wildkeccak.Pad, error) {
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
	pad, err := wildkeccak.Read(content, content.Size)
	if err != nil {
		return nil, fmt.Errorf("cannot read the scratchpad: %s: %w", content.Name, err)
	}
	log.Infof("The scratchpad has %v", pad)
	return pad, nil
}

// withScratchpad gives a header the user's scratchpad, if its algorithm reads one.
func withScratchpad(ctx context.Context, a *algo.Algorithm, h work.Header, s *config.Settings, log report.Log) (work.Header, error) {
	if !readsScratchpad(a) {
		return h, nil
	}
	pad, err := readScratchpad(ctx, s, log)
	if err == nil {
		h.Dataset = pad.Data
	}
	return h, err
}

// sampleHeader is for work that is made up anyway: if the user has no scratchpad, it makes one up too.
func sampleHeader(ctx context.Context, a *algo.Algorithm, s *config.Settings, entries int, log report.Log) (work.Header, error) {
	h := a.Sample()
	if !readsScratchpad(a) || s.Scratchpad != "" {
		return withScratchpad(ctx, a, h, s, log)
	}
	log.Infof("%s reads a made-up scratchpad of %d MiB; --scratchpad names a real one", a.Name, entries*ir.EntryBytes>>20)
	h.Dataset = wildkeccak.MadeUp(entries)
	return h, nil
}

func readsScratchpad(a *algo.Algorithm) bool { return a.Family == wildkeccak.Boolberry }

func poolsNeedScratchpad(s *config.Settings) bool {
	return !s.Benchmark && slices.ContainsFunc(s.Pools, func(p config.Pool) bool { return !p.Disabled && readsScratchpad(p.Algorithm) })
}

// poolsScratchpad is nil if no pool needs one.
func poolsScratchpad(ctx context.Context, s *config.Settings, log report.Log) (*wildkeccak.Pad, error) {
	if poolsNeedScratchpad(s) {
		return readScratchpad(ctx, s, log)
	}
	if s.Scratchpad != "" && !s.Benchmark {
		log.Warnf("--scratchpad is ignored: only wildkeccak reads one")
	}
	return nil, nil
}

// demoScratchpad is the one that the demo's pool starts with, if the header has one.
func demoScratchpad(h work.Header) *wildkeccak.Pad {
	data, ok := h.Dataset.(*ir.Dataset)
	if !ok {
		return nil
	}
	return &wildkeccak.Pad{Tip: wildkeccak.Block{Height: localpool.FirstHeight}, Data: data}
}
