package dial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"adit/internal/pool/secret"
)

// stallLimit is the longest that a server may send nothing.
const stallLimit = 30 * time.Second

var errStalled = fmt.Errorf("nothing came for %g s", stallLimit.Seconds())

// holdsSecret matches a URL with a login or a query that has lost its scheme, and so is taken for a file.
var holdsSecret = regexp.MustCompile(`:.*@|\?.*=`)

// Content is an open file, or what a URL serves.
type Content struct {
	io.ReadCloser
	Name string // it holds no secret: of a URL it is the host alone
	Size int64  // -1 if it is unknown
}

// IsURL tells a location for Open from a file's name.
func IsURL(location string) bool { return strings.Contains(location, "://") }

// Open opens a file, or an http:// or https:// URL. That goes the way of the pools' traffic, so that a rig behind Tor
// stays behind it. Reading ends with ctx.
func Open(ctx context.Context, location, proxyURL, certFile string) (Content, error) {
	if !IsURL(location) {
		return openFile(ctx, location)
	}
	d, err := New(proxyURL, certFile)
	if err != nil {
		return Content{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	body := &download{cancel: cancel, stall: time.AfterFunc(stallLimit, func() { cancel(errStalled) })}
	host, response, err := d.get(ctx, location)
	if err != nil {
		body.stop()
		return Content{}, err
	}
	body.ReadCloser = response.Body
	return Content{body, host, response.ContentLength}, nil
}

func openFile(ctx context.Context, path string) (Content, error) {
	file, err := os.Open(path)
	if err != nil {
		if holdsSecret.MatchString(path) { // the error would quote it
			err = errors.New("it is no file that can be opened, and a URL begins with http:// or https://")
		}
		return Content{}, err
	}
	context.AfterFunc(ctx, func() { file.Close() })
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return Content{file, path, info.Size()}, nil
	}
	return Content{file, path, -1}, nil
}

func (d *Dialer) get(ctx context.Context, location string) (host string, _ *http.Response, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return "", nil, errors.New("its URL must be a well-formed http:// or https:// one")
	}
	host = request.URL.Host // the rest may hold a token
	client := http.Client{Transport: d.Transport(), CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if len(before) > 5 || request.URL.Scheme == "https" && next.URL.Scheme != "https" {
			return errors.New("it redirects too often, or away from https")
		}
		next.Header.Del("Referer") // it would take a token in the path to another host
		return nil
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return "", nil, fmt.Errorf("%s: %w", host, secret.OfURL(request.URL).Hide(failure.Err))
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return "", nil, fmt.Errorf("%s answers %d %s", host, response.StatusCode, cmp.Or(http.StatusText(response.StatusCode), "(unknown)"))
	}
	return host, response, nil
}

// A download may take any time, as long as it does not stall.
type download struct {
	io.ReadCloser
	stall  *time.Timer
	cancel context.CancelCauseFunc
}

func (d *download) Read(p []byte) (int, error) {
	d.stall.Reset(stallLimit)
	return d.ReadCloser.Read(p)
}

func (d *download) Close() error {
	defer d.stop()
	return d.ReadCloser.Close()
}

func (d *download) stop() {
	d.stall.Stop()
	d.cancel(nil)
}
