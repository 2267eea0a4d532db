package testenv

import (
	"net"
	"strconv"
	"testing"
)

// Listen opens a free loopback port for as long as the test runs.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// FreePort is a loopback port that nothing listens on.
func FreePort(t testing.TB) string {
	t.Helper()
	listener := Listen(t)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// FreeAddress is FreePort with its host.
func FreeAddress(t testing.TB) string {
	t.Helper()
	return "127.0.0.1:" + FreePort(t)
}
