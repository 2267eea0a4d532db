package testenv

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync/atomic"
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

// Free ports are counted out from below the range that the system picks from, or the next listener on port 0 could take
// one before its owner does. Each test process starts somewhere else.
const firstPort, ports = 20_000, 12_000

var (
	portOffset = rand.Int32N(ports)
	portsGiven atomic.Int32
)

// FreePort is a loopback port that nothing listens on.
func FreePort(t testing.TB) string {
	t.Helper()
	for range ports {
		port := strconv.Itoa(int(firstPort + (portOffset+portsGiven.Add(1))%ports))
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			listener.Close()
			return port
		}
	}
	t.Fatal("no loopback port is free")
	return ""
}

// FreeAddress is FreePort with its host.
func FreeAddress(t testing.TB) string {
	t.Helper()
	return "127.0.0.1:" + FreePort(t)
}
