package stratum

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"adit/internal/work"
)

// A Message is one JSON object from the pool: a request if it has a method, else a reply.
type Message struct {
	ID           json.RawMessage `json:"id"`
	Method       string          `json:"method"`
	Params       json.RawMessage `json:"params"`
	Result       json.RawMessage `json:"result"`
	Error        json.RawMessage `json:"error"`
	RejectReason json.RawMessage `json:"reject-reason"`
	Raw          json.RawMessage `json:"-"` // all of it; good only until the next message
}

// IsNull reports whether a value is null or absent.
func IsNull(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

// Unquoted is the text of a number, whether or not the pool has wrapped it in a string.
func Unquoted(value json.RawMessage) string { return string(bytes.Trim(value, `"`)) }

// IsEmpty reports whether a value is one of the ways to write "no" or "nothing".
func IsEmpty(value json.RawMessage) bool {
	return slices.Contains([]string{"", "null", "false", "0", "[]", "{}"}, strings.ToLower(Unquoted(value)))
}

// IsYes reports whether a value is one of the ways to write "yes". An object says it in its status.
func IsYes(value json.RawMessage) bool {
	var object struct{ Status json.RawMessage }
	if json.Unmarshal(value, &object) == nil {
		value = object.Status
	}
	return slices.Contains([]string{"true", "1", "ok"}, strings.ToLower(Unquoted(value)))
}

// replyID is the id of the request that m answers, or 0, which no request has.
func (m Message) replyID() uint64 {
	id, err := strconv.ParseUint(Unquoted(m.ID), 10, 64)
	if err != nil {
		return 0
	}
	return id
}

// A Refusal is a pool's "no", in any of its forms.
type Refusal struct {
	Code    int
	Message string
}

// Refusal returns the error that a reply carries, if any.
func (m Message) Refusal() (Refusal, bool) {
	value := m.Error
	if IsEmpty(value) {
		value = m.RejectReason
	}
	if IsEmpty(value) {
		return Refusal{}, false
	}
	// Of these forms one fits at most, and a part of the wrong type is left empty.
	var r Refusal
	_ = json.Unmarshal(value, &r.Message)
	_ = json.Unmarshal(value, &r)
	if items, err := ParseList(value, 1); err == nil {
		_ = json.Unmarshal(items[0], &r.Code)
		_ = json.Unmarshal(items[min(1, len(items)-1)], &r.Message)
	}
	r.Message = cmp.Or(r.Message, fmt.Sprintf("error %s", value))
	return r, true
}

// Verdict reads the reply to a share or a login.
func (m Message) Verdict() work.Verdict {
	r, refused := m.Refusal()
	switch {
	case refused && r.stale():
		return work.Verdict{Outcome: work.Late, Reason: r.Message}
	case refused || !IsYes(m.Result):
		return work.Verdict{Outcome: work.Rejected, Reason: r.Reason()}
	}
	return work.Verdict{Outcome: work.Accepted}
}

// Reason is never empty, even for the zero Refusal.
func (r Refusal) Reason() string { return cmp.Or(r.Message, "no reason given") }

func (r Refusal) stale() bool {
	const staleJob = 21
	return r.Code == staleJob || r.Says("stale", "job not found", "invalid job", "block expired", "job expired")
}

// loggedOut goes by the text, since yiimp uses the customary codes for other things.
func (r Refusal) loggedOut() bool { return r.Says("unauthorized", "unauthenticated", "not subscribed") }

// Says reports whether the message has one of the phrases, which are in lower case.
func (r Refusal) Says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(r.Message), phrase) })
}
