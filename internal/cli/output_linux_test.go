package cli

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"adit/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func contentsOf(path string) func() string {
	return func() string {
		text, _ := os.ReadFile(path)
		return string(text)
	}
}

func closedPipe(t *testing.T) *os.File {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	t.Cleanup(func() { writer.Close() })
	return writer
}

// fullPipe has a reader that never reads.
func fullPipe(t *testing.T) *os.File {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close(); writer.Close() })
	must(writer.Write(make([]byte, must(unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)))))
	return writer
}

// stopOutput does to the child's terminal what Ctrl-S does, or a stalled SSH session.
func (c *child) stopOutput(t *testing.T) {
	if err := unix.IoctlSetInt(int(c.Stdin.(*os.File).Fd()), unix.TCXONC, unix.TCOOFF); err != nil {
		t.Fatal(err)
	}
}

// exitSoon is exit, for a process that would otherwise wait for good.
func (c *child) exitSoon() int {
	defer time.AfterFunc(30*time.Second, func() { _ = c.Process.Kill() }).Stop()
	return c.exit()
}

const benchmarkEnd = `(?s)Mean rate: [1-9].*Benchmark: [1-9]`

func TestNoReaderStopsARunOrHoldsUpItsExit(t *testing.T) {
	for name, c := range map[string]struct {
		options, want string
		spoil         func(*testing.T, *child)
	}{
		"a closed pipe": {"", "Standard output is losing lines.*broken pipe", func(t *testing.T, c *child) {
			c.Stdout = closedPipe(t)
			c.Stderr = c.Stdout
		}},
		"a closed pipe in the background": {"-B", "Standard output is losing lines.*broken pipe", func(t *testing.T, c *child) {
			c.Stdout = closedPipe(t)
			c.Stderr = c.Stdout
		}},
		"a full pipe": {"", `Standard output lost \d+ lines`, func(t *testing.T, c *child) {
			c.Stdout = fullPipe(t)
			c.Stderr = c.Stdout
		}},
		"Ctrl-S": {"", `Standard output lost \d+ lines`, func(t *testing.T, c *child) {
			c.onTerminal(t)
			c.stopOutput(t)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			log := filepath.Join(t.TempDir(), "log")
			child := newChild(t, c.options+" --benchmark --time-limit 0.3 --log-file "+log)
			c.spoil(t, child)
			if code := child.start(t).exitSoon(); code != 0 {
				t.Errorf("exit code %d", code)
			}
			await(t, contentsOf(log), benchmarkEnd)
			await(t, contentsOf(log), c.want)
		})
	}
}

func TestAFailingLogFileIsReportedOnceAndTheResultComesLast(t *testing.T) {
	t.Parallel()
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := unix.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	full := newChild(t, "--benchmark --time-limit 0.3 --log-file /dev/full").start(t)
	unread := newChild(t, "--benchmark --time-limit 0.3 --log-file "+fifo).start(t)
	if code := full.exitSoon(); code != 0 || strings.Count(full.output(), "no space left on device") != 1 {
		t.Errorf("with a full disk, exit code %d:\n%s", code, full.output())
	}
	await(t, full.output, benchmarkEnd+`.*The log file lost \d+ lines`)
	unread.exitSoon()
	await(t, unread.output, benchmarkEnd+`[^\n]*\n\d+\n$`)
}

func TestStandardErrorSaysThatTheOnlySinkHasGone(t *testing.T) {
	t.Parallel()
	child := newChild(t, "--benchmark --time-limit 0.3")
	child.Stdout = closedPipe(t)
	if code := child.start(t).exitSoon(); code != 0 || strings.Count(child.output(), "broken pipe") != 1 {
		t.Errorf("exit code %d:\n%s", code, child.output())
	}
}

func TestACommandWhoseOutputIsItsResultEndsQuietlyOnAClosedPipe(t *testing.T) {
	t.Parallel()
	child := newChild(t, "")
	child.Args, child.Stdout = []string{child.Args[0], "algos"}, closedPipe(t)
	child.start(t).exitSoon()
	if child.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGPIPE || child.output() != "" {
		t.Errorf("%v: %q", child.ProcessState, child.output())
	}
}

func TestHashingGoesOnPastAStuckDashboardAndIdleClients(t *testing.T) {
	t.Parallel()
	page := testenv.FreeAddress(t)
	child := newChild(t, "--http-bind "+page+" -o "+startPool(t, "blake2s", neverAShare))
	child.onTerminal(t)
	await(t, child.start(t).output, "passed its self-test")
	child.stopOutput(t)
	await(t, get(page, "/healthz"), "ok")
	await(t, ask(child.api, "summary"), "KHS=[1-9]")
	for _, address := range []string{page, child.api} {
		client := must(net.Dial("tcp", address))
		defer client.Close()
		fmt.Fprint(client, "GET /history")
	}
	await(t, ask(child.api, "histo|0"), `(COUNT=[1-9][^|]*\|[^|]*){3}`)

	_ = child.Process.Signal(syscall.SIGTERM)
	code := child.exitSoon()
	if mode := must(unix.IoctlGetTermios(int(child.Stdin.(*os.File).Fd()), unix.TCGETS)); code != 7 || mode.Lflag&unix.ECHO == 0 {
		t.Errorf("exit code %d, terminal mode %#x", code, mode.Lflag)
	}
}

func TestABackgroundJobMinesOnATerminalThatStopsWriters(t *testing.T) {
	t.Parallel()
	child := newChild(t, "--benchmark --time-limit 0.3")
	child.onTerminal(t)
	shell := exec.Command(testenv.Program(t, "bash"), "-mc", `stty tostop; "$@" & wait $!; code=$?; kill -9 $! 2>&-; exit $code`, "bash")
	child.Path, child.Args = shell.Path, append(shell.Args, child.Args...)
	if code := child.start(t).exitSoon(); code != 0 {
		t.Errorf("exit code %d:\n%s", code, child.output())
	}
	await(t, child.output, benchmarkEnd)
}
