// Package report writes what the operator reads: log lines in ccminer's form, and the numbers in them.
package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
)

// LevelRoutine is for the lines that -q hides: device rates and new blocks.
const LevelRoutine = slog.LevelInfo - 1

// Log writes formatted lines to slog handlers. It is safe for concurrent use, and its zero value discards them.
type Log struct {
	handler slog.Handler
	tag     *Tag
}

// NewLog returns a log that writes "[YYYY-MM-DD HH:MM:SS] text" lines of the given level and above.
func NewLog(w io.Writer, level slog.Level) Log { return LogTo(Lines(w, level)) }

// LogTo returns a log that writes to all of the handlers.
func LogTo(handlers ...slog.Handler) Log { return Log{handler: slog.NewMultiHandler(handlers...)} }

// With returns a log whose lines carry the fields, which only JSON shows.
func (l Log) With(fields ...slog.Attr) Log {
	if l.handler == nil {
		return l
	}
	return Log{l.handler.WithAttrs(fields), l.tag}
}

// A Tag says what a log's lines are about. It may change while they are written, and starts empty.
type Tag struct{ now atomic.Pointer[tagging] }

type tagging struct {
	prefix string
	fields []slog.Attr
}

// Set changes the tag's text, and the fields that go with it.
func (t *Tag) Set(text string, fields ...slog.Attr) { t.now.Store(&tagging{"[" + text + "] ", fields}) }

// Clear takes it off the lines.
func (t *Tag) Clear() { t.now.Store(nil) }

func (t *Tag) read() tagging {
	if t == nil {
		return tagging{}
	}
	return *cmp.Or(t.now.Load(), &tagging{})
}

// Tagged returns a log whose lines begin with the tag, in brackets.
func (l Log) Tagged(t *Tag) Log { return Log{l.handler, t} }

// Debugf logs what only -D shows.
func (l Log) Debugf(format string, args ...any) { l.logf(slog.LevelDebug, format, args...) }

// Routinef logs what -q hides.
func (l Log) Routinef(format string, args ...any) { l.logf(LevelRoutine, format, args...) }

// Infof logs an ordinary event.
func (l Log) Infof(format string, args ...any) { l.logf(slog.LevelInfo, format, args...) }

// Warnf logs something that the operator may want to mend.
func (l Log) Warnf(format string, args ...any) { l.logf(slog.LevelWarn, format, args...) }

// Errorf logs a failure.
func (l Log) Errorf(format string, args ...any) { l.logf(slog.LevelError, format, args...) }

func (l Log) logf(level slog.Level, format string, args ...any) {
	ctx := context.Background()
	if l.handler != nil && l.handler.Enabled(ctx, level) {
		tag := l.tag.read()
		record := slog.NewRecord(time.Now(), level, Printable(tag.prefix+fmt.Sprintf(format, args...)), 0)
		record.AddAttrs(tag.fields...)
		// A log that cannot be written has nowhere to say so, and mining goes on.
		_ = l.handler.Handle(ctx, record)
	}
}

// Printable makes one harmless line of any text: it drops control characters, which a terminal would interpret.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsPrint(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, text)
}
