package dialect

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"adit/internal/work"
)

var (
	leadingID = regexp.MustCompile(`^{"id":(\d+)`)
	sentNonce = regexp.MustCompile(`"(?:0x)?([0-9a-f]{16})"`)
	sentMix   = regexp.MustCompile(`"0x([0-9a-f]{64})"]`)
)

// A replay plays a real pool's side of a transcript, and checks that the client's shares are the very lines in it.
type replay struct {
	*peer
	idShift  int // from the transcript's ids to the client's
	current  work.SourceJob
	verdicts []<-chan work.Verdict
}

func (r *replay) shifted(pattern *regexp.Regexp, line string) string {
	at := pattern.FindStringSubmatchIndex(line)
	if at == nil {
		return line
	}
	id, _ := strconv.Atoi(line[at[2]:at[3]])
	return line[:at[2]] + strconv.Itoa(id+r.idShift) + line[at[3]:]
}

func (r *replay) share(line string) {
	if r.current == nil {
		r.current = r.job()
	}
	nonce, _ := strconv.ParseUint(sentNonce.FindStringSubmatch(line)[1], 16, 64)
	share := work.Share{Roll: nonce >> 32 & 0xffff, Candidate: work.Candidate{Nonce: uint32(nonce)}}
	if mix := sentMix.FindStringSubmatch(line); mix != nil {
		share.Proof, _ = hex.DecodeString(mix[1])
	}
	r.drain()
	r.verdicts = append(r.verdicts, r.submit(r.current, share))
	if strings.Contains(line, "ffffffffffffffff") { // no share of the client's lacks the prefix
		r.drain()
		return
	}
	r.expect(r.shifted(leadingID, line))
}

func (r *replay) expectVerdicts(want ...string) {
	r.t.Helper()
	if len(r.verdicts) != len(want) {
		r.t.Fatalf("%d shares, want %d", len(r.verdicts), len(want))
	}
	for i, verdict := range r.verdicts {
		if got := <-verdict; !strings.Contains(got.Outcome.String()+" "+got.Reason, want[i]) {
			r.t.Errorf("share %d: %+v, want %s", i, got, want[i])
		}
	}
}

func transcript(t testing.TB, name string) []string {
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n")
}

func TestFoundationStratumsTranscripts(t *testing.T) {
	for name, height := range map[string]uint32{
		"kawpow-4700000": 4_700_000, "firopow-845000": 845_000,
	} {
		algorithm, _, _ := strings.Cut(name, "-")
		withPeerOf(t, algorithm, func(p *peer) {
			p.client.User, p.client.NoExtranonce = "me.rig", true
			r := &replay{peer: p}
			const loggedIn = `{"id":2,"result":true,"error":null}`
			for _, line := range transcript(t, name) {
				switch kind, text, _ := strings.Cut(line, " "); {
				case kind == "<" && text != loggedIn:
					p.send(text)
				case kind == ">" && strings.Contains(text, "mining.submit"):
					if r.current == nil { // the client waits for the login's answer, which this miner did not
						p.send(loggedIn)
					}
					r.share(text)
				}
			}
			r.expectVerdicts("accepted", "rejected duplicate", "rejected low difficulty", "rejected submission is not valid")
			header, _ := r.current.Header(0)
			// The pool was set to a difficulty of 2e-9.
			if got := r.current.Facts(0); got.Height != height || header.Height != uint64(height) || got.Difficulty < 1.999e-9 || got.Difficulty > 2.001e-9 {
				t.Errorf("%s: %+v", name, got)
			}
		})
	}
}

func TestIronFishsTranscript(t *testing.T) {
	innerID := regexp.MustCompile(`"body":{"id":(\d+)`)
	withPeerOf(t, "fishhash", func(p *peer) {
		r := &replay{peer: p, idShift: 1}
		var notify struct{ Body struct{ Header string } }
		for _, line := range transcript(t, "fishhash") {
			switch kind, text, _ := strings.Cut(line, " "); {
			case kind == "<":
				_ = json.Unmarshal([]byte(text), &notify) // only one line has a header
				p.send(r.shifted(innerID, text))
			case kind == ">" && strings.Contains(text, "mining.submit"):
				r.share(text)
			}
		}
		r.expectVerdicts("accepted", "rejected Client 1 submitted a duplicate", "rejected low difficulty", "rejected invalid leading", "accepted")
		if got := hex.EncodeToString(headerOf(r.current, 0)); got != notify.Body.Header[:344]+"0001000000000000" {
			t.Errorf("the header is %s", got)
		}
		if got := r.current.Facts(0); got.Height != 1_900_000 || got.Difficulty != 4 || got.NetworkDifficulty != 0x1p224 {
			t.Errorf("%+v", got)
		}
	})
}
