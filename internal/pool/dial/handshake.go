package dial

import (
	"bufio"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
)

// maxReply bounds an HTTP proxy's status line and headers.
const maxReply = 16 << 10

// askHTTP sends CONNECT (RFC 9110, 9.3.6).
func (p *proxy) askHTTP(conn net.Conn, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if p.User != nil {
		password, _ := p.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(p.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	reply, err := http.ReadResponse(bufio.NewReader(byteByByte{io.LimitReader(conn, maxReply)}), request)
	if err != nil {
		return fmt.Errorf("no HTTP reply to CONNECT: %w", err)
	}
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("CONNECT was refused: %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	}
	return nil
}

// byteByByte keeps a buffer from reading past the proxy's reply, into what the pool says.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }

// askSOCKS4 sends an IPv4 address as SOCKS4 does, and any other host by name, as SOCKS4a does.
func (p *proxy) askSOCKS4(conn net.Conn, address string) error {
	const version, connect, granted = 4, 1, 90
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return err
	}
	ip, name := []byte{0, 0, 0, 1}, host+"\x00"
	if literal, err := netip.ParseAddr(host); err == nil && literal.Is4() {
		ip, name = literal.AsSlice(), ""
	}
	request := binary.BigEndian.AppendUint16([]byte{version, connect}, uint16(port))
	if _, err := conn.Write(slices.Concat(request, ip, []byte(p.User.Username()+"\x00"+name))); err != nil {
		return err
	}
	var reply [8]byte
	if _, err := io.ReadFull(conn, reply[:]); err != nil {
		return fmt.Errorf("no SOCKS4 reply: %w", err)
	}
	if reply[1] != granted {
		return fmt.Errorf("the SOCKS4 request was refused with code %d", reply[1])
	}
	return nil
}
