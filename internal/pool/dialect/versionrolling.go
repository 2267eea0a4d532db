package stratum

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"adit/internal/pool/source"
)

const (
	// A pool that hangs up within hangUpWindow of an optional request, without an answer, is taken to dislike it.
	hangUpWindow = 2 * time.Second

	// rollableVersions are the bits that BIP 320 leaves to miners.
	rollableVersions = 0x1fffe000
)

// extensions is the state of the optional requests. Nothing waits for their replies: many pools send none.
type extensions struct {
	plain         bool                 // send none
	unanswered    map[string]time.Time // when each method was sent
	askedVersions bool
	versionMask   atomic.Uint32 // shared with jobs
}

func (s *session) ask(method string, params []any, handle replyHandler) error {
	if s.plain {
		return nil
	}
	s.unanswered[method] = time.Now()
	return s.call(method, params, func(reply message) error {
		delete(s.unanswered, method)
		return handle(reply)
	})
}

// hungUpOnExtension reports whether an optional request is the likely cause of the error that ended the session.
func (s *session) hungUpOnExtension(err error) bool {
	for _, sent := range s.unanswered {
		if time.Since(sent) < hangUpWindow {
			return (source.IsLost(err) || errors.Is(err, errClosed)) && !errors.Is(err, source.ErrTimedOut)
		}
	}
	return false
}

// askToRollVersions sends the mining.configure of BIP 310, once.
func (s *session) askToRollVersions() error {
	if s.askedVersions {
		return nil
	}
	s.askedVersions = true
	wish := struct {
		Mask    string `json:"version-rolling.mask"`
		MinBits int    `json:"version-rolling.min-bit-count"`
	}{fmt.Sprintf("%08x", rollableVersions), 1}
	return s.ask("mining.configure", []any{[]string{"version-rolling"}, wish}, func(reply message) error {
		var grant struct {
			Granted bool            `json:"version-rolling"`
			Mask    json.RawMessage `json:"version-rolling.mask"`
		}
		if json.Unmarshal(reply.Result, &grant) != nil || !grant.Granted {
			return nil
		}
		mask, err := parseVersionMask(grant.Mask)
		if err != nil {
			return s.unusable("reply to mining.configure", err)
		}
		s.setVersionMask(mask & rollableVersions)
		return nil
	})
}

// narrowVersionMask serves mining.set_version_mask. New bits are not taken up: a job that goes on under a narrower
// mask skips headers, but under a wider one it could repeat them.
func (s *session) narrowVersionMask(params json.RawMessage) error {
	items, err := parseParams(params, 1)
	if err != nil {
		return err
	}
	mask, err := parseVersionMask(items[0])
	if err == nil {
		s.setVersionMask(s.versionMask.Load() & mask)
	}
	return err
}

// setVersionMask acts at once, by offering the latest job again.
func (s *session) setVersionMask(mask uint32) {
	if s.versionMask.Swap(mask) != mask && s.established() {
		s.publish(&job{terms: s.live[len(s.live)-1].terms, arrived: time.Now()})
	}
}
