package testenv

import (
	"encoding/csv"
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
)

var rebudget = flag.Bool("rebudget", false, "write the budgets of kernels anew")

// A count may stray from its budget by this share of it, or by so few.
const strayShare, strayFew = 0.02, 16

// KeepBudgets compares counts, by the name of what was counted, with a table. A count that has risen fails the test, and
// so does one that has fallen, since a loose budget would hide the next rise.
func KeepBudgets(t *testing.T, file string, columns []string, counts map[string][]int) {
	t.Helper()
	if *rebudget {
		writeBudgets(t, file, columns, counts)
	}
	budgets := readBudgets(t, file)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if budgets[name] == nil {
			t.Errorf("%s has no budget", name)
		}
		for i, budget := range budgets[name] {
			if count := counts[name][i]; float64(max(count-budget, budget-count)) > max(strayShare*float64(budget), strayFew) {
				t.Errorf("%s: %s is %d, and its budget %d", name, columns[i], count, budget)
			}
		}
		delete(budgets, name)
	}
	for name := range budgets {
		t.Errorf("%s has a budget, and is not made any more", name)
	}
	if t.Failed() {
		t.Log("If that is meant, run this test with -rebudget")
	}
}

func readBudgets(t *testing.T, file string) map[string][]int {
	f, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	rows, err := csv.NewReader(f).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	budgets := map[string][]int{}
	for _, row := range rows[1:] {
		for _, field := range row[1:] {
			n, err := strconv.Atoi(field)
			if err != nil {
				t.Fatal(err)
			}
			budgets[row[0]] = append(budgets[row[0]], n)
		}
	}
	return budgets
}

func writeBudgets(t *testing.T, file string, columns []string, counts map[string][]int) {
	rows := [][]string{append([]string{"kernel"}, columns...)}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		row := []string{name}
		for _, n := range counts[name] {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	f, err := os.Create(file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := csv.NewWriter(f).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
}
