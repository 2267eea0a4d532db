package dashboard

import (
	"fmt"
	"slices"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

const (
	gap     = "  "
	missing = "-"
)

type column[T any] struct {
	title    string
	priority int // when the window is narrow, the lowest is dropped first
	align    lipgloss.Position
	cell     func(T) string
}

// A filledColumn has its title and then a cell for each item.
type filledColumn[T any] struct {
	column[T]
	cells []string
	width int
}

// table gives a row of titles and one for each item, and the width that they leave. It drops the columns that are empty,
// and then those of the lowest priority until so much is to spare.
func table[T any](columns []column[T], items []T, width, spare int) (rows []string, left int) {
	var filled []filledColumn[T]
	for _, c := range columns {
		fc := filledColumn[T]{c, []string{faint.Render(c.title)}, len(c.title)}
		for _, item := range items {
			cell := c.cell(item)
			fc.cells, fc.width = append(fc.cells, cell), max(fc.width, ansi.StringWidth(cell))
		}
		if slices.ContainsFunc(fc.cells[1:], func(cell string) bool { return cell != missing }) {
			filled, width = append(filled, fc), width-fc.width-len(gap)
		}
	}
	for priority := 0; width < spare && len(filled) > 2; priority++ {
		if i := slices.IndexFunc(filled, func(c filledColumn[T]) bool { return c.priority == priority }); i >= 0 {
			width += filled[i].width + len(gap)
			filled = slices.Delete(filled, i, i+1)
		}
	}
	rows = make([]string, 1+len(items))
	for i := range rows {
		for _, c := range filled {
			rows[i] += lipgloss.PlaceHorizontal(c.width, c.align, c.cells[i]) + gap
		}
	}
	return rows, max(width, 0)
}

// shorten cuts a table to its room, and says how many rows that leaves out.
func shorten(rows []string, room int) []string {
	if shown := room - 2; len(rows) > room && shown >= 0 {
		return append(rows[:1+shown:1+shown], faint.Render(fmt.Sprintf("and %d more", len(rows)-1-shown)))
	}
	return rows
}

const cursorWidth = 2

// withCursor marks one item of a table, and keeps those around it that have room.
func withCursor(rows []string, cursor, room int) []string {
	shown := max(room-1, 1)
	first := max(cursor+1-shown, 0)
	marked := []string{"  " + rows[0]}
	for i := first; i < min(first+shown, len(rows)-1); i++ {
		mark := "  "
		if i == cursor {
			mark = accent.Bold(true).Render("> ")
		}
		marked = append(marked, mark+rows[1+i])
	}
	return marked
}
