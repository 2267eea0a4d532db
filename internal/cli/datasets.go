package cli

import (
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/report"
	"adit/internal/work"
)

// smallDatasetBytes is the size of the made-up datasets, which a CPU builds at once. A real one takes it many minutes.
const smallDatasetBytes = 1 << 20

var smallDataset = fmt.Sprintf("a made-up dataset of %d MiB", smallDatasetBytes>>20)

// A heightOption is --height.
type heightOption struct {
	height uint64
	flag   *pflag.Flag // nil on a command line that lacks the option
}

func (o *heightOption) addTo(flags *pflag.FlagSet) {
	flags.Var(config.Whole(&o.height, math.MaxUint32), "height", "the block's height, where that picks the dataset (default about today's)")
	o.flag = flags.Lookup("height")
}

func (o heightOption) given() bool { return o.flag != nil && o.flag.Changed }

// check refuses a height that none of the algorithms has a use for, or that one cannot hash at.
func (o heightOption) check(algorithms ...*algo.Algorithm) error {
	used := false
	for _, a := range algorithms {
		if o.given() && a.UsesHeight() {
			used = true
			if _, err := a.Program(o.apply(a, a.Sample())); err != nil {
				return fmt.Errorf("--height: %w", err)
			}
		}
	}
	if o.given() && !used {
		return fmt.Errorf("--height: a %s hash does not depend on the height", algorithms[0].Name)
	}
	return nil
}

// apply gives a header the height, or else today's, if its algorithm needs one.
func (o heightOption) apply(a *algo.Algorithm, h work.Header) work.Header {
	if a.UsesHeight() {
		h.Height = a.Sample().Height
		if o.given() {
			h.Height = o.height
		}
	}
	return h
}

// explainDefault says which height stands in for a missing one.
func (o heightOption) explainDefault(a *algo.Algorithm, log report.Log) {
	if a.UsesHeight() && !o.given() {
		log.Infof("A %s hash depends on its block's height. This is for %d, about today's; --height names another", a.Name, a.Sample().Height)
	}
}
