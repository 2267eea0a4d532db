package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"adit/internal/dial"
	"adit/internal/pool"
)

const (
	maxFileBytes  = 1 << 20
	fetchPatience = 30 * time.Second
)

// DefaultFile is ccminer's config file, if there is one.
func DefaultFile() string {
	var folders []string
	if appData := os.Getenv("APPDATA"); runtime.GOOS == "windows" && appData != "" {
		folders = append(folders, filepath.Join(appData, "ccminer"))
	}
	if program, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Dir(program))
	}
	for _, folder := range folders {
		path := filepath.Join(folder, "ccminer.conf")
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// load returns a file or what a URL serves, and a name for it that holds no secret.
func load(ctx context.Context, location string, via pool.Options) (name string, data []byte, err error) {
	var body io.ReadCloser
	if strings.Contains(location, "://") {
		name, body, err = fetch(ctx, location, via)
	} else {
		name = location
		body, err = os.Open(location)
	}
	if err != nil {
		return "", nil, err
	}
	defer body.Close()
	if data, err = io.ReadAll(io.LimitReader(body, maxFileBytes+1)); len(data) > maxFileBytes {
		err = fmt.Errorf("%s is over %d MiB", name, maxFileBytes>>20)
	}
	return name, data, err
}

// fetch goes the way that the pools' traffic does, so that a rig behind Tor stays behind it.
func fetch(ctx context.Context, location string, via pool.Options) (host string, body io.ReadCloser, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return "", nil, errors.New("its URL must be a well-formed http:// or https:// one")
	}
	host = request.URL.Host // the rest may hold a token
	dialer, err := dial.New(via.Proxy, via.CertFile)
	if err != nil {
		return "", nil, err
	}
	client := http.Client{Transport: dialer.Transport(), Timeout: fetchPatience, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if len(before) > 5 || request.URL.Scheme == "https" && next.URL.Scheme != "https" {
			return errors.New("it redirects too often, or away from https")
		}
		return nil
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return "", nil, fmt.Errorf("%s: %w", host, dial.Explain(failure.Err))
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return "", nil, fmt.Errorf("%s answers %d %s", host, response.StatusCode, cmp.Or(http.StatusText(response.StatusCode), "(unknown)"))
	}
	return host, response.Body, nil
}
