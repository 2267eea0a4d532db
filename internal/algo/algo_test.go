package algo_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/scalar"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

func forEach(t *testing.T, test func(t *testing.T, a *algo.Algorithm)) {
	for _, a := range algo.All() {
		t.Run(a.Name, func(t *testing.T) { test(t, a) })
	}
}

func checkHash(t *testing.T, a *algo.Algorithm, row vectors.Pow) {
	t.Helper()
	if got, err := a.Hash(scalar.Native, work.Header{Bytes: row.Header, Dataset: a.Sample().Dataset}); err != nil || got != row.Hash {
		t.Errorf("header %x: got %x, %v; want %x", row.Header, got, err, row.Hash)
	}
}

func TestKnownHashes(t *testing.T) {
	forEach(t, func(t *testing.T, a *algo.Algorithm) {
		rows := vectors.Pows(a.Name)
		if a.Usual().Info().Slow {
			rows = rows[max(len(rows)-1, 0):] // the CPU's exhaustive tests take them all through compiled code
		}
		for _, block := range vectors.Blocks(a.Name) {
			rows = append(rows, block.Pow)
		}
		if len(rows) == 0 && !a.IsGenerated() {
			t.Fatal("no known answers")
		}
		for _, row := range rows {
			checkHash(t, a, row)
		}
	})
}

// The devices' tests look for missed nonces. This one pins each nonce's place, and the edge of the target.
func TestKnownNoncesMeetTheirTargets(t *testing.T) {
	forEach(t, func(t *testing.T, a *algo.Algorithm) {
		scans := a.Answers().Scans
		if len(scans) == 0 && !a.Usual().Info().Slow && a.Sample().Dataset == nil && !a.IsGenerated() {
			t.Fatal("no known scans")
		}
		for _, scan := range scans {
			for _, nonce := range append([]uint32{scan.First, scan.First + 1}, scan.Nonces...) {
				binary.LittleEndian.PutUint32(scan.Header.Bytes[a.Usual().Info().NonceOffset:], nonce)
				hash, err := a.Hash(scalar.Native, scan.Header)
				if want := slices.Contains(scan.Nonces, nonce); err != nil || scan.Target.MetBy(hash) != want {
					t.Fatalf("nonce %d: hash %x, %v; should meet %v: %t", nonce, hash, err, scan.Target, want)
				}
			}
		}
	})
}

func TestMerkleRoots(t *testing.T) {
	covered := map[*algo.MerkleRule]bool{}
	forEach(t, func(t *testing.T, a *algo.Algorithm) {
		for _, row := range vectors.Merkles(a.Name) {
			covered[a.Merkle] = true
			if got := a.Merkle.Root(row.Coinbase, row.Branches); got != row.Root {
				t.Errorf("%d branches: got %x, want %x", len(row.Branches), got, row.Root)
			}
		}
	})
	forEach(t, func(t *testing.T, a *algo.Algorithm) {
		if a.Merkle.Root != nil && !covered[a.Merkle] {
			t.Error("its rule has no known answer")
		}
	})
}

func forEachChain(t *testing.T, test func(t *testing.T, a *algo.Algorithm, c *chain.Chain)) {
	forEach(t, func(t *testing.T, a *algo.Algorithm) {
		if c, ok := a.Usual().(*chain.Chain); ok {
			test(t, a, c)
		}
	})
}

func TestTheSampleOrdersEachStageOnce(t *testing.T) {
	forEachChain(t, func(t *testing.T, a *algo.Algorithm, c *chain.Chain) {
		steps := c.StepsFor(a.Sample().Bytes)
		missing := func(s chain.Step) bool { return !slices.Contains(steps, s) }
		if c.Order != nil && c.Slow { // a job takes only some of the memory-hard stages
			if slices.ContainsFunc(c.Order.First, missing) {
				t.Error("it lacks a stage that can come first")
			}
			return
		}
		if len(steps) != len(c.Steps) || slices.ContainsFunc(c.Steps, missing) {
			t.Errorf("its %d steps are not the algorithm's %d", len(steps), len(c.Steps))
		}
	})
}

func TestOrdersStartWithADeclaredStage(t *testing.T) {
	forEachChain(t, func(t *testing.T, a *algo.Algorithm, c *chain.Chain) {
		if c.Order == nil {
			return
		}
		seen := map[chain.Step]bool{}
		for _, row := range vectors.Pows(a.Name) {
			seen[c.Order.Steps(row.Header)[0]] = true
		}
		if len(seen) != len(c.Order.First) || slices.ContainsFunc(c.Order.First, func(s chain.Step) bool { return !seen[s] }) {
			t.Errorf("%d stages come first in the known answers, and they are not the %d declared", len(seen), len(c.Order.First))
		}
	})
}

func TestNamesAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	forEach(t, func(t *testing.T, a *algo.Algorithm) {
		for _, name := range append([]string{a.Name}, a.Aliases...) {
			if seen[name] {
				t.Errorf("%s is taken", name)
			}
			seen[name] = true
		}
	})
}

func TestHashIsSafeForConcurrentUse(t *testing.T) {
	a := devicetest.Algorithm(t, "tribus")
	var group sync.WaitGroup
	for _, row := range vectors.Pows(a.Name) {
		group.Go(func() { checkHash(t, a, row) })
	}
	group.Wait()
}

func TestHashRefusesAWrongLength(t *testing.T) {
	_, err := devicetest.Algorithm(t, "skein").Hash(scalar.Native, work.Header{Bytes: make([]byte, 79)})
	if want := "a skein header has 80 bytes, not 79"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestEveryNameFindsItsAlgorithm(t *testing.T) {
	for _, a := range algo.All() {
		for _, name := range append([]string{a.Name}, a.Aliases...) {
			if got := devicetest.Algorithm(t, strings.ToUpper(name)); got != a {
				t.Errorf("%s finds %s, not %s", name, got.Name, a.Name)
			}
		}
	}
}

func TestLookupSuggestsTheNearestName(t *testing.T) {
	_, err := algo.Lookup("Gostcion")
	if want := `unknown algorithm "Gostcion"; did you mean gostcoin?`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	for _, name := range []string{"", "\xff\n", strings.Repeat("é", 1<<20)} {
		if _, err := algo.Lookup(name); err == nil || len(err.Error()) > 100 {
			t.Errorf("a name of %d bytes: got %.200v, want a short error", len(name), err)
		}
	}
}

func TestPoolsSpellings(t *testing.T) {
	for spelling, want := range map[string]string{
		"myriad-groestl": "myr-gr", "groestl-myriad": "myr-gr", "myrgr": "myr-gr", "x16r-v2": "x16rv2", "Lyra2-REv2": "lyra2v2",
		"sha512/256d": "sha512256d", "sha3-256d": "sha3d", "Blake256r8": "blakecoin", "Blake256r14": "blake", "Blake256r8vnl": "vanilla",
		"fugue": "fugue256", "scryptjane": "scrypt-jane", "SHA256AsicBoost": "sha256d", "cn/0": "cryptonight",
	} {
		if got := devicetest.Algorithm(t, spelling).Name; got != want {
			t.Errorf("%s is %s, want %s", spelling, got, want)
		}
	}
}

func TestADifferentHashIsNoTypo(t *testing.T) {
	for want, names := range map[string]string{
		"is not supported":        "verthash RandomX rx/0 yespowerRES yescryptR8G scryptn scrypt-n sha256dt sha3t x22i x18 lyra2zz blake3 cn/r",
		"'adit algos' lists them": "x19 x16rv3 lyra2v4 zcash skein3 quantum",
	} {
		for name := range strings.FieldsSeq(names) {
			if _, err := algo.Lookup(name); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestLeocoinsSchedule(t *testing.T) {
	header := make([]byte, 80)
	for _, time := range []uint32{1402845776, 1420000000, 1500000000} {
		binary.LittleEndian.PutUint32(header[68:], time)
		got, err := devicetest.Algorithm(t, "scrypt-jane:leo").Program(work.Header{Bytes: header})
		if want, _ := devicetest.Algorithm(t, "scrypt-jane:1402845776,4,30").Program(work.Header{Bytes: header}); err != nil || got != want {
			t.Errorf("at %d: %v, %v", time, got, err)
		}
	}
}

func BenchmarkGOSTMerkleRoot(b *testing.B) {
	a := devicetest.Algorithm(b, "gostcoin")
	for b.Loop() {
		a.Merkle.Root(make([]byte, 150), make([][32]byte, 3))
	}
}
