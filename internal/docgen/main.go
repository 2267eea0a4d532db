// Docgen writes the parts of the documentation that follow from something else. Run it in the repository's root:
//
//	go run ./internal/docgen
package main

import (
	"io/fs"
	"log"
	"os"
)

// generated has the new text of each file, which is worked out from the repository.
var generated = map[string]func(root fs.FS) (string, error){
	"docs/algorithms.md":  algorithmsPage,
	"docs/performance.md": performancePage,
	"README.md":           readme,
	"docs/speed.svg":      speedChart,
}

func main() {
	log.SetFlags(0)
	for path, generate := range generated {
		text, err := generate(os.DirFS("."))
		if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}
