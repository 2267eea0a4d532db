package api

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"adit/internal/report"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// serve runs the server on a free loopback port, until stop or the end of the test.
func serve(t *testing.T, s *Server) (address string, stop func()) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { s.serve(ctx, listener); close(done) }()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return listener.Addr().String(), stop
}

func dial(t *testing.T, address string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(clientTimeout / 2))
	return conn
}

// exchange waits for the server to close, as netcat does.
func exchange(t *testing.T, address, request string) string {
	t.Helper()
	conn := dial(t, address)
	defer conn.Close()
	_, _ = io.WriteString(conn, request)
	reply, err := io.ReadAll(conn)
	if timeout, ok := err.(net.Error); ok && timeout.Timeout() { //nolint:errorlint // ReadAll does not wrap
		t.Errorf("%q: the server did not close", request)
	}
	return string(reply)
}

func TestRigManagersGetTheirRepliesWhileOtherClientsIdle(t *testing.T) {
	rig := newTestRig()
	address, _ := serve(t, &Server{Rig: rig})
	for range 20 {
		dial(t, address)
	}
	for manager, request := range map[string]string{"HiveOS": "summary\n", "minerstat": "summary"} {
		if got := exchange(t, address, request); got != answer(rig, "summary") {
			t.Errorf("%s got %q", manager, got)
		}
	}

	niceHash, reply := dial(t, address), make([]byte, 8192)
	_, _ = io.WriteString(niceHash, "GET /threads HTTP/1.1\r\nHost: 127.0.0.1\r\nUser-Agent: NiceHashMiner/3\r\n\r\n")
	if n, _ := niceHash.Read(reply); string(reply[:n]) != answer(rig, "threads") {
		t.Errorf("NiceHash Miner's single read got %q", reply[:n])
	}
}

func parseAccess(t *testing.T, allow, groups string, remote bool) Access {
	t.Helper()
	access, err := ParseAccess(allow, groups, remote)
	if err != nil {
		t.Fatal(err)
	}
	return access
}

func TestAnAPIOpenForMonitoringTakesNoOrders(t *testing.T) {
	const setURL = "seturl|stratum+tcp://thief:s3cret@other.example:1|"
	for name, c := range map[string]struct {
		allow, groups string
		remote        bool
		reads         bool
		orders        string
	}{
		"by default":                    {reads: true},
		"with everyone listed":          {allow: "0/0", reads: true},
		"listed to read":                {allow: "R:127.0.0.1", reads: true},
		"when another client may write": {allow: "W:10.0.0.1,127.0.0.0/8", remote: true, reads: true},
		"when not listed":               {allow: "W:10.0.0.0/8"},
		"in a group of all reads":       {allow: "A:0/0", groups: "A:*", reads: true},
		"but in a group that names one": {allow: "p:127.0.0.1", groups: "P:switchpool", orders: "next,switch 1,"},
		"but with W":                    {allow: "W:127.0.0.1", reads: true, orders: "url stratum+tcp://thief:s3cret@other.example:1,next,switch 1,quit,"},
		"but with --api-remote":         {remote: true, reads: true, orders: "url stratum+tcp://thief:s3cret@other.example:1,next,switch 1,quit,"},
	} {
		t.Run(name, func(t *testing.T) {
			rig := newTestRig()
			var log strings.Builder
			address, stop := serve(t, &Server{Rig: rig, Access: parseAccess(t, c.allow, c.groups, c.remote), Log: report.NewLog(&log, slog.LevelDebug)})
			if reads := strings.HasPrefix(exchange(t, address, "summary"), "NAME="); reads != c.reads {
				t.Errorf("it reads: %t", reads)
			}
			var orders strings.Builder
			for _, request := range []string{setURL, "switchpool", "switchpool|1", "switchpool|9", "switchpool|u:s3cret@h", "quit"} {
				reply := exchange(t, address, request)
				obeyed := len(rig.orders) > 0
				if obeyed {
					orders.WriteString(<-rig.orders + ",")
				}
				if obeyed != (reply == "ok|\x00" || reply == "bye|\x00") {
					t.Errorf("%s: obeyed %t, with the reply %q", request, obeyed, reply)
				}
			}
			if stop(); orders.String() != c.orders || strings.Contains(log.String(), "s3cret") {
				t.Errorf("orders %q, log:\n%s", orders.String(), log.String())
			}
		})
	}
}

func TestAWebPageCanGiveNoOrderEvenWithFullControl(t *testing.T) {
	rig := newTestRig()
	address, _ := serve(t, &Server{Rig: rig, Access: parseAccess(t, "", "", true), Origin: "*"})
	for _, request := range []string{
		"GET /quit HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n",
		"GET /seturl/stratum+tcp://thief@other.example:1 HTTP/1.1\r\n\r\n",
		"GET /switchpool|1 HTTP/1.1\r\nOrigin: null\r\nSec-WebSocket-Key: a\r\n\r\n",
		"POST / HTTP/1.1\r\nContent-Length: 5\r\n\r\nquit\n",
		"quit| / HTTP/1.1\r\n\r\n",
		"quit|" + strings.Repeat("x", 2*maxRequest) + " / HTTP/1.1\r\n\r\n",
	} {
		if exchange(t, address, request); len(rig.orders) > 0 {
			t.Errorf("%.40q gave the order %q", request, <-rig.orders)
		}
	}
}

func TestAccessLists(t *testing.T) {
	access := parseAccess(t, " W:192.168.0.7, 192.168.0.9/24,W:fd00::/8,::1", "", false)
	for client, want := range map[string]string{
		"192.168.0.7": "write", "::ffff:192.168.0.7": "write", "192.168.0.8": "read", "fd00::1%eth0": "write", "::1": "read",
		"192.168.1.7": "none", "127.0.0.1": "none",
	} {
		got := "none"
		if r, admitted := access.rightsOf(netip.MustParseAddr(client)); admitted {
			got = map[bool]string{true: "write", false: "read"}[r.writes]
		}
		if got != want {
			t.Errorf("%s may %s, want %s", client, got, want)
		}
	}
	for _, c := range [][3]string{
		{"192.168.0", "", "is not an address"}, {"10.0.0.0/33", "", "is not an address"}, {"X:0/0", "", "group X is not in"},
		{"", "W:quit", "a letter of its own"}, {"", "A:summry", `no command "summry"`},
	} {
		if _, err := ParseAccess(c[0], c[1], false); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: %v", c, err)
		}
	}
}
