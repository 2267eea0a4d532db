package web

import (
	flags "flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
)

var screenshots = flags.String("screenshots", "", "a folder for pictures of the page")

const headline = "#condition strong"

func TestThePageInABrowser(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(tab){
		"scenes": testScenes, "tokens": testTokens, "selection": testSelection, "axis": testAxis,
		"sleep": testSleep, "restart": testRestart, "no answer": testNoAnswer, "groups": testGroups,
	} {
		t.Run(name, func(t *testing.T) { test(tab{t, browser}) })
	}
}

// misfits lists the elements that are cut, stick out of the window or out of their card.
const misfits = `[...document.querySelectorAll("html, body *")].filter((e) => {
	const box = e.getBoundingClientRect(), outer = (e.parentElement?.closest("svg, article, section") ?? document.documentElement).getBoundingClientRect();
	const cut = e instanceof HTMLElement && e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1;
	return box.width > 0 && (cut || box.left < outer.left - 1 || box.right > outer.right + 1);
}).map((e) => e.tagName + " " + e.textContent.slice(0, 40)).join("\n")`

func failPool(state status.PoolState, cause string) func(*status.Snapshot) {
	return func(s *status.Snapshot) {
		s.Pools[1].State, s.Pools[1].LastError, s.Rate = state, cause, 0
		for i := range s.Devices {
			s.Devices[i].State, s.Devices[i].Rate, s.Devices[i].HashesPerJoule = status.DeviceWaiting, 0, 0
		}
	}
}

func setShares(s *status.Snapshot, shares status.Shares) {
	s.Shares, s.Devices[0].Shares, s.Pools[1].Shares = shares, shares, shares
}

func sixCards(s *status.Snapshot) {
	s.Devices, s.Rate = slices.Repeat(s.Devices[:1], 6), 0
	for i := range s.Devices {
		d := &s.Devices[i]
		d.Label, d.Rate, d.Sensors.Celsius, d.Sensors.Milliwatts = fmt.Sprint("GPU #", i), 48e6+1e6*float64(i), new(58+3*i), new(200_000+9000*i)
		if i > 0 {
			d.Shares = status.Shares{}
		}
		if i == 3 {
			d.State, d.LastFault, d.Rate, d.HashesPerJoule = status.DeviceDropped, "cuCtxSynchronize: CUDA_ERROR_ILLEGAL_ADDRESS (700), three times in a row", 0, 0
		}
		s.Rate += d.Rate
	}
	s.MeanRate, s.ImpliedRate = 270e6, 262e6
}

func testScenes(t tab) {
	const worker = "XvQ7pK2mB9sTzR4nW8yLcE5hJ3aUdF6gHiXvQ7pK2mB9sTzR4nW8yLcE5hJ3aUdF6gHi.garage_rig_07"
	for name, scene := range map[string]struct {
		change                func(*status.Snapshot)
		state, reason, counts string
	}{
		"mining": {func(*status.Snapshot) {}, "earning", "x11 on backup", "9 1 5 2"},
		"pool-down": {
			failPool(status.PoolDown, "dial tcp: lookup backup.eu-west.stratum.a-pool-with-a-long-name.example: no such host"),
			"not earning", "backup is down (dial tcp: lookup backup.eu-west.stratum.a-pool-with-a-long-name.example: no such host)", "9 1 5 2",
		},
		"login-refused": {
			failPool(status.PoolLoginRefused, "<b>Invalid address</b> "+worker), "not earning", "refuses the login (<b>Invalid address</b> " + worker, "9 1 5 2",
		},
		"shares-refused": {func(s *status.Snapshot) {
			failPool(status.PoolUnpaid, "31 shares in a row were refused: low difficulty share")(s)
			setShares(s, status.Shares{Rejected: 15, Late: 16, Unanswered: 4})
			s.ImpliedRate, s.ImpliedFrom = 0, 0
		}, "not earning", "backup does not pay (31 shares in a row", "0 15 16 4"},
		"card-dropped": {sixCards, "degraded", "GPU #3 is dropped (cuCtxSynchronize", "9 1 5 2"},
	} {
		rig := statustest.New()
		rig.Now.Pools[1].User = worker
		setShares(&rig.Now, status.Shares{Accepted: 9, Rejected: 1, Late: 2, Withheld: 3, Unanswered: 2})
		before := rig.History()
		scene.change(&rig.Now)
		live := &liveRig{rig: rig}
		if rig.Now.Rate == 0 {
			live.edit = func(samples []status.Sample) []status.Sample { return append(before[:40:40], samples[40:]...) }
		}
		address := live.serve(t.T, "")
		for _, width := range []int64{1280, 375} {
			t.open(address, width)
			t.awaitText(headline, scene.state)
			checkHas(t.T, t.text("#condition span"), scene.reason)
			checkHas(t.T, t.text("#pools"), worker, "42.5 ms")
			checkHas(t.T, t.text("#devices"), "200 W", "55%")
			if cut := t.eval(misfits); cut != "" || strings.Contains(t.eval("document.body.innerHTML"), "NaN") {
				t.Errorf("%s at %d px has NaN, or these do not fit:\n%s", name, width, cut)
			}
			for i, outcome := range []string{"Accepted", "Rejected", "Stale", "Unanswered"} {
				want := strings.Fields(scene.counts)[i]
				checkHas(t.T, t.text("#tiles strong, #tiles small"), want+" "+strings.ToLower(outcome))
				for _, table := range []string{"#devices", "#pools"} {
					sum := t.eval(fmt.Sprintf(`String([...document.querySelectorAll("%s [data-label=%s]")].reduce((n, e) => n + +e.textContent, 0))`, table, outcome))
					if sum != want {
						t.Errorf("%s: %s has %s %s, want %s", name, table, sum, outcome, want)
					}
				}
			}
			t.savePicture(name, width)
		}
	}
}

func (t tab) savePicture(name string, width int64) {
	if *screenshots != "" {
		if err := os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d.png", name, width)), run(t, chromedp.FullScreenshot(100)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func testGroups(t tab) {
	address := (&liveRig{rig: statustest.NewMixed()}).serve(t.T, "")
	for _, width := range []int64{1280, 375} {
		t.open(address, width)
		t.awaitText("#tiles .group", "x11 on 1,0|equihash on cpu")
		t.awaitText("#devices [data-label=Rate]", "50.00 MH/s|11.00 MH/s|12.50 Sol/s")
		t.awaitText("#pools [data-label=Devices]", "1,0|1,0|cpu")
		checkHas(t.T, t.text("#tiles, #about"), "61.00 MH/s", "mean 12.00 Sol/s", "a block in about 2 d 7 h", "1.250 kWh, costing 0.375")
		checkHas(t.T, t.text("#charts article:nth-child(3) :is(h2, text)"), "equihash on cpu", "15 Sol/s")
		if cut := t.eval(misfits); cut != "" {
			t.Errorf("at %d px these do not fit:\n%s", width, cut)
		}
		t.savePicture("groups", width)
	}
}

func testTokens(t tab) {
	for _, c := range []struct{ token, fragment, want string }{
		{"ab%cd+ef=", "#token=ab%cd+ef=", "earning"},
		{"ab%cd+ef=", "#token=" + url.QueryEscape("ab%cd+ef="), "earning"},
		{`a%41 "b`, `#token=a%41 "b`, "earning"},
		{"ключ", "#token=ключ", "earning"},
		{"right", "#token=wrong", "Wrong token"},
		{"right", "", "Token needed"},
	} {
		t.open((&liveRig{rig: statustest.New()}).serve(t.T, c.token)+c.fragment, 375)
		t.awaitText(headline, c.want)
	}
}

func openRig(t tab) *liveRig {
	rig := &liveRig{rig: statustest.New()}
	t.open(rig.serve(t.T, ""), 1280)
	t.awaitText(headline, "earning")
	return rig
}

func testSelection(t tab) {
	rig := openRig(t)
	t.eval(`getSelection().selectAllChildren(document.querySelector("#pools .note td")); ""`)
	rig.change(func(s *status.Snapshot) {
		s.Pools[0].Disconnects, s.Pools[1].State, s.Pools[1].PauseReason = 7, status.PoolPaused, "the difficulty is above 50"
	})
	t.awaitText("#condition > *", "paused|the difficulty is above 50")
	if got := t.eval("String(getSelection())"); strings.TrimSpace(got) != "Last error: connection refused" {
		t.Errorf("the selection is %q", got)
	}
}

func testAxis(t tab) {
	for rate, want := range map[float64]string{
		0.9:    "0 Sol/s|0.2 Sol/s|0.4 Sol/s|0.6 Sol/s|0.8 Sol/s|1 Sol/s|",
		0.025:  "0 Sol/s|0.005 Sol/s|0.01 Sol/s|",
		12_000: "0 kSol/s|5 kSol/s|10 kSol/s|15 kSol/s|",
	} {
		rig := statustest.New()
		rig.Now.Unit, rig.Now.Rate, rig.Now.MeanRate, rig.Now.ImpliedRate = "Sol", rate, rate, rate
		t.open((&liveRig{rig: rig}).serve(t.T, ""), 375)
		t.awaitText(headline, "earning")
		checkHas(t.T, t.text("#charts article:first-child text"), want)
	}
}

// awaitLine waits until the line of the total rate has so many pieces, points and levels.
func (t tab) awaitLine(pieces, points, levels int) {
	t.Helper()
	t.await(fmt.Sprint(pieces, points, levels), func() string {
		return t.eval(`{
			const d = document.querySelector("#charts path:last-of-type").getAttribute("d");
			[d.match(/M/g).length, d.match(/[ML]/g).length, new Set(d.match(/ [\d.]+/g)).size].join(" ");
		}`)
	})
}

// To the page, a sleep is a jump in the time between two answers.
func testSleep(t tab) {
	rig := openRig(t)
	t.awaitLine(1, 60, 1)
	rig.change(func(s *status.Snapshot) {
		s.Time = s.Time.Add(5 * time.Minute)
		rig.edit = func(samples []status.Sample) []status.Sample {
			for i := 10; i < 20; i++ {
				samples[i].Rate = 0 // an outage
			}
			return slices.Delete(samples, 30, 50) // and a time when the rig itself slept
		}
	})
	t.awaitLine(2, 40, 2)
}

func testRestart(t tab) {
	for _, change := range []func(*status.Snapshot){
		func(s *status.Snapshot) { s.Launched = s.Time },
		func(s *status.Snapshot) { s.Algorithm, s.Unit = "equihash", "Sol" },
	} {
		rig := openRig(t)
		rig.change(func(s *status.Snapshot) {
			change(s)
			s.Time, s.Rate = s.Time.Add(3*time.Second), 20e6
			rig.edit = func(samples []status.Sample) []status.Sample { return samples[57:] }
		})
		t.awaitLine(1, 3, 1)
	}
}

func testNoAnswer(t tab) {
	rig := openRig(t)
	rig.change(func(*status.Snapshot) { rig.silent = true })
	t.awaitText(headline, "No answer")
	checkHas(t.T, t.text("title, #condition span")+t.text("main.stale h2"), "No answer · adit", "The figures below are from", "Devices")
	rig.change(func(*status.Snapshot) { rig.silent = false })
	t.awaitText(headline+", main.stale", "earning")
}
