package dialect

import (
	"testing"

	"adit/internal/algo"
)

func TestEveryAlgorithmHasItsDialectAndEveryDialectAnAlgorithm(t *testing.T) {
	table, unused := All(nil), All(nil)
	for _, a := range algo.All() {
		if table[a.Dialect] == nil {
			t.Errorf("%s names the dialect %q, which the table lacks", a.Name, a.Dialect)
		}
		delete(unused, a.Dialect)
	}
	for name := range unused {
		t.Errorf("no algorithm names the dialect %q", name)
	}
}
