package api

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"strings"
)

// maxRequest bytes leave room for a browser's headers.
const maxRequest = 4096

// A request is "command", "command|argument" or "command|argument|", or the same as "GET /command/argument".
type request struct {
	command, argument string

	fromHTTP     bool
	origin       string // of the web page that sent it
	webSocketKey string
	textProtocol bool // the WebSocket client asked for the subprotocol "text"
}

func parseRequest(input []byte) (r request, ok bool) {
	if len(input) >= maxRequest {
		return request{}, false // the part that was cut off may be what shows it to be HTTP
	}
	line, rest, _ := strings.Cut(string(input), "\n")
	line = strings.TrimRight(line, "\r\x00")

	path, isGet := strings.CutPrefix(line, "GET /")
	if !isGet {
		r.command, r.argument, _ = strings.Cut(line, "|")
		r.argument = strings.TrimSuffix(r.argument, "|")
		// A web page can send "quit|" as its HTTP method, but a path and " HTTP/" then follow.
		r.fromHTTP = strings.Contains(line, " /") || strings.Contains(line, " HTTP/")
		return r, true
	}

	r.fromHTTP = true
	path, _, _ = strings.Cut(path, " ")
	r.command, r.argument, _ = strings.Cut(strings.ReplaceAll(path, "|", "/"), "/")
	r.argument = strings.TrimSuffix(r.argument, "/")
	for header := range strings.Lines(rest) {
		name, value, _ := strings.Cut(header, ":")
		value = strings.TrimSpace(value)
		switch strings.ToLower(name) {
		case "origin":
			r.origin = value
		case "sec-websocket-key":
			r.webSocketKey = value
		case "sec-websocket-protocol":
			r.textProtocol = strings.Contains(value, "text")
		}
	}
	// A WebSocket request must be complete, or its Origin header may have been cut off.
	return r, r.webSocketKey == "" || strings.HasSuffix(rest, "\r\n\r\n")
}

// frame ends a reply with a NUL, with no HTTP headers even for a GET; or sends it as a WebSocket's only message.
func (r request) frame(reply string) []byte {
	if r.webSocketKey == "" {
		return append([]byte(reply), 0)
	}

	// RFC 6455, sections 4.2.2 and 5.2.
	const guid, finalText, finalClose = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11", 0x81, 0x88
	accept := sha1.Sum([]byte(r.webSocketKey + guid))
	head := "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
		"Sec-WebSocket-Accept: " + base64.StdEncoding.EncodeToString(accept[:]) + "\r\n"
	if r.textProtocol {
		head += "Sec-WebSocket-Protocol: text\r\n"
	}
	out := append([]byte(head+"\r\n"), finalText)
	switch n := len(reply); {
	case n < 126:
		out = append(out, byte(n))
	case n < 1<<16:
		out = binary.BigEndian.AppendUint16(append(out, 126), uint16(n))
	default:
		out = binary.BigEndian.AppendUint64(append(out, 127), uint64(n))
	}
	return append(append(out, reply...), finalClose, 0)
}
