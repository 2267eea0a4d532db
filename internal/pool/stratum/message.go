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

// A message is one line from the pool: a request if it has a method, else a reply.
type message struct {
	ID           json.RawMessage `json:"id"`
	Method       string          `json:"method"`
	Params       json.RawMessage `json:"params"`
	Result       json.RawMessage `json:"result"`
	Error        json.RawMessage `json:"error"`
	RejectReason json.RawMessage `json:"reject-reason"`
}

func isNull(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

// unquoted is the text of a number, whether or not the pool has wrapped it in a string.
func unquoted(value json.RawMessage) string { return string(bytes.Trim(value, `"`)) }

// isEmpty reports whether a value is one of the ways to write "no" or "nothing".
func isEmpty(value json.RawMessage) bool {
	return slices.Contains([]string{"", "null", "false", "0", "[]", "{}"}, strings.ToLower(unquoted(value)))
}

// isYes reports whether a value is one of the ways to write "yes". An object says it in its status.
func isYes(value json.RawMessage) bool {
	var object struct{ Status json.RawMessage }
	if json.Unmarshal(value, &object) == nil {
		value = object.Status
	}
	return slices.Contains([]string{"true", "1", "ok"}, strings.ToLower(unquoted(value)))
}

// replyID is the id of the request that m answers, or 0, which no request has.
func (m message) replyID() uint64 {
	id, err := strconv.ParseUint(unquoted(m.ID), 10, 64)
	if err != nil {
		return 0
	}
	return id
}

// A refusal is a pool's "no", in any of its forms.
type refusal struct {
	Code    int
	Message string
}

// refusal returns the error that a reply carries, if any.
func (m message) refusal() (refusal, bool) {
	value := m.Error
	if isEmpty(value) {
		value = m.RejectReason
	}
	if isEmpty(value) {
		return refusal{}, false
	}
	// Of these forms one fits at most, and a part of the wrong type is left empty.
	var r refusal
	_ = json.Unmarshal(value, &r.Message)
	_ = json.Unmarshal(value, &r)
	if items, err := parseList(value, 1); err == nil {
		_ = json.Unmarshal(items[0], &r.Code)
		_ = json.Unmarshal(items[min(1, len(items)-1)], &r.Message)
	}
	r.Message = cmp.Or(r.Message, fmt.Sprintf("error %s", value))
	return r, true
}

// verdict reads the reply to a share or a login.
func (m message) verdict() work.Verdict {
	r, refused := m.refusal()
	switch {
	case refused && r.stale():
		return work.Verdict{Outcome: work.Late, Reason: r.Message}
	case refused || !isYes(m.Result):
		return work.Verdict{Outcome: work.Rejected, Reason: cmp.Or(r.Message, "no reason given")}
	}
	return work.Verdict{Outcome: work.Accepted}
}

func (r refusal) stale() bool {
	const staleJob = 21
	return r.Code == staleJob || r.says("stale", "job not found", "invalid job", "block expired", "job expired")
}

// loggedOut goes by the text, since yiimp uses the customary codes for other things.
func (r refusal) loggedOut() bool { return r.says("unauthorized", "unauthenticated", "not subscribed") }

func (r refusal) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(r.Message), phrase) })
}
