package dial

import (
	"bufio"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"adit/internal/testenv"
)

// An exchange is what a proxy must hear, and then says.
type exchange struct{ hear, say string }

// scriptedProxy goes through the exchanges, and then passes the connection to the target, whatever was asked for.
func scriptedProxy(t *testing.T, target string, script ...exchange) (address string) {
	listener := testenv.Listen(t)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		context.AfterFunc(t.Context(), func() { conn.Close() })
		for _, e := range script {
			heard := make([]byte, len(e.hear))
			if _, err := io.ReadFull(conn, heard); err != nil || string(heard) != e.hear {
				t.Errorf("the proxy heard %q, not %q: %v", heard, e.hear, err)
				conn.Close()
			}
			fmt.Fprint(conn, e.say)
		}
		if target == "" {
			return
		}
		if onward, err := net.Dial("tcp", target); err == nil {
			defer onward.Close()
			go func() { _, _ = io.Copy(conn, onward) }()
			_, _ = io.Copy(onward, conn)
		}
	}()
	return listener.Addr().String()
}

func newDialer(t *testing.T, proxy, certFile string) *Dialer {
	t.Helper()
	d, err := New(proxy, certFile)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// secureServer has a certificate for example.com and 127.0.0.1, which is in the file.
func secureServer(t *testing.T) (address, certFile string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	certFile = filepath.Join(t.TempDir(), "cert.pem")
	if err := os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return server.Listener.Addr().String(), certFile
}

// handshakes are those of RFC 1928, RFC 1929, SOCKS4a and RFC 9110 for an 11-letter name and port 3333. No such
// name is looked up here.
func handshakes(name string) map[string][]exchange {
	connect5 := exchange{"\x05\x01\x00\x03\x0b" + name + "\x0d\x05", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"}
	connect := "CONNECT " + name + ":3333 HTTP/1.1\r\nHost: " + name + ":3333\r\nUser-Agent: Go-http-client/1.1\r\n"
	const granted4, established = "\x00\x5a\x00\x00\x00\x00\x00\x00", "HTTP/1.1 200 Connection established\r\n\r\n"
	return map[string][]exchange{
		"socks5://":           {{"\x05\x01\x00", "\x05\x00"}, connect5},
		"socks5h://me:p%40w@": {{"\x05\x02\x00\x02", "\x05\x02"}, {"\x01\x02me\x03p@w", "\x01\x00"}, connect5},
		"socks4://":           {{"\x04\x01\x0d\x05\x00\x00\x00\x01\x00" + name + "\x00", granted4}},
		"socks4a://me@":       {{"\x04\x01\x0d\x05\x00\x00\x00\x01me\x00" + name + "\x00", granted4}},
		"":                    {{connect + "\r\n", established}},
		"http://me:pw@":       {{connect + "Proxy-Authorization: Basic bWU6cHc=\r\n\r\n", established}},
	}
}

func TestProxiesGetTheNameUnresolved(t *testing.T) {
	for prefix, script := range handshakes("pool.a.test") {
		script[len(script)-1].say += "first line\n" // in the same packet as the proxy's reply
		conn, err := newDialer(t, prefix+scriptedProxy(t, "", script...), "").Plain(t.Context(), "pool.a.test:3333")
		if err != nil {
			t.Fatalf("%s: %v", prefix, err)
		}
		if line, err := bufio.NewReader(conn).ReadString('\n'); line != "first line\n" {
			t.Errorf("%s: read %q, %v", prefix, line, err)
		}
		conn.Close()
	}
}

func TestSOCKS4SendsAnAddressAsItIs(t *testing.T) {
	proxy := scriptedProxy(t, "", exchange{"\x04\x01\x00\x50\x7f\x00\x00\x01\x00", "\x00\x5b\x00\x00\x00\x00\x00\x00"})
	if _, err := newDialer(t, "socks4://"+proxy, "").Plain(t.Context(), "127.0.0.1:80"); err == nil || !strings.Contains(err.Error(), "refused with code 91") {
		t.Error(err)
	}
}

func get(d *Dialer, url string) (string, error) {
	response, err := (&http.Client{Transport: d.Transport(), Timeout: time.Minute}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestTLSAndHTTPSGoThroughEveryProxy(t *testing.T) {
	server, certFile := secureServer(t)
	for prefix, script := range handshakes("example.com") {
		conn, err := newDialer(t, prefix+scriptedProxy(t, server, script...), certFile).TLS(t.Context(), "example.com:3333")
		if err != nil {
			t.Fatalf("%s: %v", prefix, err)
		}
		conn.Close()
		if body, err := get(newDialer(t, prefix+scriptedProxy(t, server, script...), certFile), "https://example.com:3333"); body != "hello" {
			t.Errorf("%s: got %q, %v", prefix, body, err)
		}
	}
}

func TestPlainHTTPNeedsNoConnect(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Method, " ", r.RequestURI) }))
	defer proxy.Close()
	if body, err := get(newDialer(t, proxy.URL, ""), "http://node.test:9376/"); body != "GET http://node.test:9376/" {
		t.Errorf("got %q, %v", body, err)
	}
}

func TestCertificatesAreVerified(t *testing.T) {
	server, certFile := secureServer(t)
	otherName := "socks5://" + scriptedProxy(t, server, handshakes("pool.a.test")["socks5://"]...)
	plain := scriptedProxy(t, "", exchange{"\x16", `{"id":null,"error":"what?"}` + "\n"})
	for want, c := range map[string]struct{ proxy, certFile, address string }{
		"name its PEM file with --cert": {address: server},
		"not pool.a.test":               {otherName, certFile, "pool.a.test:3333"},
		"seems not to use TLS":          {certFile: certFile, address: plain},
	} {
		if _, err := newDialer(t, c.proxy, c.certFile).TLS(t.Context(), c.address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAProxyThatRefusesOrStalls(t *testing.T) {
	for reply, want := range map[string]string{
		"HTTP/1.1 407 s3cret\r\n\r\n":                              "407 Proxy Authentication Required",
		"HTTP/1.1 200 OK\r\nX: " + strings.Repeat("x", 2*maxReply): "no HTTP reply",
	} {
		_, err := newDialer(t, "me:s3cret@"+scriptedProxy(t, "", exchange{"CONNECT", reply}), "").Plain(t.Context(), "pool.test:1")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
	for _, scheme := range []string{"http://", "socks4://", "socks5://"} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := newDialer(t, scheme+scriptedProxy(t, ""), "").Plain(ctx, "pool.test:1")
		if !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%s: %v", scheme, err)
		}
		cancel()
	}
}

func TestBadSettingsAreExplainedButNotQuoted(t *testing.T) {
	for c, want := range map[[2]string]string{
		{"socks5://me:s3cret@proxy"}:      "HOST:PORT",
		{"socks5://me:s3cret%zz@proxy:1"}: "percent-encoded",
		{"socks5://me:1/s3cret@proxy:1"}:  "percent-encoded",
		{"https://me:s3cret@proxy:1"}:     "scheme must be",
		{"", "missing.pem"}:               "cannot read the certificate file",
		{"", "dial.go"}:                   "holds no PEM certificate",
	} {
		if _, err := New(c[0], c[1]); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", c, err, want)
		}
	}
}

func TestAProxyThatEchoesItsLogin(t *testing.T) {
	const basic = "bWU6czNjcmV0"
	for _, reply := range []string{"s3cret\r\n\r\n", "HTTP/1.1 200 OK\r\n" + basic + "\r\n\r\n", "HTTP/1.1 407 s3cret\r\nContent-Length: 6\r\n\r\ns3cret"} {
		for url, request := range map[string]string{"http://node.test:1": "GET", "https://node.test:1": "CONNECT"} {
			_, err := get(newDialer(t, "me:s3cret@"+scriptedProxy(t, "", exchange{request, reply}), ""), url)
			if err == nil || strings.Contains(err.Error(), "s3cret") || strings.Contains(err.Error(), basic) {
				t.Errorf("%s, %q: %v", url, reply, err)
			}
		}
	}
}
