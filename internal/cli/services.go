package cli

import (
	"context"

	"adit/internal/cli/config"
	"adit/internal/pool/dial"
	"adit/internal/ui/notify"
	"adit/internal/ui/web"
)

type apiSettings struct {
	config.API
	origin string
}

type notifySettings struct{ url, proxy string }

// serve starts the ports and the notifier, or starts again those whose settings have changed.
func (r *session) serve(s *config.Settings) {
	r.api.keep(r.serving, apiSettings{s.API, s.HTTP.Origin}, func(ctx context.Context, o apiSettings) {
		if o.Address.Port() != 0 {
			apiServer(o.API, o.origin, r, r.log).Run(ctx)
		}
	})
	r.web.keep(r.serving, s.HTTP, func(ctx context.Context, o config.HTTP) {
		if o.Address.Port() != 0 {
			(&web.Server{Address: o.Address, Token: o.Token, Origin: o.Origin, Rig: r, Log: r.log}).Run(ctx)
		}
	})
	r.notifier.keep(r.serving, notifySettings{s.NotifyURL, s.Connection.Proxy}, func(ctx context.Context, o notifySettings) {
		if o.url == "" {
			return
		}
		dialer, err := dial.New(o.proxy, "") // --cert is for the pools
		if err != nil {
			r.log.Errorf("--notify-url is not used: %v", err)
			return
		}
		host, _ := config.Hostname() // an event is of use without it
		(&notify.Notifier{URL: o.url, Transport: dialer.Transport(), Host: host, Rig: r, Log: r.log}).Run(ctx, r.mining)
	})
}

// A service is a task that starts again when its settings change.
type service[S comparable] struct {
	settings S
	stop     context.CancelFunc
	done     chan struct{} // nil until it has started
}

// keep does not wait for the old task's end, since that may be answering the very request that changes its settings.
func (s *service[S]) keep(ctx context.Context, settings S, run func(context.Context, S)) {
	if s.done != nil && settings == s.settings {
		return
	}
	old, done := *s, make(chan struct{})
	ctx, stop := context.WithCancel(ctx)
	*s = service[S]{settings, stop, done}
	go func() {
		defer close(done)
		if old.done != nil {
			old.stop()
			old.wait()
		}
		run(ctx, settings)
	}()
}

func (s *service[S]) wait() { <-s.done }
