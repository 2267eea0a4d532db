//go:build unix

package report

import (
	"log/slog"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestSyslogGetsTheTagAndTheSeverity(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	daemon, err := net.ListenPacket("unixgram", path)
	if err != nil {
		t.Fatal(err)
	}
	defer daemon.Close()
	handler, err := dialSyslog("unixgram", path, "rig7", slog.LevelInfo)
	if err != nil {
		t.Fatal(err)
	}
	LogTo(handler).Warnf("too\nhot")

	// RFC 3164: facility 1, user, times 8, plus severity 4, warning.
	packet := make([]byte, 256)
	if n, _, _ := daemon.ReadFrom(packet); !regexp.MustCompile(`^<12>.* rig7\[\d+\]: too hot\n$`).Match(packet[:n]) {
		t.Errorf("%q", packet[:n])
	}
}

func TestASyslogThatReadsNothingStopsNobody(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	daemon, err := net.ListenPacket("unixgram", path)
	if err != nil {
		t.Fatal(err)
	}
	defer daemon.Close()
	handler, err := dialSyslog("unixgram", path, "rig7", slog.LevelInfo)
	if err != nil {
		t.Fatal(err)
	}
	var queues Queues
	var other testSink
	queues.Add("The file", other.handler())
	log := LogTo(queues.Add("Syslog", handler))
	for range 10_000 {
		log.Infof("a line")
	}
	queues.Close()
	other.mu.Lock()
	defer other.mu.Unlock()
	if len(other.lines) != 1 || !strings.HasPrefix(other.lines[0], "Syslog lost ") {
		t.Errorf("%q", other.lines)
	}
}
