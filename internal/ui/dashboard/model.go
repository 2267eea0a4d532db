package dashboard

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"adit/internal/rig/status"
)

// A Rig is what the dashboard shows and steers.
type Rig interface {
	status.Source
	status.Controls
}

// A view is what fills the screen under the summary.
type view int

const (
	overview view = iota
	deviceList
	poolList
	help
)

var viewKeys = map[string]view{"d": deviceList, "o": poolList, "?": help, "h": help}

type model struct {
	rig    Rig
	screen *Screen
	leave  func()
	newest int // the count of lines that the log has had
	frame
}

type (
	tick    struct{}
	outcome struct{ err error } // of an order
)

func nextTick() tea.Cmd { return tea.Tick(refreshInterval, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) refresh() {
	m.Snapshot = m.rig.Snapshot()
	m.history = m.Fitting(m.rig.History())
	before := m.newest
	m.lines, m.newest = m.screen.recentLines()
	if m.scrolled > 0 { // what is being read stays in its place
		m.scrolled += m.newest - before
	}
	m.move(0)
}

func (m *model) Init() tea.Cmd { return nextTick() }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tick:
		m.refresh()
		return m, nextTick()
	case outcome:
		m.refusal = message.err
		m.refresh()
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case tea.KeyPressMsg:
		m.refusal = nil
		return m, m.press(message.String())
	}
	return m, nil
}

func (m *model) press(key string) tea.Cmd {
	page, all := max(m.logRoom()-1, 1), len(m.lines)+len(m.Devices)+len(m.Pools)
	moves := map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "home": -all, "end": all}
	switch v, isView := viewKeys[key]; {
	case key == "q" || key == "ctrl+c":
		m.leave()
	case key == "ctrl+z":
		return tea.Suspend
	case key == "esc" || isView && v == m.view:
		m.view, m.scrolled = overview, 0
	case isView:
		m.view, m.cursor, m.scrolled = v, 0, 0
		if v == poolList {
			m.cursor = m.CurrentPool
		}
	case key == "r":
		return order(m.rig.Reload)
	case key == "p":
		return m.toggle("", m.PausedByOperator())
	case key == "enter" || key == "space":
		return m.choose()
	default:
		m.move(moves[key])
	}
	return nil
}

// move takes the cursor of a list, or else the log, down by so many lines.
func (m *model) move(by int) {
	switch m.view {
	case deviceList:
		m.cursor = max(min(m.cursor+by, len(m.Devices)-1), 0)
	case poolList:
		m.cursor = max(min(m.cursor+by, len(m.Pools)-1), 0)
	case overview:
		m.scrolled = max(min(m.scrolled-by, len(m.lines)-m.logRoom()), 0)
	}
}

func (m *model) choose() tea.Cmd {
	switch n := m.cursor; {
	case m.view == poolList:
		return order(func() error { return m.rig.Switch(n) })
	case m.view == deviceList && n < len(m.Devices):
		return m.toggle(m.Devices[n].ID, m.Devices[n].PauseReason == status.ByOperator)
	}
	return nil
}

func (m *model) toggle(id string, paused bool) tea.Cmd {
	steer := m.rig.Pause
	if paused {
		steer = m.rig.Resume
	}
	return order(func() error { return steer(id) })
}

// order runs beside the screen, since a reload may take seconds.
func order(do func() error) tea.Cmd { return func() tea.Msg { return outcome{do()} } }

func (m *model) View() tea.View {
	view := tea.NewView(m.render())
	view.AltScreen = true
	return view
}
