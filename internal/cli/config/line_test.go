package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func mustLoad(t *testing.T, line string) *Settings {
	t.Helper()
	s, _, err := Load(t.Context(), strings.Fields(line), "", nil)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return s
}

// checkRefusal also fails if the message has the password that the tests use.
func checkRefusal(t *testing.T, line, want string) {
	t.Helper()
	if _, _, err := Load(t.Context(), strings.Fields(line), "", nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("%.80s: error %v, want %q", line, err, want)
	}
}

func checkNotes(t *testing.T, s *Settings, want ...string) {
	t.Helper()
	all := strings.Join(s.Notes, "\n")
	if len(s.Notes) != len(want) || strings.Contains(all, "s3cret") || slices.ContainsFunc(want, func(text string) bool { return !strings.Contains(all, text) }) {
		t.Errorf("notes:\n%s\nwant %q", all, want)
	}
}

// logins is "host user:password" for each pool.
func logins(s *Settings) string {
	var all []string
	for _, p := range s.Pools {
		all = append(all, fmt.Sprintf("%s %s:%s", strings.TrimSuffix(strings.TrimPrefix(p.URL, "stratum+tcp://"), ":1"), p.User, p.Password))
	}
	return strings.Join(all, ", ")
}

// pools writes A, B and C as URLs.
var pools = strings.NewReplacer("=A", "=stratum+tcp://a:1", " A", " stratum+tcp://a:1", " B", " stratum+tcp://b:1", " C", " stratum+tcp://c:1",
	`"A"`, `"stratum+tcp://a:1"`, `"B"`, `"stratum+tcp://b:1"`, `"C"`, `"stratum+tcp://c:1"`).Replace

// ccminer 2.3.1's long options, with = after those that take a value.
const ccminerOptions = `algo= api-bind= api-remote api-allow= api-groups= api-mcast api-mcast-addr= api-mcast-code= api-mcast-port=
api-mcast-des= background benchmark cert= config= cputest cpu-affinity= cpu-priority= cuda-schedule= debug help intensity= ndevs no-color
no-extranonce no-gbt no-longpoll no-stratum no-autotune interactive= lookup-gap= texture-cache= launch-config= scratchpad= bfactor= max-temp=
max-diff= max-rate= max-log-rate= resume-diff= resume-rate= resume-temp= pass= pool-name= pool-algo= pool-scantime= pool-shares-limit=
pool-time-limit= pool-max-diff= pool-max-rate= pool-disabled= protocol-dump proxy= quiet retries= retry-pause= scantime= show-diff
submit-stale hide-diff statsavg= gpu-clock= mem-clock= pstate= plimit= keep-clocks tlimit= led= syslog syslog-prefix= shares-limit=
time-limit= threads= vote= trust-pool timeout= url= user= userpass= version devices= diff-multiplier= diff-factor= diff=`

func TestEveryPrefixThatCcminerTakesMeansTheSame(t *testing.T) {
	all := strings.Fields(ccminerOptions)
	for _, spelled := range all {
		name, takesValue := strings.CutSuffix(spelled, "=")
		for n := 1; n <= len(name); n++ {
			rivals := slices.ContainsFunc(all, func(other string) bool { return other != spelled && strings.HasPrefix(other, name[:n]) })
			o, err := findLong(name[:n])
			if n == len(name) || !rivals {
				if err != nil || o.name != name || o.isSwitch() == takesValue {
					t.Errorf("--%s should be --%s: got %+v, error %v", name[:n], spelled, o, err)
				}
			} else if err == nil && o.name != name[:n] {
				t.Errorf("--%s is ambiguous, and was read as --%s", name[:n], o.name)
			}
		}
	}
}

func TestSpellingsAgree(t *testing.T) {
	want := mustLoad(t, "--quiet --debug --intensity 20 --retries -1 --protocol-dump")
	if !want.Log.Quiet || !want.Log.Debug || !want.Connection.ProtocolDump || !slices.Equal(want.Devices.Intensities, []float64{20}) {
		t.Fatalf("%+v", want)
	}
	for _, line := range []string{"-q -D -P -i 20", "-qDPi20 -r-1", "-PqDi 20, --", "--qui --deb --protocol --intensity=20", "-i 9 -qDP --inten=20"} {
		if got := mustLoad(t, "-r -1 "+line); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v", line, got)
		}
	}
}

func TestValues(t *testing.T) {
	type check = func(*Settings) string
	show := fmt.Sprint
	for line, c := range map[string]struct {
		got  check
		want string
	}{
		"-R 5s -T 90 -r 3": {func(s *Settings) string {
			return show(s.Connection.RetryPause, s.Connection.Timeout, s.Connection.Retries)
		}, "5s 1m30s 3"},
		"-o A -o B": {func(s *Settings) string {
			return show(s.Connection.RetryPause, s.Connection.Timeout, s.Connection.Retries)
		}, "5s 1m0s 1"},
		"-R 30 -o A -o B -r -1":           {func(s *Settings) string { return show(s.Connection.RetryPause, s.Connection.Retries) }, "30s -1"},
		"-m 2 --diff 256":                 {func(s *Settings) string { return show(s.Connection.DifficultyScale) }, "0.00390625"},
		"-f 256 -m .5":                    {func(s *Settings) string { return show(s.Connection.DifficultyScale) }, "0.5"},
		"-f 1":                            {func(s *Settings) string { return show(s.Connection.FixedFactor) }, "true"},
		"-m 1":                            {func(s *Settings) string { return show(s.Connection.FixedFactor) }, "true"},
		"-q":                              {func(s *Settings) string { return show(s.Connection.FixedFactor) }, "false"},
		"--max-rate 1.5G -o A":            {func(s *Settings) string { return show(s.Pools[0].MaxRate) }, "1.5e+09"},
		"--resume-rate 20kH/s":            {func(s *Settings) string { return show(s.Connection.ResumeRate) }, "20000"},
		"-d 1,gtx1080#2, -i 14.99,,20":    {func(s *Settings) string { return show(s.Devices.Names, s.Devices.Intensities) }, "[1 gtx1080#2] [14.99 0 20]"},
		"--cpu-affinity 0xF0":             {func(s *Settings) string { return show(s.Process.Affinity) }, "240"},
		"--cpu-affinity 010":              {func(s *Settings) string { return show(s.Process.Affinity) }, "10"},
		"--hide-diff --show-diff":         {func(s *Settings) string { return show(s.Log.HideDifficulty) }, "false"},
		"--syslog-prefix rig -S":          {func(s *Settings) string { return s.Log.SyslogTag }, "rig"},
		"-N 60 --max-log-rate 0":          {func(s *Settings) string { return show(s.Log.RateWindow, s.Log.RateInterval) }, "20s 1s"},
		"--no-stratum":                    {func(s *Settings) string { return show(s.Connection.NoExtranonce) }, "true"},
		"--time-limit 9 -o A":             {func(s *Settings) string { return show(s.TimeLimit, s.Pools[0].TimeLimit) }, "9s 0s"},
		"--time-limit 9 -o A -o B":        {func(s *Settings) string { return show(s.TimeLimit, s.Pools[0].TimeLimit) }, "0s 9s"},
		"--time-limit 9 --benchmark -o A": {func(s *Settings) string { return show(s.TimeLimit) }, "9s"},
	} {
		s := mustLoad(t, pools(line))
		if got := c.got(s); got != c.want {
			t.Errorf("%s: got %s, want %s", line, got, c.want)
		}
		checkNotes(t, s)
	}
}

func TestCpuminersParametersJoinTheAlgorithmsName(t *testing.T) {
	for line, want := range map[string]string{
		"-a yespower --param-n 4096 --param-r 16 --param-key Some,Key": "yespower:4096,16,Some,Key",
		"--param-r=8 -a yescrypt":                                      "yescrypt:,8,",
	} {
		if got := mustLoad(t, line).Algorithm; got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
	checkRefusal(t, "--param-n 4096", "need -a")
	checkRefusal(t, "-a yespower:2048 --param-r 8", "need -a")
}

func TestAddresses(t *testing.T) {
	const off = "invalid AddrPort"
	for line, want := range map[string]string{
		"":                                         "127.0.0.1:4068 " + off,
		"-b 0":                                     "127.0.0.1:0 " + off,
		"-b 3333 --http-bind :8080":                "127.0.0.1:3333 127.0.0.1:8080",
		"-b 0.0.0.0 --http-bind localhost:81":      "0.0.0.0:4068 127.0.0.1:81",
		"-b [::1]:5 --api-remote":                  "[::1]:5 " + off,
		"--api-allow 10.0.0.0/8":                   "127.0.0.1:4068 " + off,
		"-b 10.0.0.2:5 --api-mode http":            off + " 10.0.0.2:5",
		"--api-mode both --api-http-port 9":        "127.0.0.1:4068 127.0.0.1:9",
		"--api-mode binary --api-http-port 9 -b 7": "127.0.0.1:7 " + off,
	} {
		if s := mustLoad(t, line); fmt.Sprint(s.API.Address, s.HTTP.Address) != want {
			t.Errorf("%s: %v and %v, want %s", line, s.API.Address, s.HTTP.Address, want)
		}
	}
}

func TestLoginsFollowTheOrderOfTheLine(t *testing.T) {
	for line, want := range map[string]string{
		"-o A -u a -o B -u b":                             "a a:, b b:",
		"-u a -o A -u b -o B":                             "a b:, b b:",
		"-p x -u a -o A -o B -p y -o C":                   "a a:x, b a:y, c a:y",
		"-u a -p x -o stratum+tcp://b@a:1":                "a b:x",
		"-o stratum+tcp://b:p:@q@a:1 -u a":                "a a:p:@q",
		"-o A -O a:d=1:2 -o B --userpass b:":              "a a:d=1:2, b b:",
		"--algo=x11 --url=A --user=-o --pass -- --user=w": "a w:--",
	} {
		if got := logins(mustLoad(t, pools(line))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestPoolOptionsBindToTheLatestURL(t *testing.T) {
	s := mustLoad(t, pools("--pool-name first -o A --pool-max-diff 5 -o B --pool-algo SHA256 --pool-time-limit 7 --pool-shares-limit 3 "+
		"-o C --pool-disabled 1 --pool-scantime 2 --max-diff 9 -s 4"))
	a, b, c := s.Pools[0], s.Pools[1], s.Pools[2]
	if a.Name != "first" || a.MaxDifficulty != 5 || a.AlgorithmName != "" || a.ScanTime != 4*time.Second || a.TimeLimit != 0 ||
		b.Name != "" || b.MaxDifficulty != 9 || b.AlgorithmName != "SHA256" || b.TimeLimit != 7*time.Second || b.SharesLimit != 3 || b.Disabled ||
		!c.Disabled || c.AlgorithmName != "" || c.ScanTime != 2*time.Second {
		t.Errorf("%+v", s.Pools)
	}
}

func TestObsoleteOptionsAndOddNumbersWarnOnce(t *testing.T) {
	s := mustLoad(t, "-l 8x4 --launch=auto --no-autotune --api-mcast-code s3cret --time-limit 10m -t 2.5 s3cret --benchmark")
	checkNotes(t, s, "--launch-config is ignored", "--no-autotune is ignored", "--api-mcast-code is ignored",
		`--time-limit: "10m" is read as 10`, `--threads: "2.5" is read as 2`, "1 stray word")
	if s.TimeLimit != 10*time.Second || s.Devices.GPULimit != 2 {
		t.Errorf("%+v", s)
	}
}

func TestMistakesAreNamedWithoutThePassword(t *testing.T) {
	for line, want := range map[string]string{
		"-Zs3cret": "unknown option -Z", "-qé": "unknown option -é", "--passs3cret": "did you mean --pass?", "--pas5=s3cret": "did you mean --pass?",
		"--intensty=20": "did you mean --intensity?", "--max=3": "--max is ambiguous: it begins --max-diff, ", "--=s3cret": "no name",
		"--quiet=s3cret": "--quiet takes no value", "-q -a": "--algo needs a value", "-O s3cret": "must be USER:PASS",
		"-i 32": "--intensity: must be a number from 0 to 31", "-r -2": "from -1 to 9999", "-R 0": "from 1 to 9999", "-f 0": "--diff-factor: must be",
		"-T soon": "--timeout: must be a number", "-T 1e999": "--timeout: must be", "--cpu-priority 6": "from 0 to 5", "--cpu-affinity 0xg": "must be a mask",
		"-b 70000": "--api-bind: must be IP:PORT", "-b rig.example:1": "must be IP:PORT",
		"--log-format xml": "one of text, json", "--max-temp 70 --resume-temp 75": "above --max-temp",
		"--pool a": "needs a host and a port", "--server a --port 0": "--port: must be", "-o A --port 2": "already has a port", "-o A --tls s3cret": "must be on or off",
		"-o ftp://u:s3cret@a:1": "--url: the pool's URL must begin", "-o A --pool-disabled 1": "every pool is disabled",
		strings.Repeat("-o A ", 65): "more than 64 pools", "-i " + strings.Repeat("9,", 300) + "9": "more than 256 items",
	} {
		checkRefusal(t, pools(line), want)
	}
}

func TestHelpHasEveryOptionThatDoesSomethingOfItsOwn(t *testing.T) {
	help := Help()
	for _, o := range allOptions {
		isForks := o.name == "api-mode" || o.name == "api-http-port"
		if o.ignored == "" && o.sameAs == "" && !isForks && !strings.Contains(help, "--"+o.name+" ") {
			t.Errorf("the help lacks --%s", o.name)
		}
	}
	for line := range strings.Lines(help) {
		if len(line) > 101 {
			t.Errorf("too long: %s", line)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	for _, seed := range []string{"-qDi20,,1e1 -a x11 --url=A -O u:p -o B", "--plimit 1%,2W --gpu-clock +1 --max-rate 3k", "-b :1 --api-allow W:0/0 -- x"} {
		f.Add(pools(seed))
	}
	f.Fuzz(func(t *testing.T, line string) {
		// Not through Load, which would open whatever -c names.
		given, _, err := parseArguments(append([]string{"--pass", "s3cret"}, strings.Split(line, " ")...))
		s := Default(nil)
		if err == nil {
			err = mergeFuzzed(s, slices.DeleteFunc(given, func(a assignment) bool { return a.name == "config" }), nil)
		}
		if said := fmt.Sprint(err, s.Notes); strings.Contains(said, "s3cret") && !strings.Contains(line, "s3cret") {
			t.Errorf("the password is in %s", said)
		}
	})
}

func mergeFuzzed(s *Settings, fromLine, fromFile []assignment) error {
	line, err := groupByPool(fromLine)
	if err != nil {
		return err
	}
	file, err := groupByPool(fromFile)
	if err != nil {
		return err
	}
	return s.merge(line, file)
}
