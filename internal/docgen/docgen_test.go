package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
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

func TestARowOfSpeedsMustAddUp(t *testing.T) {
	const head = "| Algorithm | adit | ccminer | Ratio |\n| --- | ---: | ---: | ---: |\n"
	if got, err := readSpeeds(head + "| x11 | 3,010 | 1,500 | 2.0 |\n"); err != nil || !slices.Equal(got, []speed{{"x11", "2.0", 2}}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, row := range []string{"| x11 | 330 | 150 | 2.0 |\n", "| x11 | 300 | | 2.0 |\n", "| x11 | 300 |\n", ""} {
		if got, err := readSpeeds(head + row); err == nil {
			t.Errorf("%q gave %v", row, got)
		}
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
