// Package solo mines on a node, by getblocktemplate (BIP 22, 23 and 145), getwork or eth_getWork.
package solo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/pool/client"
	"adit/internal/work"
)

//nolint:staticcheck // they begin log lines
var (
	errFailed      = errors.New("Node connection failed")
	errUnpaid      = errors.New("Mining on this node earns nothing")
	errInterrupted = work.Lost("Node connection interrupted")
)

// A Client mines on one node. It is a work.Source.
type Client struct {
	client.Config // a CoinbaseAddress selects getblocktemplate; without one getwork is used

	URL       string // without the login; its path and query may hold a token
	Transport http.RoundTripper
	ScanTime  time.Duration // between polls; 0 is the default

	tip      *tip        // outlasts a connection, as the blocks that wait for the node do
	approved bool        // the node has found a proposed block valid
	answered atomic.Bool // the URL has been seen to speak HTTP
}

// Check reports settings that no node could work with.
func (c *Client) Check() error {
	switch {
	case usesEthGetWork(c.Algorithm) && (c.CoinbaseAddress != "" || c.NoGetwork):
		return fmt.Errorf("%s's nodes have only eth_getWork, which pays the address that the node is set to; leave out --coinbase-addr and --no-getwork", c.Algorithm.Name)
	case usesEthGetWork(c.Algorithm):
		return nil
	case !hasBitcoinsHeader(c.Algorithm):
		return fmt.Errorf("%s cannot be mined solo, since its header is not Bitcoin's; use a stratum+tcp:// pool", c.Algorithm.Name)
	case c.CoinbaseAddress != "" && c.NoGBT:
		return errors.New("--coinbase-addr needs getblocktemplate, which --no-gbt forbids")
	case c.CoinbaseAddress == "" && c.NoGetwork:
		return errors.New("with --no-getwork, solo mining needs --coinbase-addr")
	}
	return nil
}

func hasBitcoinsHeader(a *algo.Algorithm) bool {
	return a.Dialect == algo.PlainDialect && a.Usual().Info().HeaderSize == headerSize
}

// Mine implements work.Source.
func (c *Client) Mine(ctx context.Context, offer func(work.SourceJob)) error {
	run := (&session{Client: c, offer: offer, refresh: make(chan struct{}, 1)}).run
	if usesEthGetWork(c.Algorithm) {
		run = (&ethSession{Client: c, offer: offer}).run
	}
	offered, err := run(ctx)
	switch {
	case errors.Is(err, work.ErrUnusable):
		return err
	case errors.As(err, new(unpaidError)):
		return fmt.Errorf("%w: %w", errUnpaid, err)
	case offered && !errors.Is(err, work.ErrLoginRefused):
		return fmt.Errorf("%w: %w", errInterrupted, err)
	}
	return fmt.Errorf("%w: %w", errFailed, err)
}
