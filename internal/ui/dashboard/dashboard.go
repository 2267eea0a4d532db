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
	"adit/internal/rig/status"
)

const (
	refreshInterval = 500 * time.Millisecond
	framesPerSecond = 10 // Bubble Tea's default of 60 is a load on a rig's small CPU
	keptLines       = 200
)

// A Screen is a terminal that shows the dashboard for a while, and plain log lines after it.
type Screen struct {
	In      io.Reader
	Out     io.Writer
	NoColor bool

	mu     sync.Mutex
	lines  []report.Line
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
	return nil
}

func (s *Screen) recentLines() []report.Line {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lines)
}

// ErrLeft means that the user has asked to stop, with q or Ctrl-C.
var ErrLeft = errors.New("stopped from the keyboard")

// Show runs the dashboard until ctx ends, which is no error. It closes the screen. A blocked terminal delays its
// return by at most report.WriteTimeout.
func (s *Screen) Show(ctx context.Context, rig status.Source) error {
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
	for _, line := range s.lines {
		fmt.Fprintln(s.Out, line)
	}
	s.lines, s.closed = nil, true
}

type model struct {
	rig      status.Source
	screen   *Screen
	leave    func()
	switched time.Time // to this algorithm
	frame
}

type tick struct{}

func nextTick() tea.Cmd { return tea.Tick(refreshInterval, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) refresh() {
	before := m.Algorithm
	m.Snapshot, m.history, m.lines = m.rig.Snapshot(), m.rig.History(), m.screen.recentLines()
	if before != "" && before != m.Algorithm {
		m.switched = m.Time
	}
	// After a change of algorithm the history is of the old one, until the next sample.
	if n := len(m.history); n > 0 && m.history[n-1].Time.Before(m.switched) {
		m.history = nil
	}
}

func (m *model) Init() tea.Cmd { return nextTick() }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tick:
		m.refresh()
		return m, nextTick()
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case tea.KeyPressMsg:
		switch message.String() {
		case "q", "ctrl+c":
			m.leave()
		case "ctrl+z":
			return m, tea.Suspend
		}
	}
	return m, nil
}

func (m *model) View() tea.View {
	view := tea.NewView(m.render())
	view.AltScreen = true
	return view
}
