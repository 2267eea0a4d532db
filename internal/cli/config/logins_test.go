package config

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWhoGetsWhichLogin(t *testing.T) {
	for _, c := range []struct{ line, logins, note string }{
		{"-o A -u w -p c=DASH -o B", "a w:c=DASH, b w:c=DASH", ""},
		{"-o A -o B -u w -p c=DASH -o C -u v", "a w:c=DASH, b w:c=DASH, c v:c=DASH", ""},
		{"-o A -p 1 -o B -O w:2", "a w:1, b w:2", ""},
		{"-o http://rpc:s3cret@n:1 -o A -u w", "http://n rpc:s3cret, a w:", ""},
		{"-O rpc:s3cret -o n:1 -o A -u w", "http://n rpc:s3cret, a w:", ""},
		{"-o A -o n:1 -u rpc -p s3cret", "a :, http://n rpc:s3cret", ""},
		{"-o n:1 -o A -u w -p s3cret", "http://n :, a w:s3cret", ""},
		{"-o A -u w -p x -o n:1 -O rpc:s3cret -o B", "a w:x, http://n rpc:s3cret, b w:x", ""},
		{"-o rpc:s3cret@a:1 -o A -u w", "http://a rpc:s3cret, a w:", ""},
		{"-o rpc:s3cret@n:1/one -o N:1/two", "http://n:1/one rpc:s3cret, http://N:1/two rpc:s3cret", ""},
		{"-o rpc:s3cret@n:1/?key=s3cret -o n:2", "http://n:1/?key=s3cret rpc:s3cret, http://n:2 :", "http://n:2 does not get the login of the node http://n:1;"},
		{"-o https://rpc:s3cret@n:1 -o http://n:1", "https://n rpc:s3cret, http://n :", "does not get the login"},
		{"-u w -o rpc:s3cret@n:1 -o A", "http://n rpc:s3cret, a w:", "given before the node"},
		{"-o stratum+tcp://w:s3cret@a:1 -o B -o C", "a w:s3cret, b w:, c w:", "b:1 does not get the password in the URL"},
		{"-o B -o stratum+tcp://w:s3cret@a:1", "b w:, a w:s3cret", "b:1 does not get the password in the URL"},
		{"-o stratum+tcp://w:s3cret@a.example:1 -o stratum+tcp://a.example:2", "a.example w:s3cret, a.example:2 w:s3cret", ""},
		{"-o stratum+tcp://w:s3cret@127.0.0.1:1 -o stratum+tcp://127.0.0.1:2", "127.0.0.1 w:s3cret, 127.0.0.1:2 w:", "does not get"},
		{"-o stratum+ssl://w:s3cret@a.example:1 -o stratum+tcp://a.example:1", "stratum+ssl://a.example w:s3cret, a.example w:", "does not get"},
		{"-o stratum+ssl://a:1 -O w:s3cret -o B", "stratum+ssl://a w:s3cret, b w:", "b:1 is not encrypted"},
		{"-o stratum+ssl://a:1 -O w:c=DASH,d=0.5 -o B", "stratum+ssl://a w:c=DASH,d=0.5, b w:c=DASH,d=0.5", ""},
	} {
		t.Run(c.line, func(t *testing.T) {
			s := mustLoad(t, pools(c.line))
			if got := logins(s); got != c.logins {
				t.Errorf("got %s, want %s", got, c.logins)
			}
			if c.note == "" {
				checkNotes(t, s)
			} else {
				checkNotes(t, s, c.note)
			}
		})
	}
}

// Each server has a host of its own. What must stay with it is called own-HOST, and what must stay encrypted, tls.
func TestSecretsStayWithTheirHostInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var line []string
		var entries []map[string]string
		for host := range 1 + random.IntN(5) {
			scheme := []string{"stratum+tcp://", "stratum+ssl://", "", "https://"}[random.IntN(4)]
			own, address := fmt.Sprint("own-h", host), fmt.Sprintf("h%d.example:1", host)
			user, password := "wallet", "shared"
			switch scheme {
			case "stratum+ssl://":
				password = "tls"
			case "", "https://":
				user, password, address = own, own, address+"/?key="+own
			}
			entry := []map[string]string{
				{}, {"user": user}, {"pass": password}, {"user": user, "pass": password}, {"userpass": user + ":" + password},
			}[random.IntN(5)]
			entry["url"] = scheme + []string{"", "", user + "@", user + ":" + own + "@"}[random.IntN(4)] + address
			if random.IntN(2) == 0 {
				entries = append(entries, entry)
				continue
			}
			keys := []string{"url", "user", "pass", "userpass"}
			if len(line) == 0 {
				random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
			}
			for _, key := range keys {
				if entry[key] != "" {
					line = append(line, "--"+key, entry[key])
				}
			}
		}
		file, _ := json.Marshal(map[string][]map[string]string{"pools": append([]map[string]string{}, entries...)})
		s := mustLoad(t, strings.Join(line, " ")+" -c "+write(t, string(file)))
		for _, p := range s.Pools {
			for _, part := range []string{p.User, p.Password} {
				host, isOwn := strings.CutPrefix(part, "own-")
				if isOwn && !strings.Contains(p.URL, "://"+host) || part == "tls" && !isEncrypted(p) {
					t.Fatalf("%s %s: %s gets %s", line, file, p.URL, part)
				}
			}
		}
		if said := fmt.Sprint(s.Notes); strings.Contains(said, "own-") {
			t.Fatalf("%s %s: %s", line, file, said)
		}
	}
}

func TestNoMessageShowsAURLsSecretInWhateverOption(t *testing.T) {
	for _, url := range []string{"http://u:s3cret@n:1", "u:s3cret@n:1", "1http://n/s3cret", "http://n:1/?key=s3cret", "n:1/s3cret", "n?key=s3cret", "http://n#s3cret"} {
		for _, o := range allOptions {
			if o.name == "config" {
				continue // it would be fetched: see TestAConfigFromAURL
			}
			file := write(t, fmt.Sprintf(`{%q: %q, %q: 1}`, o.name, url+"2", url))
			for _, args := range [][]string{{"--" + o.name, url, "-c", file}, {"-o", "n:1", "--" + o.name, url}, {"--" + o.name + url}, {"-c", file}, nil} {
				s, _, err := Load(t.Context(), args, file, nil)
				said := fmt.Sprint(err)
				if s != nil {
					said = fmt.Sprint(err, s.Notes)
				}
				if strings.Contains(said, "s3cret") {
					t.Errorf("%q: %s", args, said)
				}
			}
		}
	}
}

func TestTheCommandLinesOfOtherMinersPools(t *testing.T) {
	host, _ := Hostname()
	for line, want := range map[string]string{
		"-a kawpow -o stratum2+tcp://a:1 -u w -p x -w rig":                                  "a w.rig:x",
		"-a kawpow -s a:1 -u w -s 5":                                                        "a w:",
		"-a kawpow -o a:1 -o b:1 -u w":                                                      "a w:, b w:",
		"-a x11 -o a:1 -o b:1 --pool-algo etchash -u w -o http://n:1 --pool-algo etchash":   "http://a :, b w:, http://n w:",
		"--algo ETCHASH --pool a:1 --user w --tls on --worker %HOSTNAME%":                   "stratum+ssl://a w." + host + ":",
		"--algo x11 --ssl 1 --server a --port 1 --user w --server b:1 --ssl 0":              "stratum+ssl://a w:, b w:",
		"--pool ssl://w:pw@a:1 --pool http://n/key --port 2":                                "stratum+ssl://a w:pw, http://n:2/key w:",
		"-o A -u w -o B -u v -w one -o C -u u.own -o n:1 -u rpc -o A -u t -w two -o B -u s": "a w.one:, b v.one:, c u.own:, http://n rpc:, a t.two:, b s.two:",
		"-c " + write(t, pools(`{"pools": [{"user": "w", "url": "A", "worker": "rig"}]}`)):  "a w.rig:",
	} {
		if got := logins(mustLoad(t, pools(line))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAWalletStaysWithItsCoinsGroup(t *testing.T) {
	const onCPU = " --pool-algo ghostrider --pool-devices cpu"
	for line, want := range map[string]string{
		"-o A -u rvn -p 1 -o B -u rtm -p 2" + onCPU + " -o C":                 "a rvn:1, b rtm:2, c rvn:1",
		"-o A -o B -u rtm" + onCPU + " -o C -u rvn":                           "a rvn:, b rtm:, c rvn:",
		"-o A -u rvn -p s3cret -o B" + onCPU:                                  "a rvn:s3cret, b :",
		"-o A -u rvn -p s3cret -o B -u rtm" + onCPU:                           "a rvn:s3cret, b rtm:",
		"-o A -u rvn -o B --pool-devices 2":                                   "a rvn:, b rvn:",
		"--pool k.pool.example:1 -u btc --pool g.pool.example:1" + onCPU:      "k.pool.example btc:, g.pool.example btc:",
		"--pool 10.0.0.1:1 -u rvn --pool 10.1.0.1:1" + onCPU:                  "10.0.0.1 rvn:, 10.1.0.1 :",
		"-o A" + onCPU + " -c " + write(t, pools(`{"url":"B","user":"rvn"}`)): "a :, b rvn:",
	} {
		if got := logins(mustLoad(t, pools("-a kawpow "+line))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
