// Package web is the rig's HTTP port: a status page, JSON, a health check and Prometheus metrics. It only reads.
package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/ui/listen"
)

//go:embed page
var page embed.FS

const (
	maxClients     = 256
	requestTimeout = 10 * time.Second // for a request, and for its reply
)

// A Server serves one rig's status.
type Server struct {
	Address netip.AddrPort
	Token   string // if set, all but the health check and the empty page need it as a Bearer token
	Origin  string // the web origin whose pages may read, "*" for any; empty is none
	Rig     status.Source
	Log     report.Log
}

// Run serves until ctx ends. If it gets no port it says so in the log, and mining goes on.
func (s *Server) Run(ctx context.Context) {
	listener := listen.Open(ctx, "status page", s.Address, 0, s.Log)
	if listener == nil {
		return
	}
	s.Log.Infof("Status page on http://%s/", listener.Addr())
	errorLog := report.Handler(slog.LevelDebug, func(l report.Line) error { s.Log.Debugf("%s", l.Text); return nil })
	server := http.Server{
		Handler: s.Handler(), ErrorLog: slog.NewLogLogger(errorLog, slog.LevelDebug),
		ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(netutil.LimitListener(listener, maxClients)); !errors.Is(err, http.ErrServerClosed) {
		s.Log.Errorf("The status page has stopped: %v", err)
	}
}

// Handler answers GET and HEAD, and nothing else.
func (s *Server) Handler() http.Handler {
	files, _ := fs.Sub(page, "page") // the name is valid
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("GET /status", s.requireToken(serveJSON(s.Rig.Snapshot)))
	mux.Handle("GET /history", s.requireToken(serveJSON(s.history)))
	mux.Handle("GET /metrics", s.requireToken(metricsHandler(s.Rig)))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if s.Origin != "" {
			header.Set("Access-Control-Allow-Origin", s.Origin)
			header.Set("Access-Control-Allow-Headers", "Authorization")
		}
		switch {
		case s.Address.Addr().IsLoopback() && s.Token == "" && !isLocalName(r.Host):
			http.Error(w, "ask for this page as localhost or by IP address, or set --api-token", http.StatusForbidden)
		case s.Origin != "" && r.Method == http.MethodOptions:
			w.WriteHeader(http.StatusNoContent)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

func (s *Server) history() []status.Sample {
	return append([]status.Sample{}, s.Rig.Snapshot().Fitting(s.Rig.History())...)
}

// isLocalName guards against DNS rebinding: it is false for a name that a web site could resolve to loopback.
func isLocalName(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || host == "" || strings.EqualFold(host, "localhost")
}

func (s *Server) requireToken(next http.Handler) http.Handler {
	want := sha256.Sum256([]byte("Bearer " + s.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := sha256.Sum256([]byte(r.Header.Get("Authorization")))
		if s.Token != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 0 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "this needs the Bearer token of --api-token", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func serveJSON[T any](get func() T) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(get()) // it fails only if the client has gone
	})
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if condition := s.Rig.Snapshot().Condition; !condition.Healthy() {
		http.Error(w, condition.String(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
