package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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

// splitLogins writes the login of a URL or of --userpass as --user and --pass.
func splitLogins(given []assignment) (split []assignment, err error) {
	for _, a := range given {
		var user, password string
		hasPassword := false
		switch a.name {
		case "url":
			if a.text, user, password, err = pool.SplitURL(a.text); err != nil {
				return nil, fmt.Errorf("%s: %w", a.place, err)
			}
			split, hasPassword = append(split, a), password != ""
		case "userpass":
			if user, password, hasPassword = strings.Cut(a.text, ":"); !hasPassword {
				return nil, fmt.Errorf("%s: must be USER:PASS", a.place)
			}
		default:
			split = append(split, a)
		}
		if user != "" {
			split = append(split, assignment{named("user"), user, a.place})
		}
		if hasPassword {
			split = append(split, assignment{named("pass"), password, a.place})
		}
	}
	return split, nil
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
	s.Pools = slices.Concat(first, second)
	return s.settleTimeLimit()
}

// makePools lets each pool inherit the login of the one before.
func (s *Settings) makePools(drafts [][]assignment) (pools []pool.Config, err error) {
	var before pool.Config
	for _, draft := range drafts {
		p := s.common
		p.User, p.Password = before.User, before.Password
		for _, a := range draft {
			if err := a.apply(s, &p); err != nil {
				return nil, err
			}
		}
		pools, before = append(pools, p), p
	}
	return pools, nil
}

// borrowUser keeps a pool that has no user from mining for nobody. A password, and a node's login, stay with the
// source that gave them.
func (s *Settings) borrowUser(pools, from []pool.Config) {
	isPool := func(p pool.Config) bool { return strings.HasPrefix(p.URL, "stratum") }
	if len(from) == 0 || from[0].User == "" || !isPool(from[0]) {
		return
	}
	for i := range pools {
		if pools[i].User == "" && isPool(pools[i]) {
			pools[i].User = from[0].User
			s.note("%s has no user, and takes that of %s, without its password", pools[i].URL, from[0].URL)
		}
	}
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
