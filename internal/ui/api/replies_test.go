package api

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
)

// testRig records what it is told to do.
type testRig struct {
	*statustest.Rig
	orders chan string
}

func newTestRig() testRig { return testRig{statustest.New(), make(chan string, 100)} }

func (r testRig) order(text string) error {
	if strings.Contains(text, "9") {
		return errors.New("there is no such pool")
	}
	r.orders <- text
	return nil
}

func (r testRig) Processor() status.Sensors {
	return status.Sensors{Celsius: new(48), CoreMHz: new(3600)}
}
func (r testRig) Switch(n int) error      { return r.order(fmt.Sprint("switch ", n)) }
func (r testRig) SwitchNext() error       { return r.order("next") }
func (r testRig) SetURL(url string) error { return r.order("url " + url) }
func (r testRig) Pause(id string) error   { return r.order("pause " + id) }
func (r testRig) Resume(id string) error  { return r.order("resume " + id) }
func (r testRig) Quit()                   { _ = r.order("quit") }

var everything = rights{reads: true, writes: true}

func answer(rig Rig, request string) string {
	return string((&Server{Rig: rig}).answer([]byte(request), netip.Addr{}, everything))
}

func TestRepliesHaveCcminersFieldsInOrder(t *testing.T) {
	for request, want := range map[string]string{
		"summary": "NAME=adit;VER=0.1.0;API=1.9;ALGO=x11;GPUS=3;KHS=62600.00;SOLV=1;ACC=9;REJ=3;ACCMN=4.474;DIFF=56.789000;" +
			"NETKHS=7000000;POOLS=2;WAIT=5;UPTIME=120;TS=1800000000|",
		"threads": "GPU=1;BUS=43;CARD=NVIDIA GeForce RTX 3090;TEMP=64.0;POWER=200000;FAN=55;RPM=1800;FREQ=1695;MEMFREQ=9751;GPUF=1800;MEMF=9501;" +
			"KHS=50000.00;KHW=250.00000;PLIM=300000;ACC=15;REJ=4;HWF=2;I=20.0;THR=1048576|" +
			"GPU=0;BUS=1;CARD=GeForce GTX 1080;TEMP=0.1;POWER=0;FAN=0;RPM=0;FREQ=1733;MEMFREQ=5005;GPUF=0;MEMF=0;" +
			"KHS=11000.00;KHW=0.00000;PLIM=0;ACC=0;REJ=0;HWF=0;I=15.0;THR=32512|" +
			"GPU=2;BUS=-1;CARD=AMD EPYC;TEMP=0.1;POWER=0;FAN=0;RPM=0;FREQ=0;MEMFREQ=0;GPUF=0;MEMF=0;" +
			"KHS=1600.00;KHW=0.00000;PLIM=0;ACC=0;REJ=0;HWF=0;I=12.0;THR=4096|",
		"pool": "POOL=backup;ALGO=x11;URL=stratum+tcp://backup.example:3333;USER=wallet.rig1;SOLV=1;ACC=9;REJ=3;STALE=3;H=1234;JOB=4f;" +
			"DIFF=0.250000;BEST=60.500000;N2SZ=4;N2=0x01000000;PING=42;DISCO=1;WAIT=5;UPTIME=100;LAST=7|",
		"pool|0": "POOL=main.example:3333;ALGO=skein;URL=stratum+tcp://main.example:3333;USER=wallet;SOLV=0;ACC=0;REJ=0;STALE=0;H=0;JOB=;" +
			"DIFF=0.000000;BEST=0.000000;N2SZ=0;N2=0x;PING=0;DISCO=0;WAIT=0;UPTIME=0;LAST=0|",
		"pool|2":  "fail|",
		"pool|-1": "fail|",
		"help":    "summary\nthreads\npool\nhisto\nhwinfo\nmeminfo\nscanlog\nseturl\nswitchpool\npause\nresume\nreload\nquit\n|",
	} {
		if got := answer(newTestRig(), request); got != want+"\x00" {
			t.Errorf("%s:\n got %q\nwant %q", request, got, want)
		}
	}

	hardware := regexp.MustCompile(`^GPU=1;BUS=43;CARD=NVIDIA GeForce RTX 3090;SM=860;MEM=24576;TEMP=64\.0;FAN=55;RPM=1800;FREQ=1695;MEMFREQ=9751;` +
		`GPUF=1800;MEMF=9501;PST=P2;POWER=200000;PLIM=300000;VID=10de;PID=2204;NVML=3;NVAPI=-1;SN=1320;BIOS=94\.02\|` +
		`GPU=0;[^|]*;NVML=-1;[^|]*\|OS=\w+;NVDRIVER=580\.95\.05;CPUS=\d+;CPUTEMP=48;CPUFREQ=3600\|\x00$`)
	if got := answer(newTestRig(), "hwinfo"); !hardware.MatchString(got) {
		t.Errorf("hwinfo: %q", got)
	}
	const last = "GPU=0;H=1234;KHS=11000.00;DIFF=0.250000;COUNT=11000000;FOUND=0;ID=1800000000;TS=1800000000|\x00"
	if got := answer(newTestRig(), "histo|1"); strings.Count(got, "|") != 50 || !strings.HasSuffix(got, last) {
		t.Errorf("histo: %q", got)
	}
}

func TestASmallRateIsNotZero(t *testing.T) {
	for rate, want := range map[float64]string{0: "0.00", 0.25: "0.000250", 3.2: "0.00320", 77: "0.0770", 1000: "1.00"} {
		rig := newTestRig()
		rig.Now.Rate, rig.Now.Devices[0].Rate = rate, rate
		for _, command := range []string{"summary", "threads", "histo|0"} {
			if got := answer(rig, command); !strings.Contains(got, ";KHS="+want+";") {
				t.Errorf("%s at %g a second: %.200q", command, rate, got)
			}
		}
	}
}

func TestEverySpellingOfACommandGetsTheSameReply(t *testing.T) {
	want := answer(newTestRig(), "pool|0")
	for _, request := range []string{"pool|0|", "pool|0\n", "pool|0|\r\n", "pool|0\x00", "GET /pool/0 HTTP/1.1\r\nHost: x\r\n\r\n", "GET /pool/0/ HTTP/1.0\n"} {
		if got := answer(newTestRig(), request); got != want {
			t.Errorf("%q: %q", request, got)
		}
	}
	for _, request := range []string{"", "SUMMARY", "sum", "GET / HTTP/1.1\r\n\r\n", `{"command":"summary"}`, "summary|" + strings.Repeat("x", maxRequest)} {
		if got := answer(newTestRig(), request); got != "" {
			t.Errorf("%.20q: %q, want no reply", request, got)
		}
	}
}

// HiveOS greps the fields, and zeroes the rate of a device at TEMP=0.0.
func TestHiveOSFindsOneValueForEachDevice(t *testing.T) {
	rig := newTestRig()
	rig.Now.Devices[0].Name = "a;KHS=9|TEMP=0.0\n\x00"
	rig.Now.Devices[1].State = status.DeviceDropped
	fields := strings.FieldsFunc(answer(rig, "threads\n"), func(r rune) bool { return strings.ContainsRune(";|\n", r) })
	for key, want := range map[string]string{"KHS=": "50000.00 11000.00 1600.00", "TEMP=": "64.0 0.0 0.1", "FAN=": "55 0 0", "BUS=": "43 1 -1"} {
		var values []string
		for _, f := range fields {
			if _, value, found := strings.Cut(f, key); found {
				values = append(values, value)
			}
		}
		if got := strings.Join(values, " "); got != want {
			t.Errorf("%s %s, want %s", key, got, want)
		}
	}
}

func TestAWebSocketGetsOneTextFrame(t *testing.T) {
	// The key and its answer are those of RFC 6455, section 1.3.
	request := func(command, origin string) []byte {
		return []byte("GET /" + command + " HTTP/1.1\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Protocol: text\r\n" + origin + "\r\n")
	}
	const head = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
		"Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\nSec-WebSocket-Protocol: text\r\n\r\n"
	s := &Server{Rig: newTestRig(), Origin: "https://mine.example"}
	summary := strings.TrimSuffix(answer(s.Rig, "summary"), "\x00")
	for _, c := range []struct{ command, origin, want string }{
		{"pool/7", "", head + "\x81\x05fail|\x88\x00"},
		{"summary", "Origin: https://mine.example\r\n", head + "\x81\x7e\x00" + string([]byte{byte(len(summary))}) + summary + "\x88\x00"},
		{"summary", "Origin: https://other.example\r\n", ""},
		{"summary", "Cookie: cut off", ""},
	} {
		if got := string(s.answer(request(c.command, c.origin), netip.Addr{}, everything)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzRequest(f *testing.F) {
	for _, seed := range []string{"summary", "pool|1|\r\n", "histo|2", "seturl|u:p@h:1", "quit| / HTTP/1.1\r\n", "GET /quit HTTP/1.1\r\nSec-WebSocket-Key: a\r\n\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, request string) {
		rig := newTestRig()
		reply := (&Server{Rig: rig}).answer([]byte(request), netip.Addr{}, rights{reads: true})
		if len(rig.orders) > 0 {
			t.Errorf("a reader gave the order %q", <-rig.orders)
		}
		if text := string(reply); text != "" && !strings.HasPrefix(text, "HTTP/1.1 101") && strings.IndexByte(text, 0) != len(text)-1 {
			t.Errorf("the reply %q does not end in its only NUL", text)
		}
		if line, _, _ := strings.Cut(request, "\n"); strings.Contains(line, " HTTP/") {
			if answer(rig, request); len(rig.orders) > 0 {
				t.Errorf("HTTP gave the order %q", <-rig.orders)
			}
		}
	})
}

func FuzzAccess(f *testing.F) {
	f.Add("W:10.0.0.1,p:10.0.0.0/8,0/0,::1", "P:switchpool:*")
	f.Fuzz(func(t *testing.T, allow, groups string) {
		access, err := ParseAccess(allow, groups, false)
		if err == nil && groups == "" && !strings.Contains(strings.ToUpper(allow), "W:") && access.describe() != "read-only" {
			t.Errorf("%q grants writes", allow)
		}
	})
}

func TestEachFigureOfAMixedRigNamesItsAlgorithm(t *testing.T) {
	rig := testRig{Rig: statustest.NewMixed()}
	for request, want := range map[string]string{
		"summary": `^NAME=[^|]*ALGO=x11;GPUS=2;KHS=61000.00;[^|]*POOLS=2;[^|]*\|NAME=[^|]*ALGO=equihash;GPUS=1;KHS=0.0125;SOLV=0;ACC=2;[^|]*DIFF=30.0[^|]*\|\x00$`,
		"threads": `^([^|]*;ALGO=x11\|){2}GPU=2;[^|]*KHS=0.0125;[^|]*;ALGO=equihash\|\x00$`,
		"histo|2": `^(GPU=2;H=77;KHS=0.0125;[^|]*;ALGO=equihash\|)+\x00$`,
	} {
		if got := answer(rig, request); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: %q", request, got)
		}
	}
}

func TestSteering(t *testing.T) {
	for request, want := range map[string]string{
		"pause": "ok|pause ", "pause|1": "ok|pause 1", "resume|CPU": "ok|resume cpu", "pause|2": "ok|pause cpu", "pause|3": "fail|",
		"reload": "fail|REASON=rig.conf:3:1: a_b is no JSON|", "GET /pause HTTP/1.1": "fail|",
	} {
		rig := newTestRig()
		got := strings.TrimSuffix(answer(rig, request), "\x00")
		if len(rig.orders) > 0 {
			got += <-rig.orders
		}
		if got != want {
			t.Errorf("%s: %q", request, got)
		}
	}
}
