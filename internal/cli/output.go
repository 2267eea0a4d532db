package cli

import (
	"fmt"
	"io"
	"log/slog"
	"os"

	"golang.org/x/term"

	"adit/internal/config"
	"adit/internal/dashboard"
	"adit/internal/process"
	"adit/internal/report"
)

// output is where the log of a mining run goes.
type output struct {
	log    report.Log
	kept   report.Log        // the file and syslog, whose readers do not see standard error
	screen *dashboard.Screen // nil without a dashboard
	file   *os.File
}

func (a *app) openOutput(s *config.Settings) (*output, error) {
	level, format := report.LevelRoutine, report.Lines
	if s.Log.Debug {
		level = slog.LevelDebug
	} else if s.Log.Quiet {
		level = slog.LevelInfo
	}
	if s.Log.JSON {
		format = report.JSON
	}

	out := &output{}
	var kept, shown []slog.Handler
	if s.Log.File != "" {
		var err error
		if out.file, err = os.OpenFile(s.Log.File, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o640); err != nil {
			return nil, fmt.Errorf("%w: --log-file: %w", errNoStart, err)
		}
		kept = append(kept, format(out.file, level))
	}
	var syslog slog.Handler
	if s.Log.SyslogTag != "" {
		var err error
		if syslog, err = report.Syslog(s.Log.SyslogTag, level); err != nil {
			s.Notes = append(s.Notes, fmt.Sprintf("Logging here, since syslog is out of reach: %v", err))
		}
	}
	switch {
	case syslog != nil:
		kept = append(kept, syslog)
	case a.suitsDashboard(s):
		out.screen = &dashboard.Screen{In: os.Stdin, Out: a.stdout, NoColor: s.Log.NoColor}
		shown = append(shown, report.Handler(level, out.screen.WriteLine))
	default:
		shown = append(shown, format(a.stdout, level))
	}
	out.log, out.kept = report.LogTo(append(kept, shown...)...), report.LogTo(kept...)
	return out, nil
}

// suitsDashboard is false wherever the lines themselves are what the user is after.
func (a *app) suitsDashboard(s *config.Settings) bool {
	wantsLines := s.Log.NoDashboard || s.Log.JSON || s.Connection.ProtocolDump || s.Benchmark || s.Process.Background
	return !wantsLines && isTerminal(a.stdout) && process.OwnsTerminal(os.Stdin)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// record keeps the error that ends the run, if there is one, and returns it.
func (o *output) record(err error) error {
	if err != nil {
		o.kept.Errorf("%v", err)
	}
	return err
}

func (o *output) close() {
	if o.screen != nil {
		o.screen.Close()
	}
	if o.file != nil {
		o.file.Close()
	}
}

// sideLog is the log of a command whose standard output is its result.
func (a *app) sideLog() report.Log { return report.NewLog(a.stderr, slog.LevelInfo) }
