package report

import (
	"context"
	"io"
	"log"
	"log/slog"
	"time"
)

// A Line is one entry of the log.
type Line struct {
	Time  time.Time
	Level slog.Level
	Text  string
}

// String is ccminer's form of the line.
func (l Line) String() string { return "[" + l.Time.Format(time.DateTime) + "] " + l.Text }

// Handler hands each line of the given level and above to write. It drops the fields, because scripts match these
// lines to their end.
func Handler(level slog.Level, write func(Line) error) slog.Handler { return lineHandler{level, write} }

type lineHandler struct {
	level slog.Level
	write func(Line) error
}

func (h lineHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }
func (h lineHandler) WithAttrs([]slog.Attr) slog.Handler               { return h }
func (h lineHandler) WithGroup(string) slog.Handler                    { return h }

func (h lineHandler) Handle(_ context.Context, r slog.Record) error {
	return h.write(Line{r.Time, r.Level, r.Message})
}

// Lines writes plain lines.
func Lines(w io.Writer, level slog.Level) slog.Handler {
	out := log.New(w, "", 0)
	return Handler(level, func(l Line) error { return out.Output(0, l.String()) })
}

// JSON writes an object on each line, with the time, the level, the text as "msg" and any fields.
func JSON(w io.Writer, level slog.Level) slog.Handler {
	// Log collectors know no level between DEBUG and INFO.
	plainLevel := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.LevelKey && a.Value.Equal(slog.AnyValue(LevelRoutine)) {
			return slog.Any(a.Key, slog.LevelInfo)
		}
		return a
	}
	return slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level, ReplaceAttr: plainLevel})
}
