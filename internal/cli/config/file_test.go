package config

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// write returns the path of a new file.
func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rig.conf")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func sample(t testing.TB) string {
	text, err := os.ReadFile("testdata/rig.conf")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAFileSaysWhatACommandLineWouldHoweverItIsSaved(t *testing.T) {
	want := mustLoad(t, pools("-a x11 -d 0,1 -i 20.5 -b 0 --max-diff 7 -q -o A -u wallet.rigé -p c=BTC,d=0.05 --pool-name main --pool-max-diff 0.5 "+
		"-o B --pool-algo skein --pool-time-limit 180 -o C -O other:x --pool-disabled 1"))
	clean := sample(t)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows)
	unattached := "// \"mine\n" + strings.NewReplacer("}", ", /* ] */ }", `"0,1"`, "[0, 1,]", `"api-bind": 0`, `"api-bind": 0.0`, `"quiet": true`, `"quiet": "True"`, `a:1"`, `a:1 "`).Replace(clean)
	for name, text := range map[string]string{"clean": clean, "unattached": unattached, "CRLF": windows, "BOM": "\ufeff" + windows, "UTF-16LE": little, "UTF-16BE": big} {
		if got := mustLoad(t, "-c ignored.conf -c "+write(t, text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestABrokenFileGetsItsLineAndColumn(t *testing.T) {
	for text, want := range map[string]string{
		"{\r\n\t\"user\": \"é\" \"pass\": \"s3cret\"\r\n}": "rig.conf:2:14: invalid character '\"' after object key:value pair",
		"\ufeff{/* a\nb */ quiet}":                         "rig.conf:2:6: invalid character 'q'",
		"{\n  # mine\n}":                                   "rig.conf:2:3: a comment begins with //",
		"{“algo”: “x11”}":                                  "rig.conf:1:2: JSON needs straight double quotes",
		`{"log-file": "C:\Users\me"}`:                      "rig.conf:1:18: JSON needs each backslash doubled",
		"{\x00}\x00":                                       "rig.conf:1:2: the file is not UTF-8",
		"{\"algo\": \"x11\"":                               "rig.conf:1:14: unexpected end",
		"":                                                 "rig.conf:1:1: unexpected end",
		"\n[]":                                             "rig.conf:2:1: the config must begin with {",
		"{\"pass\": \"s3cret\xe9\"}":                       `rig.conf:1:10: "pass": the value is not valid text`,
		"{\n\"retries\": 10000}":                           `rig.conf:2:12: "retries": must be a number from -1 to 9999`,
		`{"pools": {}}`:                                    `rig.conf:1:11: "pools" must begin with [`,
		`{"pools": [{"user": "a"}]}`:                       `rig.conf:1:12: this pool has no "url"`,
		`{"pools": [{"url": "x://u:s3cret@a:1"}]}`:         `rig.conf:1:20: "url": the pool's URL must begin`,
		"{" + strings.Repeat(`"a":1,`, 2000) + `"a":1}`: "more than 1000 entries",
		strings.Repeat(" ", 2<<20):                      "is over 1 MiB",
	} {
		checkRefusal(t, "-c "+write(t, text), want)
	}
}

func TestEveryUnusedKeyIsNamed(t *testing.T) {
	s := mustLoad(t, "-c "+write(t, pools(`{"intensty": 20, "comment": "mine", "_usr": 1, "quite": false, "cert": null, "tls": {"enabled": true},
		"devices": [{}], "quiet": "very", "config": "other.conf", "algo": "x11", "algo": "skein", "Algo": "x13", "bfactor": 9,
		"pools": [{"url": "A", "usr": "me", "max-temp": 3, "keepalive": false, "pass": "a//b,}"}]}`)))
	checkNotes(t, s, `rig.conf:1:14: "intensty" is no option, and is ignored; did you mean "intensity"?`, `"comment" is no option`, `"quite" is no option`,
		`"tls" is ignored in this place`, "rig.conf:2:14: JSON option devices invalid", "JSON option quiet invalid", `"config" is ignored in this place`,
		`"algo" is given twice`, `"Algo" is ignored`, "--bfactor is ignored", `"usr" is no option, and is ignored; did you mean "user"?`,
		`"max-temp" is ignored in this place`, `"keepalive" is no option`)
	if s.Algorithm != "skein" || s.Log.Quiet || s.Devices.Names != nil || logins(s) != "a :a//b,}" {
		t.Errorf("%+v", s)
	}
}

func TestOtherMinersKeysAreHonoured(t *testing.T) {
	const second = `, {"url": "B"}]}`
	for text, line := range map[string]string{
		`{"pools": [{"url": "A", "enabled": false, "disabled": false, "tls-fingerprint": "ab"}` + second: "-o A --pool-disabled 1 -o B",
		`{"pools": [{"url": "A", "state": "disabled"}` + second:                                          "-o A --pool-disabled 1 -o B",
		`{"pools": [{"url": "A", "Pool_Disabled": "yes"}` + second:                                       "-o A --pool-disabled 1 -o B",
		`{"url": "A", "enabled": 0, "pools": [{"url": "B", "enabled": true, "tls": false}]}`:             "-o A --pool-disabled 1 -o B",
		`{"pools": [{"tls": true, "url": "a:1"}` + second:                                                "-o stratum+ssl://a:1 -o B",
		`{"pools": [{"url": "A", "ssl": "on"}, {"url": "http://n:1", "tls": true}]}`:                     "-o stratum+ssl://a:1 -o https://n:1",
		`{"tls": true, "pools": [{"url": "A"}` + second:                                                  "-o stratum+ssl://a:1 -o stratum+ssl://b:1",
		`{"tls": true, "url": "a:1", "pools": [{"url": "B"}]}`:                                           "-o stratum+ssl://a:1 -o stratum+ssl://b:1",
		`{"pools": [{"url": "A", "socks5": 9050}` + second:                                               "-o A -o B -x socks5://127.0.0.1:9050",
		`{"socks-proxy": "p:1", "device": "1", "algorithm": "x11", "temp-cutoff": "90"}`:                 "-x socks4://p:1 -d 1 -a x11 --max-temp 90",
		`{"temperature-limit": 80, "temperature-start": 60, "devices": [0, 2]}`:                          "--max-temp 80 --resume-temp 60 -d 0,2",
		`{"Max_Temp": 70, "URL": "A", "wallet": "w", "password": "s3cret"}`:                              "--max-temp 70 -o A -u w -p s3cret",
		`{"pools": [{"url": "A", "algorithm": "skein", "shares-limit": 3}]}`:                             "-o A --pool-algo skein --pool-shares-limit 3",
		`{"cuda": {"enabled": false}, "cpu": {"enabled": true}, "pause-on-battery": false}`:              "-d cpu",
	} {
		got, want := mustLoad(t, "-c "+write(t, pools(text))), mustLoad(t, pools(line))
		got.Notes, got.allTLS = nil, false
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", text, got, want)
		}
	}
}

func TestKeysThatCannotBeHonouredAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"pools": [{"url": "A", "tls": true, "tls-fingerprint": "ab"}]}`: `"tls-fingerprint": adit pins no fingerprint`,
		`{"pause-on-battery": true}`:                                      "cannot pause on battery",
		`{"pause-on-active": 60}`:                                         "cannot pause for a user",
		`{"cuda": false, "cpu": {"enabled": false}}`:                      "no device",
		`{"enabled": false, "pools": [{"url": "A"}, {"url": "B"}]}`:       "every pool is disabled",
		`{"proxy": "u:s3cret@p:1", "pools": [{"url": "A", "socks5": 1}]}`: "one proxy for all pools",
	} {
		checkRefusal(t, "-c "+write(t, pools(text)), want)
	}
}

func TestCommandLineWithConfigFile(t *testing.T) {
	for name, c := range map[string]struct {
		line, file, logins string
		notes              []string
	}{
		"makes the file's pools the backups": {
			"-o A -u a -p 1", `{"pools": [{"url": "C", "user": "c", "pass": "3"}], "pass": "2", "user": "b", "url": "B"}`, "a a:1, b b:2, c c:3", nil,
		},
		"sends no password to the other's pool": {"-o A -u a -p s3cret", `{"url": "B", "user": "b"}`, "a a:s3cret, b b:", nil},
		"lends a user to a pool without one": {
			"-o A", `{"url": "B", "user": "b", "pass": "s3cret"}`, "a b:, b b:s3cret", []string{"stratum+tcp://a:1 has no user"},
		},
		"lends no node's login": {"-o http://rpc:s3cret@n:1", `{"url": "B"}`, "http://n rpc:s3cret, b :", nil},
		"overrides the login of the file's pool": {
			"-O me:s3cret1", `{"pools": [{"url": "stratum+tcp://a:s3cret2@a:1"}, {"url": "B"}, {"url": "C", "user": "c", "pass": ""}]}`, "a me:s3cret1, b me:s3cret1, c c:",
			[]string{`The command line's user "me" wins over the config file's user "a"`, "The command line's pass **** wins over the config file's pass ****"},
		},
		"takes a login from a file that has no pool": {"-o A -u me", `{"user": "me", "pass": "x"}`, "a me:x", nil},
	} {
		t.Run(name, func(t *testing.T) {
			file := "-c " + write(t, pools(c.file))
			for _, line := range []string{file + " " + pools(c.line), pools(c.line) + " " + file} {
				s := mustLoad(t, line)
				if got := logins(s); got != c.logins {
					t.Errorf("got %s, want %s", got, c.logins)
				}
				checkNotes(t, s, c.notes...)
			}
		})
	}

	t.Run("wins each conflict, and logs it", func(t *testing.T) {
		s := mustLoad(t, "-a skein -m 2 -i 19 --show-diff -q -R 9 -x s3cret1@p:1 -c "+write(t,
			`{"algo": "x11", "diff-factor": 4, "intensity": "99,21", "hide-diff": true, "quiet": true, "retry-pause": 9, "proxy": "s3cret2@p:1", "timeout": 7}`))
		checkNotes(t, s, `algo "skein" wins over the config file's algo "x11"`, `diff-multiplier "2" wins over the config file's diff-factor "4"`,
			`intensity "19" wins`, "show-diff wins over the config file's hide-diff", "proxy **** wins")
		got := fmt.Sprintln(s.Algorithm, s.Connection.DifficultyScale, s.Devices.Intensities, s.Log.HideDifficulty, s.Connection.Proxy, s.Connection.Timeout)
		if got != "skein 2 [19] false s3cret1@p:1 7s\n" {
			t.Error(got)
		}
	})
}

func TestABareStartNeverMinesForAStranger(t *testing.T) {
	if s := mustLoad(t, ""); len(s.Pools) > 0 {
		t.Errorf("a built-in pool: %v", s.Pools)
	}
	own := write(t, pools(`{"url": "A", "user": "me"}`))
	for line, want := range map[string]string{"": "a me:", "-q": "a me:", "-o B": "b :", "--benchmark": "", "dmeo": "", "-V": ""} {
		if s, _, err := Load(t.Context(), strings.Fields(pools(line)), own, nil); err != nil || logins(s) != want {
			t.Errorf("%q: %+v, error %v", line, s, err)
		}
	}
	shipped := write(t, pools(`{"url": "A", "user": "author", "pass": "donate"}`))
	if _, _, err := Load(t.Context(), nil, shipped, nil); err == nil || !strings.Contains(err.Error(), "ccminer's sample") {
		t.Errorf("the sample: %v", err)
	}
}

func TestAConfigFromAURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "s3cret" || r.URL.Path == "/gone" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, r.URL.Query().Get("text"))
	}))
	url := "-c http://me:s3cret@" + server.Listener.Addr().String()
	if s := mustLoad(t, url+`/?text={"algo":"x11"}`); s.Algorithm != "x11" {
		t.Errorf("%+v", s)
	}
	checkRefusal(t, url+"/?text=]&key=s3cret", ":1:1: invalid character")
	checkRefusal(t, url+"/gone?key=s3cret", "answers 404 Not Found")
	checkRefusal(t, url+":x/%", "well-formed")
	server.Close()
	checkRefusal(t, url+"/?key=s3cret", "refused")
}

func FuzzConfigFile(f *testing.F) {
	f.Add(sample(f))
	f.Add("\xff\xfe{\x00}\x00")
	f.Add(`{"url":"a:1","pool-disabled":true,"plimit":"1,,2%","pools":[]}`)
	f.Fuzz(func(t *testing.T, text string) {
		s := Default(nil)
		given, err := parseFile("rig.conf", []byte(text), s)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "rig.conf:") && err != errTooManyPools { //nolint:errorlint // it is not wrapped
				t.Errorf("an error with no place: %v", err)
			}
			return
		}
		line := []assignment{{option: named("algo"), text: "skein"}, {option: named("url"), text: "stratum+tcp://me:s3cret@a:1"}}
		if mergeFuzzed(s, line, given) == nil && (s.Algorithm != "skein" || !strings.HasPrefix(logins(s), "a me:s3cret")) {
			t.Errorf("the file won: %s, %s", s.Algorithm, logins(s))
		}
	})
}
