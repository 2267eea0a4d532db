package notify

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
)

// A world is a rig and a receiver, on synctest's clock.
type world struct {
	status.Source
	mu     sync.Mutex
	rig    *statustest.Rig
	answer func(*http.Request) (code int, _ error)
	texts  []string
	log    strings.Builder
	stop   func()
}

func start(t *testing.T, answer func(*http.Request) (int, error)) *world {
	w := &world{rig: statustest.New(), answer: answer}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	n := &Notifier{URL: "https://hook.example/s3cret", Transport: w, Host: "rig7", Rig: w, Log: report.NewLog(&w.log, slog.LevelDebug)}
	running.Go(func() { n.Run(ctx, ctx) })
	w.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
	return w
}

func (w *world) Snapshot() status.Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.rig.Snapshot()
	s.Time, s.Devices, s.Pools = time.Now(), slices.Clone(s.Devices), slices.Clone(s.Pools)
	return s
}

// hold changes the rig, and lets time pass.
func (w *world) hold(d time.Duration, change func(*status.Snapshot)) {
	w.mu.Lock()
	change(&w.rig.Now)
	w.mu.Unlock()
	time.Sleep(d)
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	var e map[string]string
	if err := json.NewDecoder(r.Body).Decode(&e); err != nil || r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
		return nil, errors.New("no JSON is posted")
	}
	code, err := w.answer(r)
	if err != nil {
		return nil, err
	}
	if code == http.StatusOK {
		w.texts = append(w.texts, e["event"]+"/"+e["state"]+"/"+e["text"])
	}
	return &http.Response{StatusCode: code, Body: http.NoBody}, nil
}

func TestEachEventIsPostedOnceAndInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		w := start(t, func(*http.Request) (int, error) {
			tries++
			return map[bool]int{true: 503, false: 200}[tries <= 2], nil
		})
		w.hold(10*time.Second, func(s *status.Snapshot) { s.Devices[0].State = status.DeviceLoading }) // which is no news
		w.hold(time.Minute, func(s *status.Snapshot) { s.Devices[0].State, s.Pools[1].Solved = status.DeviceHashing, 2 })
		w.hold(time.Minute, func(s *status.Snapshot) {
			s.Devices[1].State, s.Devices[1].LastFault = status.DeviceDropped, "error 700"
		})
		w.hold(2*time.Second, func(s *status.Snapshot) { s.CurrentPool = 0 })
		synctest.Wait()
		w.hold(0, func(s *status.Snapshot) {
			s.Devices[0].State, s.Devices[0].LastFault = status.DeviceDropped, "it hangs"
		})
		w.stop()
		want := []string{
			"state/earning/rig7: earning",
			"block/earning/rig7: found a block of x11 at backup",
			"device_lost/degraded/rig7: GPU #0 is out of use: error 700",
			"state/degraded/rig7: degraded: GPU #0 is dropped (error 700)",
			"state/not earning/rig7: not earning: main.example:3333 is down (connection refused)",
			"device_lost/not earning/rig7: GPU #1 is out of use: it hangs",
			"stopped/not earning/rig7: adit has stopped",
		}
		if !slices.Equal(w.texts, want) || strings.Count(w.log.String(), "status 503") != 1 {
			t.Errorf("got\n%s\n%s", strings.Join(w.texts, "\n"), &w.log)
		}
	})
}

func TestAStuckReceiverCostsLittleAndItsURLIsNotLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := start(t, func(r *http.Request) (int, error) {
			<-r.Context().Done()
			return 0, r.Context().Err()
		})
		w.hold(time.Minute, func(s *status.Snapshot) { s.Pools[1].Solved = 10 * maxWaiting })
		began := time.Now()
		w.stop()
		if log := w.log.String(); time.Since(began) > exitGrace || strings.Count(log, "\n") != 1 || strings.Contains(log, "s3cret") {
			t.Errorf("the end took %v:\n%s", time.Since(began), log)
		}
	})
}
