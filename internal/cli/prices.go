package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/diskcache"
	"adit/internal/pool/dial"
	"adit/internal/profit"
)

const (
	pageTimeout = 30 * time.Second
	// savedPageAge spares the disk a write a minute.
	savedPageAge = time.Hour
)

// fetchPage reads the pool's prices, and returns its reply too.
func fetchPage(ctx context.Context, s *config.Settings) (page profit.Page, reply string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	content, err := dial.Open(ctx, s.Profit.URL, s.Connection.Proxy, s.Connection.CertFile)
	if err != nil {
		return page, "", fmt.Errorf("cannot read the pool's prices: %w", err)
	}
	defer content.Close()
	var text strings.Builder
	if page, err = profit.ReadPage(io.TeeReader(content, &text)); err != nil {
		return page, "", fmt.Errorf("cannot read the pool's prices: %s: %w", content.Name, err)
	}
	return page, text.String(), nil
}

// allowedQuotes are those that --profit-algos lets through. No page brings wildkeccak's scratchpad.
func allowedQuotes(s *config.Settings, page profit.Page) []profit.Quote {
	allowed := algo.All()
	if s.Profit.Algorithms != "" {
		allowed, _ = lookUpAlgorithms(s.Profit.Algorithms) // nameChecks has passed them
	}
	return slices.DeleteFunc(slices.Clone(page.Quotes), func(q profit.Quote) bool {
		return !slices.Contains(allowed, q.Algorithm) || readsScratchpad(q.Algorithm)
	})
}

// A priceFeed has the latest good page of one URL. It is not safe for concurrent use.
type priceFeed struct {
	page    profit.Page
	failing bool
	disk    diskcache.Entry[string] // an earlier reply, for a start while the page fails
	saved   time.Time
}

func (f *priceFeed) take(page profit.Page, reply string) {
	f.page, f.failing = page, false
	if time.Since(f.saved) > savedPageAge {
		_ = f.disk.Store(reply) // it is only a cache
		f.saved = time.Now()
	}
}

// recall reports whether it has found an earlier run's page.
func (f *priceFeed) recall() bool {
	reply, _ := f.disk.Load()
	page, err := profit.ReadPage(strings.NewReader(reply))
	f.page, f.failing = page, true
	return err == nil
}

// hastened is a wait of the profit switching, which tests shorten.
func (a *app) hastened(d time.Duration) time.Duration { return d / max(a.haste, 1) }

// now is the time by the same clock.
func (a *app) now() time.Time { return a.launched.Add(time.Since(a.launched) * max(a.haste, 1)) }

// sleep reports false if ctx has ended.
func (a *app) sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(a.hastened(d)):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
