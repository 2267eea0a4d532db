package solo

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"adit/internal/work"
)

const (
	// dataSize is the header with SHA-256's padding.
	dataSize = 128

	// A fast card uses a header up long before the next poll, so the time is rolled. A node takes the time from what is
	// handed in, and lets it run two hours ahead.
	maxTimeRoll = 600
)

type getworkReply struct {
	Data   hexBytes `json:"data"`
	Target hexBytes `json:"target"`
}

func (s *session) fetchGetwork(ctx context.Context) (*blockWork, error) {
	var reply getworkReply
	header, err := s.callForHeader(ctx, &reply, "getwork")
	if hasCode(err, codeNoSuchMethod) || hasCode(err, codeMiscellaneous) && s.latest == nil { // the second is btcd's
		return nil, fmt.Errorf("%w: %w; give --coinbase-addr to mine by getblocktemplate", work.ErrUnusable, err)
	}
	if err != nil {
		return nil, err
	}
	w, err := s.fromGetwork(reply)
	if err != nil {
		return nil, err
	}
	if path := header.Get("X-Long-Polling"); path != "" {
		if url, ok := s.sameOrigin(path); ok {
			w.longPoll = func(ctx context.Context) error {
				_, err := s.post(ctx, url, new(json.RawMessage), "getwork")
				return err
			}
		}
	}
	return w, nil
}

func (c *Client) fromGetwork(reply getworkReply) (*blockWork, error) {
	if len(reply.Data) != dataSize && len(reply.Data) != headerSize || len(reply.Target) != len(work.Target{}) || work.Target(reply.Target) == (work.Target{}) {
		return nil, fmt.Errorf("getwork: %d bytes of data and %d of target, where %d or %d and a target of 32 that is not zero are needed",
			len(reply.Data), len(reply.Target), headerSize, dataSize)
	}
	// The words are swapped for SHA-256's sake. NeoScrypt's nodes drop that with its padding, and send the header as it is.
	reorder := work.SwapWords
	if len(reply.Data) == headerSize {
		reorder = slices.Clone
	}
	data := reorder(reply.Data)
	return &blockWork{
		previous: hash(data[previousOffset:]),
		bits:     work.Bits(binary.LittleEndian.Uint32(data[bitsOffset:])),
		target:   work.Target(reply.Target),
		identity: string(data[:timeOffset]), // the same block at a later time would repeat headers that rolling has reached
		header: func(roll uint64) []byte {
			if roll > maxTimeRoll {
				return nil
			}
			header := slices.Clone(data[:headerSize])
			binary.LittleEndian.PutUint32(header[timeOffset:], binary.LittleEndian.Uint32(header[timeOffset:])+uint32(roll))
			return header
		},
		send: func(ctx context.Context, _ uint64, header []byte) (string, error) {
			var accepted bool
			solved := reorder(slices.Concat(header, data[headerSize:]))
			response, err := c.callForHeader(ctx, &accepted, "getwork", hexBytes(solved))
			if err != nil || accepted {
				return "", err
			}
			return cmp.Or(response.Get("X-Reject-Reason"), noReason), nil
		},
	}, nil
}
