package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"adit/internal/pool"
	"adit/internal/report"
)

// Load reads the command line and the config file that it names; or, if it names neither a file nor a pool, the
// default file, which may be none. It also returns the words that belong to no option. Those are not for the log,
// since one may be a password that has lost its -p.
func Load(ctx context.Context, args []string, defaultFile string, checks Checks) (s *Settings, stray []string, err error) {
	given, stray, err := parseArguments(args)
	if err != nil {
		return nil, nil, err
	}
	location := ""
	given = slices.DeleteFunc(given, func(a assignment) bool {
		if a.name == "config" {
			location = a.text
		}
		return a.name == "config"
	})
	line, err := groupByPool(given)
	if err != nil {
		return nil, nil, err
	}

	// The command line alone says whether there is a file to read, and how to reach it.
	alone := Default(checks)
	if err := alone.applyAll(line.global); err != nil {
		return nil, nil, err
	}
	if alone.Action != Mine {
		return alone, stray, nil
	}
	useDefault := location == "" && len(line.pools) == 0 && !alone.Benchmark && len(stray) == 0
	if useDefault {
		location = defaultFile
	}

	s = Default(checks)
	var file source
	if location != "" {
		file, err = s.readFile(ctx, location, alone.Connection)
		if err != nil {
			return nil, nil, err
		}
	}
	if err := s.merge(line, file); err != nil {
		return nil, nil, err
	}
	if len(stray) > 0 {
		s.note("Ignoring %s on the command line", report.Count(len(stray), "stray word"))
	}
	if useDefault && location != "" {
		err = s.checkDefaultFile(location)
	}
	return s, stray, err
}

func (s *Settings) readFile(ctx context.Context, location string, via pool.Options) (source, error) {
	name, data, err := load(ctx, location, via)
	if err != nil {
		return source{}, fmt.Errorf("cannot read the config: %w", err)
	}
	given, err := parseFile(name, data, s)
	if err != nil {
		return source{}, err
	}
	return groupByPool(given)
}

// checkDefaultFile refuses the sample that comes with ccminer, which has its author's wallet under the word "donate".
func (s *Settings) checkDefaultFile(path string) error {
	for _, p := range s.Pools {
		if strings.Contains(p.User+" "+p.Password, "donate") {
			return fmt.Errorf("%s looks like ccminer's sample, which mines for its author; edit it, or name it with -c", path)
		}
		payee := " for " + quote(p.User)
		if isNode(p) {
			payee = "" // a node's RPC user is secret, and is not who is paid
		}
		s.note("No pool is given, so %s is used: mining%s at %s", path, payee, redact(p.URL))
	}
	return nil
}

func (s *Settings) merge(line, file source) error {
	pools := len(line.pools) + len(file.pools)
	if pools > pool.MaxPools {
		return errTooManyPools
	}
	s.Connection = pool.DefaultOptions(pools)
	if err := s.applyAll(s.override(file.global, line.global)); err != nil {
		return err
	}
	return errors.Join(s.settlePools(line, file), s.Settle())
}

// Settle works out what depends on several options, once all of them are set.
func (s *Settings) Settle() error {
	s.settlePorts()
	if s.Cards.MaxCelsius > 0 && s.Cards.ResumeCelsius > s.Cards.MaxCelsius {
		return errors.New("--resume-temp is above --max-temp")
	}
	return s.settleParameters()
}

// settleParameters writes cpuminer-opt's options into the algorithm's name.
func (s *Settings) settleParameters() error {
	given := s.parameters
	switch {
	case given == [3]string{}:
		return nil
	case s.Algorithm == "" || strings.Contains(s.Algorithm, ":") || strings.Contains(given[0]+given[1], ","):
		return errors.New("--param-n and --param-r take a number each; they and --param-key need -a with a plain name")
	}
	s.Algorithm, s.parameters = s.Algorithm+":"+strings.Join(given[:], ","), [3]string{}
	return nil
}

func (s *Settings) applyAll(given []assignment) error {
	for _, a := range given {
		if err := a.apply(s, new(Pool)); err != nil {
			return err
		}
	}
	return nil
}

// override joins the file's assignments to the command line's, less those that the command line makes too.
func (s *Settings) override(file, line []assignment) []assignment {
	last := map[string]assignment{}
	for _, a := range line {
		last[a.setting()] = a
	}
	kept := slices.DeleteFunc(slices.Clone(file), func(loser assignment) bool {
		winner, contested := last[loser.setting()]
		if contested && loser.ignored == "" && (winner.option != loser.option || winner.text != loser.text) {
			s.note("The command line's %s wins over the config file's %s", winner, loser)
		}
		return contested
	})
	return append(kept, line...)
}
