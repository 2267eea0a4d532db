package solo

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"adit/internal/device/devicetest"
	"adit/internal/pool/client"
	"adit/internal/pool/dial"
	"adit/internal/report"
	"adit/internal/testenv"
	"adit/internal/work"
)

// mineAt returns the log and the error of a client that must not get any work.
func mineAt(t *testing.T, url string, timeout time.Duration) (string, error) {
	var log testenv.Buffer
	c := &Client{
		URL: url, Transport: new(dial.Dialer).Transport(),
		Config: client.Config{
			User: "u", Password: testPassword, Algorithm: devicetest.Algorithm(t, "sha256d"),
			Options: client.Options{Timeout: timeout, ProtocolDump: true, Log: report.NewLog(&log, slog.LevelDebug)},
		},
	}
	err := c.Mine(t.Context(), func(work.SourceJob) { t.Fatal("a job was offered") })
	return log.String(), err
}

// rawServer answers a connection's first line and hangs up.
func rawServer(t *testing.T, answer func(line string) string) (address string) {
	listener := testenv.Listen(t)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			buffer := make([]byte, 16<<10)
			n, _ := conn.Read(buffer)
			line, _ := bufio.NewReader(strings.NewReader(string(buffer[:n]))).ReadString('\n')
			fmt.Fprint(conn, answer(line))
			_ = conn.(*net.TCPConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	return listener.Addr().String()
}

func webServer(t *testing.T, status int, body func(*http.Request) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body(r))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func page(*http.Request) string { return "<!DOCTYPE html><title>Welcome</title>" }

func TestAURLThatLeadsToNoNodeGetsTheRemedy(t *testing.T) {
	hangsUp := func(string) string { return "" }
	objects := func(string) string { return `{"id":null,"result":null,"error":[20,"Parse error",null]}` + "\n" }
	secure := httptest.NewUnstartedServer(nil)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	for _, c := range [][2]string{
		{"http://" + rawServer(t, hangsUp), "stratum+tcp://"},
		{"http://" + rawServer(t, objects), "stratum+tcp://"},
		{"https://" + rawServer(t, hangsUp), "stratum+tcp://"},
		{strings.Replace(webServer(t, 200, page), "http", "https", 1), "without TLS, with http://"},
		{strings.Replace(secure.URL, "https", "http", 1), "with https://"},
		{webServer(t, 200, page), "a web page"},
		{webServer(t, 404, page), "a web page"},
		{webServer(t, 301, page), "a redirect"},
		{webServer(t, 502, page), "502 Bad Gateway"},
	} {
		if _, err := mineAt(t, c[0], time.Minute); !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %q, want %q", err, c[1])
		}
	}
	silent := testenv.Listen(t)
	if _, err := mineAt(t, "http://"+silent.Addr().String(), 20*time.Millisecond); !strings.Contains(err.Error(), "stratum+tcp://") {
		t.Errorf("a pool that waits for more: %v", err)
	}
	withNode(t, "sha256d", func(n *node) {
		n.down = true
		n.start()
		if err := <-n.ended; strings.Contains(err.Error(), "stratum") {
			t.Errorf("a node that is down: %v", err)
		}
	})
}

func TestARefusedLoginIsNamed(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
		if _, err := mineAt(t, webServer(t, status, page), time.Minute); !errors.Is(err, work.ErrLoginRefused) {
			t.Errorf("%d: %v", status, err)
		}
	}
}

func TestANodeThatEchoesTheRequestShowsNoSecret(t *testing.T) {
	echo := func(r *http.Request) string {
		return r.RequestURI + " " + r.FormValue("apikey") + " " + r.Header.Get("Authorization")
	}
	for _, url := range []string{
		webServer(t, 500, echo),
		webServer(t, 500, func(r *http.Request) string { return fmt.Sprintf(`{"error":{"code":-8,"message":%q}}`, echo(r)) }),
		"http://" + rawServer(t, func(line string) string { return line }),
		webServer(t, 500, echo) + "/%zz",
	} {
		log, err := mineAt(t, url+"/v1/pathtoken?apikey=query%2Btoken", time.Minute)
		for _, secret := range []string{"pathtoken", "query", "dTpzM2NyZXQ", "%zz"} {
			if text := log + err.Error(); strings.Contains(text, secret) {
				t.Errorf("%s is in:\n%s", secret, text)
			}
		}
	}
}
