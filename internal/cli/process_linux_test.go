package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"adit/internal/testenv"
)

// A child is adit in a process of its own, on fake cards.
type child struct {
	*exec.Cmd
	transcript testenv.Buffer
	api        string
}

func newChild(t *testing.T, line string) *child {
	c := &child{api: testenv.FreeAddress(t)}
	c.Cmd = exec.CommandContext(t.Context(), os.Args[0], strings.Fields(line+" -a blake2s -b "+c.api)...)
	c.Env, c.Stdout, c.Stderr = append(os.Environ(), fakeRigMark+"=1", "TERM=xterm"), &c.transcript, &c.transcript
	return c
}

func (c *child) start(t *testing.T) *child {
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Wait() }) // the end of the test has killed it
	return c
}

// exit waits for the process, and for any other that holds its output.
func (c *child) exit() int {
	_ = c.Wait()
	return c.ProcessState.ExitCode()
}

func (c *child) output() string { return c.transcript.String() }

func TestStoppedByAManagerOrAClosedWindowItPutsClocksBack(t *testing.T) {
	const killed = -1
	for name, c := range map[string]struct {
		signal       syscall.Signal
		echoes       int
		command      string
		options      string
		closedOutput bool
		code         int
	}{
		"SIGINT":          {signal: syscall.SIGINT, code: 7},
		"SIGTERM":         {signal: syscall.SIGTERM, code: 7},
		"SIGHUP":          {signal: syscall.SIGHUP, code: 7},
		"repeated SIGHUP": {signal: syscall.SIGHUP, echoes: 20, code: 7},
		"SIGKILL":         {signal: syscall.SIGKILL, code: killed},
		"a crash":         {signal: syscall.SIGABRT, code: 2},
		"a closed pipe":   {closedOutput: true, options: "--benchmark --time-limit 2", code: 0},
		"the API's quit":  {command: "quit", code: 1},
		"the time limit":  {options: "--benchmark --time-limit 0.5", code: 0},
		"a fatal error":   {options: "-T 1 -r 0 -o " + silentPool(t), code: 2},
		"unless kept":     {signal: syscall.SIGTERM, options: "--benchmark --keep-clocks", code: 7},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.signal == syscall.SIGHUP && signal.Ignored(c.signal) {
				t.Skip("the tests run under nohup")
			}
			child := newChild(t, cmp.Or(c.options, "--benchmark")+" --api-remote --gpu-clock 1400 --plimit 220W")
			reader, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer reader.Close()
			defer writer.Close()
			child.Stdout = writer
			await(t, child.start(t).output, "NVML: core clock 1400")
			switch {
			case c.signal != 0:
				for range 1 + c.echoes {
					_ = child.Process.Signal(c.signal)
					time.Sleep(50 * time.Microsecond)
				}
			case c.command != "":
				await(t, ask(child.api, c.command), "bye")
			case c.closedOutput:
				reader.Close()
			}
			code, putBack := child.exit(), map[bool]int{true: 0, false: 1}[name == "unless kept"]
			if out := child.output(); code != c.code || strings.Count(out, "NVML: core clock 0\n") != putBack || strings.Count(out, "NVML: power limit 300000\n") != putBack {
				t.Errorf("exit code %d:\n%s", code, out)
			}
		})
	}
}

// getworkNode has work that no hash will meet.
func getworkNode(t *testing.T) string {
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			ID     json.RawMessage
			Method string
		}
		if _ = json.NewDecoder(r.Body).Decode(&call); call.Method != "getwork" {
			fmt.Fprintf(w, `{"id":%s,"error":{"code":-32601,"message":"Method not found"}}`, call.ID)
			return
		}
		data := fmt.Sprintf("00000001%064x%064x%08x1d00ffff%08x%096x", 1, time.Now().UnixNano(), time.Now().Unix(), 0, 0)
		fmt.Fprintf(w, `{"id":%s,"result":{"data":%q,"target":"01%062x"}}`, call.ID, data, 0)
	}))
	t.Cleanup(node.Close)
	return node.URL
}

// onTerminal gives the child a terminal of its own, and returns the keyboard.
func (c *child) onTerminal(t *testing.T) *os.File {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	fd := int(master.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	err = cmp.Or(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 120}))
	slave, openErr := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err = cmp.Or(err, openErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { slave.Close(); master.Close() })
	go func() { _, _ = master.WriteTo(&c.transcript) }()
	c.Stdin, c.Stdout, c.Stderr, c.SysProcAttr = slave, slave, slave, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return master
}

func TestWaitingForTheGPUBurnsNoCore(t *testing.T) {
	for name, c := range map[string]struct {
		options, ready string
		dashboard      bool
	}{
		"on a pool":          {options: "-o " + startPool(t, "blake2s", neverAShare), ready: "KHS=[1-9]"},
		"with the dashboard": {options: "-o " + startPool(t, "blake2s", neverAShare), ready: "KHS=[1-9]", dashboard: true},
		"solo":               {options: "-o " + getworkNode(t), ready: "KHS=[1-9]"},
		"with no job":        {options: "-o " + silentPool(t), ready: "GPUS=2"},
		"when too hot":       {options: "--benchmark --max-temp 50", ready: "GPUS=2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			child := newChild(t, c.options)
			if c.dashboard {
				child.onTerminal(t)
			}
			await(t, child.start(t).output, "(?s)passed its self-test.*passed its self-test")
			await(t, ask(child.api, "summary"), c.ready)
			used := func() time.Duration {
				var clock unix.Timespec
				const wholeProcess = 2 // see clock_getcpuclockid
				if err := unix.ClockGettime(int32(^child.Process.Pid<<3|wholeProcess), &clock); err != nil {
					t.Fatal(err)
				}
				return time.Duration(clock.Nano())
			}
			before := used()
			time.Sleep(time.Second)
			// A spinning loop takes all it can get. The bound leaves room for the race detector.
			share := (used() - before).Seconds()
			if t.Logf("%.1f%% of a core", 100*share); share > 0.2 {
				t.Fail()
			}
		})
	}
}

func TestATerminalGetsTheDashboardUnlessLinesAreAskedFor(t *testing.T) {
	const alternateScreen, colour = "\x1b[?1049h", "\x1b[36;1m"
	for options, want := range map[string][2]bool{"": {true, true}, "--no-color": {true, false}, "--no-tui": {}, "-P": {}} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			child := newChild(t, options+" -o "+startPool(t, "blake2s", neverAShare))
			keyboard := child.onTerminal(t)
			await(t, child.start(t).output, "passed its self-test")
			await(t, ask(child.api, "summary"), "KHS=[1-9]")
			fmt.Fprint(keyboard, "\x03")
			code, out := child.exit(), await(t, child.output, "Hashing began")
			if got := [2]bool{strings.Contains(out, alternateScreen), strings.Contains(out, colour)}; code != 7 || got != want {
				t.Errorf("exit code %d; dashboard and colour %v:\n%q", code, got, out)
			}
		})
	}
}

func TestBackgroundPriorityAndAffinity(t *testing.T) {
	t.Parallel()
	var allowed unix.CPUSet
	_ = unix.SchedGetaffinity(0, &allowed)
	processor := 0
	for !allowed.IsSet(processor) {
		processor++
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	options := fmt.Sprintf("--benchmark --time-limit 30 --api-remote --cpu-priority 1 --cpu-affinity %#x", 1<<processor)

	parent := newChild(t, options+" -B")
	parent.Stdout, parent.Stderr = log, log
	if code := parent.start(t).exit(); code != 0 {
		t.Errorf("the parent's exit code is %d", code)
	}
	await(t, ask(parent.api, "summary"), "KHS=[1-9]")
	await(t, ask(parent.api, "quit"), "bye")

	c := newChild(t, options).start(t)
	await(t, ask(c.api, "summary"), "KHS=[1-9]")
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", c.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		priority, _ := unix.Getpriority(unix.PRIO_PROCESS, id) // 20 less the niceness
		if _ = unix.SchedGetaffinity(id, &allowed); 20-priority < 5 || allowed.Count() != 1 || !allowed.IsSet(processor) {
			t.Errorf("thread %d has niceness %d and %d processors", id, 20-priority, allowed.Count())
		}
	}
}
