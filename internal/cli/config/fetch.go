package config

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"adit/internal/pool"
	"adit/internal/pool/dial"
)

const (
	maxFileBytes = 1 << 20
	fetchTimeout = 30 * time.Second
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
	if dial.IsURL(location) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
	}
	content, err := dial.Open(ctx, location, via.Proxy, via.CertFile)
	if err != nil {
		return "", nil, err
	}
	defer content.Close()
	data, err = io.ReadAll(io.LimitReader(content, maxFileBytes+1))
	if len(data) > maxFileBytes {
		err = fmt.Errorf("%s is over %d MiB", content.Name, maxFileBytes>>20)
	}
	return content.Name, data, err
}
