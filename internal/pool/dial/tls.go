package dial

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
)

// ErrNoTLS is in the error of a handshake that the peer did not take for one.
var ErrNoTLS = errors.New("this port seems not to use TLS")

// trust is the user's certificates, which stand in for the system's.
type trust struct {
	certificates []*x509.Certificate
	roots        *x509.CertPool
}

func loadTrust(file string) (*trust, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the certificate file: %w", err)
	}
	t := &trust{roots: x509.NewCertPool()}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			t.certificates = append(t.certificates, certificate)
			t.roots.AddCert(certificate)
		}
	}
	if t.certificates == nil {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return t, nil
}

// verify is crypto/tls's own check with one exception. A certificate that has only a common name is valid for no host,
// so it is taken for any if it is itself one of the user's.
func (t *trust) verify(chain []*x509.Certificate, host string) error {
	leaf := chain[0]
	options := x509.VerifyOptions{DNSName: host, Roots: t.roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if len(leaf.DNSNames)+len(leaf.IPAddresses) == 0 && slices.ContainsFunc(t.certificates, leaf.Equal) {
		options.DNSName = ""
	}
	_, err := leaf.Verify(options)
	return err
}

// TLS is the Func for TLS. The certificate must be valid for the address's host, or be pinned.
func (d *Dialer) TLS(ctx context.Context, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{ServerName: host}
	if d.trust != nil {
		config.InsecureSkipVerify = true // VerifyConnection takes its place
		config.VerifyConnection = func(state tls.ConnectionState) error { return d.trust.verify(state.PeerCertificates, host) }
	}
	conn, err := d.Plain(ctx, address)
	if err != nil {
		return nil, err
	}
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, explain(fmt.Errorf("TLS handshake: %w", err))
	}
	return secure, nil
}

// explain adds the remedy to the error of a handshake.
func explain(err error) error {
	name, misnamed := errors.AsType[x509.HostnameError](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return fmt.Errorf("%w; to trust a private certificate, name its PEM file with --cert", err)
	case misnamed && len(name.Certificate.DNSNames)+len(name.Certificate.IPAddresses) == 0:
		return fmt.Errorf("%w; to trust this very certificate, name its PEM file with --cert", err)
	case errors.As(err, new(tls.RecordHeaderError)), errors.Is(err, io.EOF), network != nil && network.Op == "read":
		return fmt.Errorf("%w; %w", err, ErrNoTLS)
	}
	return err
}
