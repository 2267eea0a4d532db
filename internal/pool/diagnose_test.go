package pool

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"adit/internal/device/devicetest"
)

func TestARunOfRefusedSharesIsDiagnosed(t *testing.T) {
	always := func(reply string) func(int) string { return func(int) string { return reply } }
	needing := func(enough int) func(int) string {
		return func(zeros int) string { return fmt.Sprintf(`"result":%t,"reject-reason":""`, zeros >= enough) }
	}
	quoting := func(form string, difficulty func(zeros int) float64) func(int) string {
		return func(zeros int) string { return fmt.Sprintf(form, difficulty(zeros)) }
	}
	const nomp, miningcore = `"error":[23,"low difficulty share of %g"]`, `"error":{"code":23,"message":"low difficulty share (%g)"}`
	unrelated := func(zeros int) float64 { return 1e-10 * float64(3+zeros%4) }

	for name, c := range map[string]struct {
		algorithm string
		reply     func(zeros int) string // to a share of difficulty 2^zeros
		want      string
	}{
		"NOMP, another factor":       {"keccak", quoting(nomp, func(z int) float64 { return 128 * math.Exp2(float64(z)) / 4 }), "-m 4 would fit"},
		"Miningcore, another factor": {"skein", quoting(miningcore, func(z int) float64 { return math.Exp2(float64(z)) / 256 }), "-m 256 would fit"},
		"NOMP, -f too many":          {"skein", quoting(nomp, func(z int) float64 { return math.Exp2(float64(z)) }), "leave out -f and -m"},
		"some get through":           {"skein", needing(3), "-m 8 would fit"},
		"NOMP, another algorithm":    {"x11", quoting(nomp, unrelated), "check that this port is for x11\n"},
		"gostd for gostcoin":         {"gostd", quoting(nomp, unrelated), "try -a gostcoin"},
		"gostcoin for gostd":         {"gostcoin", always(`"error":[25,"Invalid share",null]`), "try -a gostd"},
		"groestl for dmd-gr":         {"groestl", always(`"result":false,"reject-reason":"Above target"`), "try -a dmd-gr"},
		"no hint from the pool":      {"skein", always(`"result":false`), "most often that of -m 256"},
		"duplicates":                 {"skein", always(`"error":[22,"duplicate share"]`), "no matter of algorithm or difficulty"},
		"stale shares":               {"skein", always(`"error":[21,"job not found"]`), ""},
		"a few":                      {"skein", needing(1), ""},
	} {
		inWorld(t, name, 1, func(w *world) {
			w.configs[0].Algorithm = devicetest.Algorithm(w.t, c.algorithm)
			w.options.FixedFactor = true
			w.pools[0].judge = func(share []string) string {
				zeros, _ := strconv.ParseInt(share[4], 16, 32)
				return c.reply(int(zeros))
			}
			w.start()
			for i := range 15 {
				w.submit(uint32(i%5), i%5)
			}
			if c.want == "" {
				w.expectLog("pool0:3333 refused", 0)
			} else {
				w.expectLog(c.want, 1)
			}
		})
	}
}
