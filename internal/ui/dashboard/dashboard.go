// Package dashboard is the live view of a rig in a terminal.
package dashboard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"adit/internal/report"
)

const (
	refreshInterval = 500 * time.Millisecond
	framesPerSecond = 10   // Bubble Tea's default of 60 is a load on a rig's small CPU
	keptLines       = 2000 // for scrolling
	leftLines       = 200  // in the terminal at the end
)

// A Screen is a terminal that shows the dashboard for a while, and plain log lines after it.
type Screen struct {
	In      io.Reader
	Out     io.Writer
	NoColor bool

	mu     sync.Mutex
	lines  []report.Line
	count  int // of all lines so far
	closed bool
}

// WriteLine takes a line of the log.
func (s *Screen) WriteLine(line report.Line) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		_, err := fmt.Fprintln(s.Out, line)
		return err
	}
	s.lines = append(s.lines[max(len(s.lines)+1-keptLines, 0):], line)
	s.count++
	return nil
}

func (s *Screen) recentLines() (_ []report.Line, count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lines), s.count
}

// ErrLeft means that the user has asked to stop, with q or Ctrl-C.
var ErrLeft = errors.New("stopped from the keyboard")

// Show runs the dashboard until ctx ends, which is no error. It closes the screen. A blocked terminal delays its
// return by at most report.WriteTimeout.
func (s *Screen) Show(ctx context.Context, rig Rig) error {
	ctx, stop := context.WithCancelCause(ctx)
	restoreTerminal := s.saveTerminal()
	var running sync.WaitGroup
	failure := make(chan error, 1)
	running.Go(func() {
		defer s.Close()
		failure <- s.run(ctx, &model{rig: rig, screen: s, leave: func() { stop(ErrLeft) }})
		stop(nil)
	})
	<-ctx.Done()
	var err error
	if report.WithinTimeout(running.Wait) {
		err = <-failure
	} else {
		restoreTerminal()
	}
	if errors.Is(context.Cause(ctx), ErrLeft) {
		return ErrLeft
	}
	return err
}

func (s *Screen) run(ctx context.Context, m *model) error {
	options := []tea.ProgramOption{tea.WithInput(s.In), tea.WithOutput(s.Out), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler()}
	if s.NoColor {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII))
	}
	m.refresh()
	program := tea.NewProgram(m, options...)
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}

// saveTerminal returns a function that ends raw mode. Bubble Tea ends it only after its last write, which may block.
func (s *Screen) saveTerminal() (restore func()) {
	if file, ok := s.In.(*os.File); ok {
		if state, err := term.GetState(int(file.Fd())); err == nil {
			return func() { _ = term.Restore(int(file.Fd()), state) }
		}
	}
	return func() {}
}

// Close prints the recent lines, so that the cause of an exit stays in the terminal.
func (s *Screen) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range s.lines[max(len(s.lines)-leftLines, 0):] {
		fmt.Fprintln(s.Out, line)
	}
	s.lines, s.closed = nil, true
}
