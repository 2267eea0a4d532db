package solo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"adit/internal/pool/dial"
	"adit/internal/pool/secret"
	"adit/internal/work"
)

// maxReply is several times the template of a full Bitcoin block.
const maxReply = 64 << 20

// maxDump keeps templates from swamping the protocol dump.
const maxDump = 4096

// maxTimeout keeps a node that has fallen silent from holding the rig for a pool's far longer --timeout.
const maxTimeout = 30 * time.Second

// Error codes of Bitcoin's RPC.
const (
	codeMiscellaneous = -1
	codeNoPeers       = -9
	codeSyncing       = -10
	codeUndecodable   = -22
	codeWarmingUp     = -28
	codeNoSuchMethod  = -32601
)

// An rpcError is a node's own "no".
type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return fmt.Sprintf("%s (code %d)", e.Message, e.Code) }

// refusedOutright reports whether err is a node's answer that time will not change.
func refusedOutright(err error) bool {
	e, ok := errors.AsType[*rpcError](err)
	return ok && e.Code != codeNoPeers && e.Code != codeSyncing && e.Code != codeWarmingUp
}

func hasCode(err error, code int) bool {
	e, ok := errors.AsType[*rpcError](err)
	return ok && e.Code == code
}

// call sends a request to the node's URL, and waits no longer than the timeout.
func (c *Client) call(ctx context.Context, result any, method string, params ...any) error {
	_, err := c.callForHeader(ctx, result, method, params...)
	return err
}

func (c *Client) callForHeader(ctx context.Context, result any, method string, params ...any) (http.Header, error) {
	timeout := min(c.Timeout, maxTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %g s", timeout.Seconds()))
	defer cancel()
	return c.post(ctx, c.URL, result, method, params...)
}

// post sends a request and decodes its result. Its errors name the method, and hold no secret.
func (c *Client) post(ctx context.Context, to string, result any, method string, params ...any) (http.Header, error) {
	// btcd ignores a request without the version, and go-ethereum refuses one with Bitcoin's.
	version := "1.0"
	if usesEthGetWork(c.Algorithm) {
		version = "2.0"
	}
	body, err := json.Marshal(struct {
		Version string `json:"jsonrpc"`
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  []any  `json:"params"`
	}{version, 1, method, append([]any{}, params...)})
	if err != nil {
		return nil, err
	}
	c.dump(">", body)
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, body, err := c.roundTrip(httptrace.WithClientTrace(ctx, trace), to, body)
	if err != nil {
		advice := ""
		if !c.answered.Load() && (connected.Load() || errors.Is(err, dial.ErrNoTLS) || errors.Is(ctx.Err(), context.DeadlineExceeded)) {
			advice = c.otherSchemes()
		}
		return nil, fmt.Errorf("%s: %s%s", method, c.secrets().Quote(err.Error()), advice)
	}
	c.answered.Store(true)
	c.dump("<", body)
	if err := c.decode(response.StatusCode, body, result); err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	return response.Header, nil
}

// roundTrip follows no redirect, which could take the login elsewhere.
func (c *Client) roundTrip(ctx context.Context, to string, body []byte) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return nil, nil, errors.New("the URL is malformed; a % in its path must be written %25") // err quotes it
	}
	request.SetBasicAuth(c.User, string(c.Password))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", c.UserAgent)
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if len(body) > maxReply {
		err = fmt.Errorf("the reply is longer than %d MiB", maxReply>>20)
	}
	return response, body, err
}

// decode reads the body whatever the status, since nodes send their errors with 404 or 500.
func (c *Client) decode(status int, body []byte, result any) error {
	var reply struct {
		Result json.RawMessage `json:"result"`
		Error  *rpcError       `json:"error"`
	}
	malformed := json.Unmarshal(body, &reply) != nil
	switch {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w: the node refused the user name or the password", work.ErrLoginRefused)
	case status == http.StatusForbidden:
		return fmt.Errorf("%w: the node forbids this login or this machine; see its rpcallowip and rpcwhitelist", work.ErrLoginRefused)
	case !malformed && reply.Error != nil:
		reply.Error.Message = c.secrets().Quote(reply.Error.Message)
		return reply.Error
	case malformed || status != http.StatusOK || reply.Result == nil:
		return c.notANode(status, body)
	}
	if err := json.Unmarshal(reply.Result, result); err != nil {
		return fmt.Errorf("bad reply: %s", c.secrets().Quote(err.Error()))
	}
	return nil
}

// notANode explains an HTTP reply that is not JSON-RPC.
func (c *Client) notANode(status int, body []byte) error {
	switch {
	case status/100 == 3:
		return fmt.Errorf("HTTP status %d, a redirect, which is not followed; give the node's own URL, which may begin with https://", status)
	case status == http.StatusBadRequest && bytes.Contains(body, []byte("HTTPS")): // as nginx and Go's server say
		return errors.New("this port uses TLS; begin the URL with https://")
	case isPage(body) && status < http.StatusInternalServerError:
		return fmt.Errorf("HTTP status %d with a web page, so this is no node's RPC port; a pool's URL begins with stratum+tcp://", status)
	case isPage(body):
		return fmt.Errorf("HTTP status %d %s", status, http.StatusText(status))
	}
	return fmt.Errorf("HTTP status %d with no JSON-RPC reply: %q", status, c.secrets().Quote(string(body)))
}

// isPage tells HTML, which is never shown: a proxy's error page can hold the proxy's own login.
func isPage(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }

// otherSchemes is the advice for a port that takes a connection, but has never answered in HTTP.
func (c *Client) otherSchemes() string {
	if strings.HasPrefix(c.URL, "https:") {
		return "; if this is a pool, begin its URL with stratum+ssl:// or stratum+tcp://, and if a node without TLS, with http://"
	}
	return "; if this is a pool, begin its URL with stratum+tcp:// or stratum+ssl://, and if a node with TLS, with https://"
}

// secrets are all that the node could echo.
func (c *Client) secrets() secret.Secrets {
	secrets := secret.OfLogin(c.User, c.Password)
	if u, err := url.Parse(c.URL); err == nil {
		secrets = append(secrets, secret.OfURL(u)...)
	}
	return secrets
}

func (c *Client) dump(direction string, body []byte) {
	if c.ProtocolDump && !isPage(body) {
		c.Log.Infof("%s %s", direction, c.secrets().Excerpt(string(bytes.TrimSpace(body)), maxDump))
	}
}

// sameOrigin resolves a path or a URL that the node has named, unless that leads away from the node.
func (c *Client) sameOrigin(reference string) (string, bool) {
	node, err := url.Parse(c.URL)
	if err != nil {
		return "", false
	}
	resolved, err := node.Parse(reference)
	if err != nil || resolved.Scheme != node.Scheme || resolved.Host != node.Host {
		return "", false
	}
	return resolved.String(), true
}
