// Package api is ccminer's TCP API, version 1.9: one command on each connection, and a reply of KEY=value records.
package api

import (
	"context"
	"io"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sync/errgroup"

	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/ui/listen"
)

const (
	maxClients = 256

	// clientTimeout is the time that a client has for its whole exchange.
	clientTimeout = 5 * time.Second
)

// A Rig is what the API shows and steers.
type Rig interface {
	status.Source
	status.Controls
	Processor() status.Sensors
	SwitchNext() error
	SetURL(url string) error
	Quit()
}

// A Server answers the API's commands.
type Server struct {
	Address    netip.AddrPort
	SparePorts int // so many above the address's are tried if that is taken
	Access     Access
	Origin     string // the web origin whose pages may read through a WebSocket, "*" for any; empty is none
	Rig        Rig
	Log        report.Log
}

// Run serves until ctx ends. If it gets no port it says so in the log, and mining goes on.
func (s *Server) Run(ctx context.Context) {
	listener := listen.Open(ctx, "API", s.Address, s.SparePorts, s.Log)
	if listener == nil {
		return
	}
	s.Log.Infof("API on %s, %s", listener.Addr(), s.Access.describe())
	if !s.Address.Addr().IsLoopback() && s.Access.letsAnyoneWrite() {
		s.Log.Warnf("Anyone who can reach the API can send the hash rate to another wallet; limit that with --api-allow")
	}
	s.serve(ctx, listener)
}

func (s *Server) serve(ctx context.Context, listener *net.TCPListener) {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var clients errgroup.Group
	clients.SetLimit(maxClients)
	for ctx.Err() == nil {
		conn, err := listener.AcceptTCP()
		if err != nil {
			select { // out of descriptors, most likely, which may pass
			case <-time.After(100 * time.Millisecond):
			case <-ctx.Done():
			}
			continue
		}
		client := conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr()
		rights, admitted := s.Access.rightsOf(client)
		if !admitted {
			s.Log.Debugf("API: %s is not admitted", client)
		}
		if !admitted || !clients.TryGo(func() error { s.handle(ctx, conn, client, rights); return nil }) {
			conn.Close()
		}
	}
	_ = clients.Wait() // none of them fails
}

func (s *Server) handle(ctx context.Context, conn *net.TCPConn, client netip.Addr, rights rights) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(clientTimeout))
	defer context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(report.WriteTimeout)) // so that the reply to quit goes out
	})()

	// Clients need not end the command with a newline, so the first read is all of it.
	buffer := make([]byte, maxRequest)
	n, err := conn.Read(buffer)
	if err != nil {
		return
	}
	reply := s.answer(buffer[:n], client, rights)
	patience := clientTimeout // anew, since a reload may have taken longer
	if ctx.Err() != nil {
		patience = report.WriteTimeout
	}
	_ = conn.SetWriteDeadline(time.Now().Add(patience))
	// One write, since some clients read only once.
	if _, err := conn.Write(reply); err != nil {
		return
	}
	// Closing with unread input would send a TCP reset, which can discard the reply.
	_ = conn.CloseWrite()
	_, _ = io.CopyN(io.Discard, conn, 64*maxRequest)
}

// answer returns the bytes to send, which are none for a request that is not understood.
func (s *Server) answer(input []byte, client netip.Addr, rights rights) []byte {
	r, ok := parseRequest(input)
	c, known := findCommand(r.command)
	if !ok || !known || r.origin != "" && s.Origin != "*" && r.origin != s.Origin {
		return nil
	}
	switch {
	case c.writes && r.fromHTTP:
		s.Log.Warnf("API: refused %s from %s: HTTP requests can only read", c.name, client)
	case c.writes && !rights.has(c):
		s.Log.Warnf("API: refused %s from %s: it needs --api-remote or a W: entry in --api-allow", c.name, client)
	case !rights.has(c):
		s.Log.Debugf("API: refused %s from %s: its group lacks it", c.name, client)
	default:
		reply, err := c.run(call{s.Rig, r.argument, rights})
		if err != nil {
			s.Log.Warnf("API: %s from %s failed: %v", c.name, client, err)
			break
		}
		if c.writes {
			s.Log.Infof("API: %s from %s", c.name, client)
		}
		return r.frame(reply)
	}
	return r.frame("fail|")
}
