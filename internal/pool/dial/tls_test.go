package dial

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// issue makes a certificate with a common name, which is self-signed if there is no issuer.
func issue(t *testing.T, name string, issuer *tls.Certificate, lasts time.Duration, hosts ...string) *tls.Certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: hosts, NotBefore: time.Now().Add(-24 * time.Hour), NotAfter: time.Now().Add(lasts),
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	issuer = cmp.Or(issuer, &tls.Certificate{Leaf: template, PrivateKey: private})
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, public, issuer.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private, Leaf: leaf}
}

func TestACertificateWithOnlyACommonNameIsPinned(t *testing.T) {
	own, authority := issue(t, "pool", nil, time.Hour), issue(t, "authority", nil, time.Hour)
	issued, expired := issue(t, "127.0.0.1", authority, time.Hour), issue(t, "pool", nil, -time.Hour)
	elsewhere := issue(t, "pool", nil, time.Hour, "pool.test")
	borrowed := issue(t, "pool", nil, time.Hour)
	borrowed.Certificate = append(borrowed.Certificate, own.Leaf.Raw)
	for name, c := range map[string]struct {
		served, given *tls.Certificate
		refusal       string
	}{
		"self-signed":               {own, own, ""},
		"issued":                    {issued, issued, ""},
		"only its issuer is given":  {issued, authority, "this very certificate"},
		"issued by the pinned one":  {issue(t, "pool", own, time.Hour), own, "this very certificate"},
		"another of the same name":  {issue(t, "pool", nil, time.Hour), own, "x509"},
		"the pinned one behind it":  {borrowed, own, "x509"},
		"expired":                   {expired, expired, "expired"},
		"it names a different host": {elsewhere, elsewhere, "127.0.0.1"},
	} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
		server.Config.ErrorLog, server.TLS = log.New(io.Discard, "", 0), &tls.Config{Certificates: []tls.Certificate{*c.served}}
		server.StartTLS()
		defer server.Close()
		file := filepath.Join(t.TempDir(), "cert.pem")
		if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.given.Leaf.Raw}), 0o600); err != nil {
			t.Fatal(err)
		}
		d := newDialer(t, "", file)
		conn, poolErr := d.TLS(t.Context(), server.Listener.Addr().String())
		if poolErr == nil {
			conn.Close()
		}
		_, nodeErr := get(d, server.URL)
		for _, err := range []error{poolErr, nodeErr} {
			if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Errorf("%s: got %v, want %q", name, err, c.refusal)
			}
		}
	}
}
