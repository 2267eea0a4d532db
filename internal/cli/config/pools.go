package config

import (
	"errors"
	"fmt"
	"slices"

	"adit/internal/pool"
)

const maxPools = 64

var errTooManyPools = fmt.Errorf("there are more than %d pools", maxPools)

// A source is what the command line or the file says, sorted into what holds for the run and what for each pool.
type source struct {
	global []assignment
	pools  [][]assignment
	loose  []assignment // about a pool, where the source names none
}

// sortOut gives each pool's option to the latest URL, and those before any URL to the first.
func sortOut(given []assignment) (s source, err error) {
	if given, err = splitLogins(given); err != nil {
		return s, err
	}
	for _, a := range given {
		switch last := len(s.pools) - 1; {
		case !a.ofOnePool():
			s.global = append(s.global, a)
		case a.name == "url":
			s.pools, s.loose = append(s.pools, append(s.loose, a)), nil
		case last < 0:
			s.loose = append(s.loose, a)
		default:
			s.pools[last] = append(s.pools[last], a)
		}
	}
	return s, nil
}

// settlePools makes the command line's pools and then the file's. Options about a pool in a source that names none go
// to the other's first.
func (s *Settings) settlePools(line, file source) error {
	if len(file.pools) > 0 {
		file.pools[0] = s.overrule(file.pools[0], line.loose)
	}
	if len(line.pools) > 0 {
		line.pools[0] = s.overrule(file.loose, line.pools[0])
	}
	first, err := s.makePools(line.pools)
	if err != nil {
		return err
	}
	second, err := s.makePools(file.pools)
	if err != nil {
		return err
	}
	s.borrowUser(first, second)
	s.borrowUser(second, first)
	for _, p := range slices.Concat(first, second) {
		s.Pools = append(s.Pools, p.Config)
	}
	return s.settleTimeLimit()
}

func (s *Settings) makePools(lists [][]assignment) ([]draft, error) {
	drafts := make([]draft, len(lists))
	for i, given := range lists {
		d := &drafts[i]
		d.Config = s.common
		for _, a := range given {
			if err := a.apply(s, &d.Config); err != nil {
				return nil, err
			}
			d.record(a)
		}
		if s.allTLS {
			d.URL = withTLS(d.URL)
		}
	}
	s.shareLogins(drafts)
	return drafts, nil
}

// settleTimeLimit makes a lone pool's limit the run's, which counts from the first hash and not from the first job.
func (s *Settings) settleTimeLimit() error {
	enabled := func(p pool.Config) bool { return !p.Disabled }
	i := slices.IndexFunc(s.Pools, enabled)
	switch {
	case s.Benchmark || len(s.Pools) == 0:
		s.TimeLimit = s.common.TimeLimit
	case i < 0:
		return errors.New("every pool is disabled")
	case !slices.ContainsFunc(s.Pools[i+1:], enabled):
		s.TimeLimit, s.Pools[i].TimeLimit = s.Pools[i].TimeLimit, 0
	}
	return nil
}
