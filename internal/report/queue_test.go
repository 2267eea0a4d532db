package report

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// A testSink keeps the texts of its lines. Its fields change only while the bubble is idle.
type testSink struct {
	mu    sync.Mutex
	lines []string
	gate  chan struct{} // if set, writes wait until it is closed
	delay time.Duration
	err   error
}

func (s *testSink) handler() slog.Handler {
	return Handler(slog.LevelInfo, func(l Line) error {
		if s.gate != nil {
			<-s.gate
		}
		time.Sleep(s.delay)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.err == nil {
			s.lines = append(s.lines, l.Text)
		}
		return s.err
	})
}

func numbers(from, to int) (lines []string) {
	for n := from; n < to; n++ {
		lines = append(lines, fmt.Sprint(n))
	}
	return lines
}

func logAll(log Log, lines []string) {
	for i, line := range lines {
		log.Infof("%s", line)
		if i%1000 == 0 {
			synctest.Wait()
		}
	}
	synctest.Wait()
}

func TestAHealthySinkGetsEveryLineInOrderWithItsFields(t *testing.T) {
	const writers, each = 4, 5000
	var queues Queues
	var out strings.Builder
	synctest.Test(t, func(*testing.T) {
		log := LogTo(queues.Add("file", JSON(&out, slog.LevelInfo)))
		var writing sync.WaitGroup
		for w := range writers {
			writing.Go(func() {
				for n := range each {
					log.With(slog.Int("writer", w)).Infof("%d", n)
				}
			})
		}
		writing.Wait()
		queues.Close()
	})
	var next [writers]int
	for line := range strings.Lines(out.String()) {
		var n, w int
		_, fields, _ := strings.Cut(line, `"msg":`)
		if _, err := fmt.Sscanf(fields, `"%d","writer":%d}`, &n, &w); err != nil || n != next[w] {
			t.Fatalf("after %v came %s", next, line)
		}
		next[w]++
	}
	if next != [writers]int{each, each, each, each} {
		t.Errorf("only %v lines", next)
	}
}

func TestAStuckSinkCostsTheOthersNothingAndIsToldWhatItLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const total = 60_000
		var queues Queues
		stuck, healthy := &testSink{gate: make(chan struct{})}, &testSink{}
		logAll(LogTo(queues.Add("The pipe", stuck.handler()), queues.Add("The file", healthy.handler())), numbers(0, total))
		isWarning := func(line string) bool { return strings.HasPrefix(line, "The pipe is losing lines") }
		if len(healthy.lines) != total+1 || !slices.Equal(slices.DeleteFunc(healthy.lines, isWarning), numbers(0, total)) {
			t.Errorf("the healthy sink has %d lines", len(healthy.lines))
		}

		close(stuck.gate)
		queues.Close()
		lost := total - (len(stuck.lines) - 1)
		want := slices.Concat([]string{"0", fmt.Sprintf("Lost %d lines of the log here", lost)}, numbers(1+lost, total))
		if lost < 1 || !slices.Equal(stuck.lines, want) {
			t.Errorf("the stuck sink has %d lines, from %q", len(stuck.lines), stuck.lines[:3])
		}
	})
}

func TestLongLinesDoNotMakeAQueueLarger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queues Queues
		stuck := &testSink{gate: make(chan struct{})}
		logAll(LogTo(queues.Add("The pipe", stuck.handler())), slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 20))
		close(stuck.gate)
		queues.Close()
		if len(stuck.lines) != 17 || stuck.lines[1] != "Lost 4 lines of the log here" {
			t.Errorf("%d lines, the second %.40q", len(stuck.lines), stuck.lines[1])
		}
	})
}

func TestAFailingSinkIsReportedOnceForEachOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queues Queues
		disk, other := &testSink{}, &testSink{}
		log := LogTo(queues.Add("The file", disk.handler()))
		queues.Add("The terminal", other.handler())
		for _, step := range []struct {
			err  error
			wait time.Duration
		}{{syscall.ENOSPC, 2 * time.Hour}, {syscall.ENOSPC, 0}, {nil, 0}, {syscall.ENOSPC, 0}, {nil, 0}, {syscall.ENOSPC, 0}} {
			disk.err = step.err
			logAll(log, numbers(0, 2))
			time.Sleep(step.wait)
		}
		queues.Close()
		warning := "The file is losing lines of the log, and mining goes on: " + syscall.ENOSPC.Error()
		if !slices.Equal(other.lines, []string{warning, warning, "The file lost 2 lines of the log"}) ||
			!slices.Equal(disk.lines, []string{"Lost 4 lines of the log here", "0", "1", "Lost 2 lines of the log here", "0", "1"}) {
			t.Errorf("the file has %q, and the terminal %q", disk.lines, other.lines)
		}
	})
}

func TestNoSinkHoldsUpTheExit(t *testing.T) {
	for name, c := range map[string]struct {
		delay, most time.Duration
		want        string
	}{
		"quick": {time.Millisecond, time.Second, ""},
		"slow":  {700 * time.Millisecond, 4 * time.Second, "It lost 96 lines of the log"},
		"stuck": {time.Hour, 1010 * time.Millisecond, "It lost 100 lines of the log"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var queues Queues
			other := &testSink{}
			queues.Add("Another", other.handler())
			began := time.Now()
			logAll(LogTo(queues.Add("It", (&testSink{delay: c.delay}).handler())), numbers(0, 100))
			queues.Close()
			if took := time.Since(began); took > c.most || strings.Join(other.lines, "") != c.want {
				t.Errorf("%s: after %v, the other sink has %q", name, took, other.lines)
			}
			time.Sleep(1000 * time.Hour)
		})
	}
}
