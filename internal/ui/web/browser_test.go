package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
	"adit/internal/testenv"
)

// A liveRig is one that a test changes while the page reads it.
type liveRig struct {
	mu     sync.Mutex
	rig    *statustest.Rig
	edit   func([]status.Sample) []status.Sample // of the history, if set
	silent bool
}

func (r *liveRig) change(f func(*status.Snapshot)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f(&r.rig.Now)
}

func (r *liveRig) Snapshot() (s status.Snapshot) {
	r.change(func(*status.Snapshot) { s = r.rig.Snapshot() })
	s.Devices, s.Pools = slices.Clone(s.Devices), slices.Clone(s.Pools)
	return s
}

func (r *liveRig) History() []status.Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.edit != nil {
		return r.edit(r.rig.History())
	}
	return r.rig.History()
}

// serve returns the page's address.
func (r *liveRig) serve(t *testing.T, token string) string {
	handler := (&Server{Address: loopback, Rig: r, Token: token}).Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var silent bool
		r.change(func(*status.Snapshot) { silent = r.silent })
		if silent {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it does not start as root otherwise
		chromedp.WSURLReadTimeout(time.Minute))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, quit := chromedp.NewContext(ctx)
	t.Cleanup(quit)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

type tab struct {
	*testing.T
	browser context.Context
}

func run[T any](t tab, action chromedp.Action[T]) T {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.browser, time.Minute)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (t tab) open(url string, width int64) {
	t.Helper()
	run(t, chromedp.Steps(chromedp.Navigate("about:blank"), chromedp.EmulateViewport(width, 700), chromedp.Navigate(url)))
	// The page then polls ten times as often.
	t.eval(`{ const wait = setTimeout; window.setTimeout = (f, time) => wait(f, time / 10); } ""`)
}

func (t tab) eval(script string) string {
	t.Helper()
	return run(t, chromedp.Evaluate[string](script))
}

func (t tab) text(selector string) string {
	t.Helper()
	return t.eval(`[...document.querySelectorAll(` + strconv.Quote(selector) + `)].map((e) => e.textContent).join("|")`)
}

func (t tab) await(want string, get func() string) {
	t.Helper()
	for began := time.Now(); get() != want; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 20*time.Second {
			t.Fatalf("got %q, want %q", get(), want)
		}
	}
}

func (t tab) awaitText(selector, want string) {
	t.Helper()
	t.await(want, func() string { return t.text(selector) })
}
