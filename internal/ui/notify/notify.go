// Package notify posts a rig's events to a URL. It only reads the rig's status, so no receiver can delay the mining.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"adit/internal/report"
	"adit/internal/rig/status"
)

const (
	// maxWaiting events are kept for a receiver that is slow or down. Past that the oldest are dropped.
	maxWaiting = 100

	requestTimeout = 10 * time.Second

	// exitGrace is how long the events that still wait may delay the exit.
	exitGrace = 2 * time.Second
)

// retryPauses are the waits before the further tries of an event.
var retryPauses = []time.Duration{time.Second, 10 * time.Second, time.Minute}

// A Notifier watches one rig.
type Notifier struct {
	URL       string // it may hold a secret, and is never logged
	Transport http.RoundTripper
	Host      string
	Rig       status.Source
	Log       report.Log

	failing bool
}

// Run posts events in order until ctx ends. If mining has ended by then, the last one says so.
func (n *Notifier) Run(ctx, mining context.Context) {
	waiting := make(chan Event, maxWaiting)
	sending, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	var sender sync.WaitGroup
	sender.Go(func() {
		for e := range waiting {
			n.deliver(sending, e)
		}
	})

	w := watcher{host: n.Host}
	for tick := time.Tick(status.SampleInterval); ctx.Err() == nil; {
		if mining.Err() == nil {
			enqueue(waiting, w.review(n.Rig.Snapshot())...)
		}
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
	last := n.Rig.Snapshot()
	enqueue(waiting, w.incidents(last)...)
	if mining.Err() != nil {
		e := w.event(last, "stopped", "adit has stopped")
		e.State = status.NotEarning
		enqueue(waiting, e)
	}
	close(waiting)
	defer time.AfterFunc(exitGrace, abandon).Stop()
	sender.Wait()
}

// enqueue never waits, since it is the only sender.
func enqueue(waiting chan Event, events ...Event) {
	for _, e := range events {
		if len(waiting) == cap(waiting) {
			select {
			case <-waiting:
			default:
			}
		}
		waiting <- e
	}
}

// deliver warns once for each outage.
func (n *Notifier) deliver(ctx context.Context, e Event) {
	for try := 0; ctx.Err() == nil; try++ {
		again, err := n.post(ctx, e)
		if err != nil && !n.failing {
			n.Log.Warnf("--notify-url does not take events: %v", err)
		}
		n.failing = err != nil
		if !again || try == len(retryPauses) {
			return
		}
		select {
		case <-time.After(retryPauses[try]):
		case <-ctx.Done():
		}
	}
}

// post reports whether another try may help.
func (n *Notifier) post(ctx context.Context, e Event) (again bool, _ error) {
	body, _ := json.Marshal(e) // it has only texts and a time
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.URL, bytes.NewReader(body))
	if err != nil {
		return false, errors.New("its URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Transport: n.Transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return true, withURL.Err
	}
	response.Body.Close()
	if code := response.StatusCode; code/100 != 2 {
		return code >= 500 || code == http.StatusTooManyRequests, fmt.Errorf("it answers with status %d", code)
	}
	return false, nil
}
