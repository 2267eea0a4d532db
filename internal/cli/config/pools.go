package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"adit/internal/pool"
)

var errTooManyPools = fmt.Errorf("there are more than %d pools", pool.MaxPools)

// A source is what the command line or the file says, sorted into what holds for the run and what for each pool.
type source struct {
	global     []assignment
	pools      [][]assignment
	unattached []assignment // options of a pool, where the source has no URL
}

// groupByPool gives each pool's option to the latest URL, and those before any URL to the first.
func groupByPool(given []assignment) (s source, err error) {
	given, err = splitLogins(given)
	if err != nil {
		return s, err
	}
	for _, a := range given {
		switch last := len(s.pools) - 1; {
		case !a.is(perPool):
			s.global = append(s.global, a)
		case a.name == "url":
			s.pools, s.unattached = append(s.pools, append(s.unattached, a)), nil
		case last < 0:
			s.unattached = append(s.unattached, a)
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
		file.pools[0] = s.override(file.pools[0], line.unattached)
	}
	if len(line.pools) > 0 {
		line.pools[0] = s.override(file.unattached, line.pools[0])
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
	drafts := slices.Concat(first, second)
	s.addWorkers(drafts)
	for _, p := range drafts {
		s.Pools = append(s.Pools, p.Pool)
	}
	if err := s.fillInHostname(); err != nil {
		return err
	}
	return cmp.Or(s.checkTemplates(), s.settleTimeLimit())
}

func (s *Settings) makePools(lists [][]assignment) ([]poolDraft, error) {
	drafts := make([]poolDraft, len(lists))
	for i, given := range lists {
		d := &drafts[i]
		d.Pool = s.common
		for _, a := range given {
			if err := a.apply(s, &d.Pool); err != nil {
				return nil, err
			}
			d.record(a)
		}
		if err := s.completeURL(d); err != nil {
			return nil, err
		}
	}
	s.shareLogins(drafts)
	return drafts, nil
}

// settleTimeLimit makes the pools' limit the run's if they all have the same and none has a backup to move to. The run's
// counts from the first hash, and not from the first job.
func (s *Settings) settleTimeLimit() error {
	enabled := slices.DeleteFunc(slices.Clone(s.Pools), func(p Pool) bool { return p.Disabled })
	switch {
	case s.Benchmark || len(s.Pools) == 0:
		s.TimeLimit = s.common.TimeLimit
		return nil
	case len(enabled) == 0:
		return errors.New("every pool is disabled")
	}
	taken := map[string]bool{}
	for _, p := range enabled {
		devices := p.group()
		if taken[devices] || p.TimeLimit != enabled[0].TimeLimit {
			return nil
		}
		taken[devices] = true
	}
	s.TimeLimit = enabled[0].TimeLimit
	for i := range s.Pools {
		s.Pools[i].TimeLimit = 0
	}
	return nil
}

// group is the same for pools that name the same devices in the same way.
func (p Pool) group() string {
	return strings.ToLower(fmt.Sprint(slices.Sorted(slices.Values(p.Devices))))
}

// ConnectionFor is Connection with the defaults for a group of so many pools.
func (s *Settings) ConnectionFor(pools int) pool.Options {
	o, usual := s.Connection, pool.DefaultOptions(pools)
	if !s.given.retries {
		o.Retries = usual.Retries
	}
	if !s.given.retryPause {
		o.RetryPause = usual.RetryPause
	}
	if !s.given.timeout {
		o.Timeout = usual.Timeout
	}
	return o
}
