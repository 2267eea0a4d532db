package cli

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/term"

	"adit/internal/cli/config"
	"adit/internal/cli/process"
	"adit/internal/report"
	"adit/internal/ui/dashboard"
)

// output is where the log of a mining run goes.
type output struct {
	log     report.Log
	durable report.Log        // the file and syslog, whose readers do not see standard error
	screen  *dashboard.Screen // nil without a dashboard
	file    *os.File
	queues  report.Queues
}

// openOutput puts each sink of the log behind a queue and wraps a.stderr, so that no blocked or closed reader can stop mining.
func (a *app) openOutput(s *config.Settings) (*output, error) {
	level, format := report.LevelRoutine, report.Lines
	if s.Log.Debug {
		level = slog.LevelDebug
	} else if s.Log.Quiet {
		level = slog.LevelInfo
	}
	if s.Log.Format == "json" {
		format = report.JSON
	}

	out := &output{}
	var durable, shown []slog.Handler
	if s.Log.File != "" {
		file, err := openLogFile(s.Log.File)
		if err != nil {
			return nil, fmt.Errorf("%w: --log-file: %w", errNoStart, err)
		}
		out.file, durable = file, append(durable, out.queues.Add("The log file", format(file, level)))
	}
	var syslog slog.Handler
	if s.Log.SyslogTag != "" {
		var err error
		syslog, err = report.Syslog(s.Log.SyslogTag, level)
		if err != nil {
			s.Notes = append(s.Notes, fmt.Sprintf("Logging here, since syslog is out of reach: %v", err))
		}
	}
	switch {
	case syslog != nil:
		durable = append(durable, out.queues.Add("Syslog", syslog))
	case a.suitsDashboard(s):
		out.screen = &dashboard.Screen{In: os.Stdin, Out: a.stdout, NoColor: s.Log.NoColor}
		shown = append(shown, out.queues.Add("The terminal", report.Handler(level, out.screen.WriteLine)))
	default:
		shown = append(shown, out.queues.Add("Standard output", format(a.stdout, level)))
	}
	if len(durable)+len(shown) == 1 && out.screen == nil {
		out.queues.Add("Standard error", format(a.stderr, level)) // gets only the warnings that the single sink is failing
	}
	signal.Ignore(syscall.SIGPIPE)
	if out.screen == nil {
		process.AllowBackgroundWrites()
	}
	a.stderr = finalWriter{a.stderr, &out.queues}
	out.log, out.durable = report.LogTo(append(durable, shown...)...), report.LogTo(durable...)
	return out, nil
}

func openLogFile(path string) (*os.File, error) {
	access := os.O_WRONLY
	if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		access = os.O_RDWR // or opening it would wait for a reader
	}
	return os.OpenFile(path, access|os.O_CREATE|os.O_APPEND, 0o640)
}

// finalWriter writes a run's result or error: after the log's lines, and without holding up the exit.
type finalWriter struct {
	to    io.Writer
	after *report.Queues
}

func (w finalWriter) Write(text []byte) (int, error) {
	w.after.Flush()
	text = slices.Clone(text) // the write may outlast this call
	if !report.WithinTimeout(func() { _, _ = w.to.Write(text) }) {
		return 0, os.ErrDeadlineExceeded
	}
	return len(text), nil
}

// suitsDashboard is false without a terminal, and with options that ask for plain log lines.
func (a *app) suitsDashboard(s *config.Settings) bool {
	wantsLines := s.Log.NoDashboard || s.Log.Format == "json" || s.Connection.ProtocolDump || s.Benchmark || s.Process.Background
	return !wantsLines && isTerminal(a.stdout) && process.OwnsTerminal(os.Stdin)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// record writes the error that ends the run, if any, to the file and syslog, and returns it.
func (o *output) record(err error) error {
	if err != nil {
		o.durable.Errorf("%v", err)
	}
	return err
}

func (o *output) close() {
	o.queues.Close()
	if o.screen != nil {
		report.WithinTimeout(o.screen.Close)
	}
	if o.file != nil {
		o.file.Close()
	}
}

// sideLog is the log of a command whose standard output is its result.
func (a *app) sideLog() report.Log { return report.NewLog(a.stderr, slog.LevelInfo) }
