package solo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// maxReply is several times the template of a full Bitcoin block.
const maxReply = 64 << 20

// maxDump keeps templates from swamping the protocol dump.
const maxDump = 4096

// Error codes of Bitcoin's RPC.
const (
	codeMiscellaneous = -1
	codeNoPeers       = -9
	codeSyncing       = -10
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
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("no answer within %g s", c.Timeout.Seconds()))
	defer cancel()
	return c.post(ctx, c.URL, result, method, params...)
}

// post sends a request and decodes its result. Its errors name the method, and hold no password.
func (c *Client) post(ctx context.Context, to string, result any, method string, params ...any) (http.Header, error) {
	// btcd ignores a request without the version.
	body, err := json.Marshal(struct {
		Version string `json:"jsonrpc"`
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  []any  `json:"params"`
	}{"1.0", 1, method, append([]any{}, params...)})
	if err != nil {
		return nil, err
	}
	c.dump(">", body)
	response, body, err := c.roundTrip(ctx, to, body)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", method, c.Password.Quote(err.Error()))
	}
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
		return nil, nil, err
	}
	request.SetBasicAuth(c.User, string(c.Password))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", c.Agent)
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1)); len(body) > maxReply {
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
		return errors.New("the node refused the user name or the password")
	case !malformed && reply.Error != nil:
		reply.Error.Message = c.Password.Quote(reply.Error.Message)
		return reply.Error
	case malformed || status != http.StatusOK || reply.Result == nil:
		return fmt.Errorf("HTTP status %d with no JSON-RPC reply: %q", status, c.Password.Quote(string(body)))
	}
	if err := json.Unmarshal(reply.Result, result); err != nil {
		return fmt.Errorf("bad reply: %s", c.Password.Quote(err.Error()))
	}
	return nil
}

func (c *Client) dump(direction string, body []byte) {
	if c.Dump {
		c.Log.Infof("%s %.*s", direction, maxDump, c.Password.Redact(string(bytes.TrimSpace(body))))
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
