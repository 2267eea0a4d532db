package dial

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAURLWithoutItsSchemeIsNotQuoted(t *testing.T) {
	for _, location := range []string{"me:s3cret@pool.example/pad.bin", "https:/me:s3cret@pool.example", "pool.example/pad.bin?key=s3cret"} {
		if _, err := Open(t.Context(), location, "", ""); err == nil || strings.Contains(err.Error(), "s3cret") || !strings.Contains(err.Error(), "https://") {
			t.Errorf("%s: %v", location, err)
		}
	}
}

func TestARedirectTellsTheNextServerNothingOfTheURL(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "heard ", r.Header) }))
	defer mirror.Close()
	first := httptest.NewServer(http.RedirectHandler(mirror.URL, http.StatusFound))
	defer first.Close()
	content, err := Open(t.Context(), first.URL+"/?key=s3cret", "", "")
	if err != nil {
		t.Fatal(err)
	}
	defer content.Close()
	if heard, _ := io.ReadAll(content); !strings.HasPrefix(string(heard), "heard") || strings.Contains(string(heard), "s3cret") {
		t.Errorf("the mirror says %q", heard)
	}
}

func TestAServerThatEchoesTheURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "http://bad host"+r.RequestURI)
		w.WriteHeader(http.StatusFound)
	}))
	defer server.Close()
	for _, path := range []string{"/s3cret/pad.bin", "/pad.bin?key=s3cret"} {
		if _, err := Open(t.Context(), server.URL+path, "", ""); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
