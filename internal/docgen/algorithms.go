package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"adit/internal/algo"
	"adit/internal/algo/equihash"
)

// tableMark ends the part of the page that is written by hand.
const tableMark = "<!-- go run ./internal/docgen writes the rest. -->\n"

var merkleNames = map[algo.MerkleRule]string{
	algo.MerkleDouble: "double", algo.MerkleSingle: "single", algo.MerkleSHA3: "sha3", algo.MerkleGOST: "gost", algo.MerkleHeavy: "heavy",
}

var dialects = map[algo.Dialect]struct {
	name     string
	noMerkle bool // a job brings the root
}{
	algo.DialectPlain:      {name: "plain"},
	algo.DialectLBRY:       {name: "lbry"},
	algo.DialectHeavy:      {name: "heavy"},
	algo.DialectMjollnir:   {name: "mjollnir"},
	algo.DialectPhi2:       {name: "phi2"},
	algo.DialectDecred:     {"decred", true},
	algo.DialectSia:        {"sia", true},
	algo.DialectLogin:      {"cryptonight", true},
	algo.DialectWildKeccak: {"wildkeccak", true},
	algo.DialectZcash:      {"equihash", true},
}

func algorithmsPage(root fs.FS) (string, error) {
	old, err := fs.ReadFile(root, "docs/algorithms.md")
	if err != nil {
		return "", err
	}
	prose, _, _ := strings.Cut(string(old), tableMark)
	var page strings.Builder
	page.WriteString(prose + tableMark + `
| Name | Aliases | Stages | Header | Factor | Merkle | Dialect |
| --- | --- | --- | ---: | ---: | --- | --- |
`)
	for _, a := range algo.All() {
		dialect, merkle := dialects[a.Dialect], merkleNames[a.Merkle]
		if dialect.name == "" || merkle == "" {
			return "", fmt.Errorf("the dialect or the Merkle rule of %s needs a name in docgen", a.Name)
		}
		if dialect.noMerkle {
			merkle = "none"
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %.0f | %s | %s |\n",
			a.Name, strings.Join(a.Aliases, ", "), stages(a), headerSizes(a), a.DifficultyFactor, merkle, dialect.name)
	}
	page.WriteString("\n## Names that no longer mine their coin\n\n| Name | Why |\n| --- | --- |\n")
	for _, a := range algo.All() {
		if a.Outdated != "" {
			fmt.Fprintf(&page, "| `%s` | %s |\n", a.Name, a.Outdated)
		}
	}
	return page.String(), nil
}

// stages names the longest other algorithm that a chain begins with, unless that is about as short as its name.
func stages(a *algo.Algorithm) string {
	if a.Solves {
		return fmt.Sprintf("Equihash %d,%d", equihash.Zcash.N, equihash.Zcash.K)
	}
	if a.Order != nil {
		return "By the job, from: " + chain(a.Steps)
	}
	const worthNaming = 8
	starts := slices.DeleteFunc(algo.All(), func(b *algo.Algorithm) bool {
		n := len(b.Steps)
		return b.Order != nil || n < worthNaming || n >= len(a.Steps) || !slices.Equal(b.Steps, a.Steps[:n])
	})
	if len(starts) == 0 {
		return chain(a.Steps)
	}
	start := slices.MaxFunc(starts, func(b, c *algo.Algorithm) int { return cmp.Compare(len(b.Steps), len(c.Steps)) })
	return fmt.Sprintf("`%s`, %s", start.Name, chain(a.Steps[len(start.Steps):]))
}

// chain writes a step that repeats once, with its count.
func chain(steps []algo.Step) string {
	var names []string
	for len(steps) > 0 {
		name, count := stepName(steps[0]), 1
		for count < len(steps) && steps[count] == steps[0] {
			count++
		}
		if count > 1 {
			name += fmt.Sprint(" ×", count)
		}
		names, steps = append(names, name), steps[count:]
	}
	return strings.Join(names, ", ")
}

func stepName(step algo.Step) string {
	if step.Fork == nil {
		return step.Stage.Name
	}
	var arms []string
	for _, arm := range step.Fork.Arms {
		arms = append(arms, chain(arm))
	}
	return "(" + strings.Join(arms, " or ") + ")"
}

// headerSizes tries each size, since only the algorithm's forms know which they take.
func headerSizes(a *algo.Algorithm) string {
	const longest = 256
	var sizes []string
	for size := range longest {
		if _, err := a.For(make([]byte, size)); err == nil {
			sizes = append(sizes, fmt.Sprint(size))
		}
	}
	if len(sizes) > 2 {
		return sizes[0] + " to " + sizes[len(sizes)-1]
	}
	return strings.Join(sizes, " or ")
}
