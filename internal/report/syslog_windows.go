package report

import (
	"errors"
	"log/slog"
)

// Syslog fails, since Windows has none.
func Syslog(string, slog.Level) (slog.Handler, error) {
	return nil, errors.New("there is none on Windows")
}
