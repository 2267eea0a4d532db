package profit

import (
	"strings"
	"testing"
	"time"

	"adit/internal/algo"
)

func quote(name string, estimate, paid float64) Quote {
	return Quote{Name: name, Algorithm: &algo.Algorithm{Name: name}, Port: 1, Estimate: estimate, MeanEstimate: paid, Paid: paid}
}

func TestRank(t *testing.T) {
	inflated := quote("inflated", 30, 8)
	inflated.MeanEstimate = 30
	quotes := []Quote{
		quote("unpaid", 99, 0), quote("hot", 12, 12), quote("cool", 10, 10), quote("leapt", 1000, 3), inflated,
		quote("unpriced", 0, 50), quote("unmeasured", 99, 99),
	}
	rates := map[string]Rate{"hot": {1, 500, 0}, "unpaid": {1, 0, 0}}
	for _, name := range []string{"cool", "leapt", "inflated", "unpriced"} {
		rates[name] = Rate{1, 250, 0}
	}
	for kWhPrice, want := range map[float64]string{
		0: "hot cool inflated leapt unpaid", 0.4: "cool hot inflated leapt unpaid", 100: "cool inflated leapt hot unpaid",
	} {
		var names []string
		for _, c := range Rank(quotes, rates, kWhPrice) {
			names = append(names, c.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("at %g a kWh: got %s, want %s", kWhPrice, got, want)
		}
	}
}

// A market has the algorithms a, b and c, which load in 15 s.
type market struct {
	Policy
	now     time.Time
	ranking []Choice
}

// hold shows the same incomes for some minutes, and returns what is mined after each.
func (m *market) hold(minutes int, incomes ...float64) (mined string) {
	var quotes []Quote
	rates := map[string]Rate{}
	for i, income := range incomes {
		name := string(rune('a' + i))
		quotes, rates[name] = append(quotes, quote(name, income, income)), Rate{1, 0, 15}
	}
	m.ranking = Rank(quotes, rates, 0)
	for range minutes {
		m.now = m.now.Add(time.Minute)
		m.Observe(m.now, m.ranking)
		mined += m.Current().Name
	}
	return mined
}

func newMarket() *market {
	m := &market{now: time.Unix(1e9, 0)}
	m.hold(1, 100, 90, 80)
	return m
}

func TestOnlyALastingGainIsFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		run  func(m *market) string
		want string
	}{
		"a large gain":    {func(m *market) string { return m.hold(4, 100, 150, 200) }, "aacc"},
		"a small one":     {func(m *market) string { return m.hold(7, 100, 110) }, "aaaaaab"},
		"one within 1%":   {func(m *market) string { return m.hold(1000, 100, 100.9)[999:] }, "a"},
		"two spikes":      {func(m *market) string { return m.hold(2, 100, 900) + m.hold(1, 100, 90) + m.hold(2, 100, 900) }, "aaaaa"},
		"a delisted coin": {func(m *market) string { return m.hold(3, 0, 1) }, "aab"},
		"an empty page":   {func(m *market) string { return m.hold(9, 0, 0) }, "aaaaaaaaa"},
		"a gap in the pages": {func(m *market) string {
			before := m.hold(2, 100, 200)
			m.now = m.now.Add(time.Hour)
			return before + m.hold(3, 100, 200)
		}, "aaaab"},
	} {
		if got := c.run(newMarket()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestADeadPortIsTriedEverMoreSeldom(t *testing.T) {
	m, tries := newMarket(), 0
	for range 24 * 60 {
		if m.hold(1, 100, 50, 40) == "a" {
			tries++
			m.Failed(m.now, m.ranking)
		}
		if m.Current().Name != "b" {
			t.Fatalf("it mines %s", m.Current().Name)
		}
		m.Worked(m.now.Add(time.Second))
	}
	if tries < 6 || tries > 12 {
		t.Errorf("%d tries in a day", tries)
	}
}

func TestAnOutageLeavesNoGrudge(t *testing.T) {
	m := newMarket()
	m.Worked(m.now)
	for range 600 {
		m.hold(1, 100, 50, 40)
		m.Failed(m.now, m.ranking)
	}
	if got := m.hold(8, 100, 50, 40); !strings.HasSuffix(got, "a") {
		t.Errorf("after it: %s", got)
	}
}
