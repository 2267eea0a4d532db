package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var repository = os.DirFS("../..")

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestGeneratedFilesAreFresh(t *testing.T) {
	for name, generate := range generated {
		if want, err := generate(repository); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if read(t, name) != want {
			t.Errorf("%s is stale; go run ./internal/docgen writes it anew", name)
		}
	}
}

func TestTablesFollowFromTheRecord(t *testing.T) {
	all, err := readRates(fstest.MapFS{
		"docs/data/h100.jsonl":     {Data: []byte(`{"algo":"b","hashes_per_second":8e9,"watts":500}` + "\n" + `{"algo":"a","hashes_per_second":2.5}` + "\n")},
		"docs/data/h100-peers.csv": {Data: []byte("algorithm,peer,ceiling\nb,2000000000,0\n")},
	})
	got := table(all, "Rate | Ratio | kH/J", func(r rate) []float64 { return []float64{r.Hashes, r.ratio(), r.Hashes / r.Watts / 1000} })
	const want = "| Algorithm | Rate | Ratio | kH/J |\n| --- | ---: | ---: | ---: |\n| a | 2.50 |  |  |\n| b | 8000000000 | 4.00 | 16000 |\n"
	if err != nil || got != want || all.meanRatio() != 4 {
		t.Errorf("got a mean of %v, %v, and\n%s", all.meanRatio(), err, got)
	}
	if _, err := all.named("a"); err == nil {
		t.Error("a headline needs a peer")
	}
}

var (
	link        = regexp.MustCompile(`\]\(([^):# ]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchors are a page's headings, as GitHub spells them in a link.
func anchors(page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestEveryLinkLeadsSomewhereAndEveryPageIsInTheREADME(t *testing.T) {
	pages, _ := fs.Glob(repository, "docs/*.md")
	pages = append(pages, "CHANGELOG.md")
	for _, page := range pages {
		if !strings.Contains(read(t, "README.md"), "]("+page+")") {
			t.Errorf("README.md does not link to %s", page)
		}
	}
	for _, page := range append(pages, "README.md") {
		for _, match := range link.FindAllStringSubmatch(read(t, page), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if text, err := fs.ReadFile(repository, target); err != nil || anchor != "" && !slices.Contains(anchors(string(text)), anchor) {
				t.Errorf("%s: %s leads nowhere", page, match[0][1:])
			}
		}
	}
}
