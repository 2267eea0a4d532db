//go:build unix

package report

import (
	"log/slog"
	"log/syslog"
)

// Syslog writes to the system's log, under the tag.
func Syslog(tag string, level slog.Level) (slog.Handler, error) {
	return dialSyslog("", "", tag, level)
}

func dialSyslog(network, address, tag string, level slog.Level) (slog.Handler, error) {
	w, err := syslog.Dial(network, address, syslog.LOG_USER, Printable(tag))
	if err != nil {
		return nil, err
	}
	return Handler(level, func(l Line) error {
		switch l.Level {
		case slog.LevelError:
			return w.Err(l.Text)
		case slog.LevelWarn:
			return w.Warning(l.Text)
		case slog.LevelDebug:
			return w.Debug(l.Text)
		}
		return w.Info(l.Text)
	}), nil
}
