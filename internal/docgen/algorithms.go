package main

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/work"
)

// tableMark ends the part of the page that is written by hand.
const tableMark = "<!-- go run ./internal/docgen writes the rest. -->\n"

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
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %.0f | %s | %s |\n",
			a.Name, strings.Join(a.Aliases, ", "), stages(a), headerSizes(a), a.DifficultyFactor, a.Merkle.Name, a.Dialect)
	}
	var onCPU []string
	for _, a := range algo.All() {
		if a.PrefersCPU {
			onCPU = append(onCPU, "`"+a.Name+"`")
		}
	}
	fmt.Fprintf(&page, "\n## Better on a CPU\n\nThese use the CPU by default, even on a rig with cards: %s.\n", strings.Join(onCPU, ", "))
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
	c, ok := a.Usual().(*chain.Chain)
	if !ok {
		return fmt.Sprint(a.Usual())
	}
	if c.Order != nil {
		return "By the job, from: " + describe(c.Steps)
	}
	const worthNaming = 8
	prefix, named := "", 0
	for _, other := range algo.All() {
		b, ok := other.Usual().(*chain.Chain)
		if !ok || b.Order != nil {
			continue
		}
		if n := len(b.Steps); n >= worthNaming && n > named && n < len(c.Steps) && slices.Equal(b.Steps, c.Steps[:n]) {
			prefix, named = "`"+other.Name+"`, ", n
		}
	}
	return prefix + describe(c.Steps[named:])
}

// describe writes a step that repeats once, with its count.
func describe(steps []chain.Step) string {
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

func stepName(step chain.Step) string {
	if step.Fork == nil {
		return step.Stage.Name
	}
	var arms []string
	for _, arm := range step.Fork.Arms {
		arms = append(arms, describe(arm))
	}
	return "(" + strings.Join(arms, " or ") + ")"
}

// headerSizes tries each size, since only the family knows which it takes.
func headerSizes(a *algo.Algorithm) string {
	const longest = 256
	var sizes []string
	for size := range longest {
		if _, err := a.Program(work.Header{Bytes: make([]byte, size)}); err == nil {
			sizes = append(sizes, fmt.Sprint(size))
		}
	}
	if len(sizes) > 2 {
		return sizes[0] + " to " + sizes[len(sizes)-1]
	}
	return strings.Join(sizes, " or ")
}
