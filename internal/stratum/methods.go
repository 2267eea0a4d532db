package stratum

import (
	"encoding/json"
	"fmt"
	"time"

	"adit/internal/algo"
)

// serve acts on a request from the pool.
func (s *session) serve(m message) error {
	if s.speaksLogin() && m.Method == "job" {
		return s.takeBlob(m.Params)
	}
	if s.speaksLogin() && m.Method == "mining.notify" {
		return s.malformed(m.Method, fmt.Errorf("it is no job for %s", s.Algorithm.Name))
	}
	var err error
	switch m.Method {
	case "mining.notify":
		return s.notify(m.Params)
	case "mining.set_difficulty":
		err = s.changeDifficulty(m.Params)
	case "mining.set_target":
		err = s.changeTarget(m.Params)
	case "mining.set_extranonce":
		err = s.setExtranonce(m.Params, 0)
	case "mining.set_version_mask":
		err = s.narrowVersionMask(m.Params)
	case "client.reconnect":
		return s.reconnect(m.Params)
	case "client.show_message":
		var texts []string
		if json.Unmarshal(m.Params, &texts) == nil && len(texts) > 0 {
			s.Log.Infof("MESSAGE FROM SERVER: %s", s.Password.Quote(texts[0]))
		}
		return s.respond(response{ID: m.ID, Result: true})
	case "client.get_version":
		return s.respond(response{ID: m.ID, Result: s.Agent})
	case "client.get_algo":
		return s.respond(response{ID: m.ID, Result: s.Algorithm.Name})
	case "mining.ping":
		return s.respond(response{ID: m.ID, Result: "pong"})
	default:
		s.Log.Debugf("The pool called %s, which is not supported", s.Password.Quote(m.Method))
		return s.respond(response{ID: m.ID, Error: []any{38, "unknown method", nil}})
	}
	if err != nil {
		return s.malformed(m.Method, err)
	}
	return nil
}

func (s *session) changeDifficulty(params json.RawMessage) error {
	d, err := parseDifficulty(params)
	if err != nil || d == s.difficulty && s.established() {
		return err
	}
	s.setDifficulty(d)
	if plain := d * s.DifficultyScale / s.Algorithm.DifficultyFactor; plain != d {
		s.Log.Infof("Stratum difficulty set to %g (%.5f)", d, plain)
	} else {
		s.Log.Infof("Stratum difficulty set to %g", d)
	}
	return nil
}

func (s *session) setDifficulty(d float64) {
	s.difficulty = d
	s.target.Store(new(algo.TargetForDifficulty(d*s.DifficultyScale, s.Algorithm.DifficultyFactor)))
}

// changeTarget takes a target as it is: it leaves no doubt for a difficulty factor to settle.
func (s *session) changeTarget(params json.RawMessage) error {
	target, err := parseTarget(params)
	if err != nil {
		return err
	}
	s.target.Store(&target)
	s.difficulty = algo.Difficulty(target, s.Algorithm.DifficultyFactor)
	s.Log.Infof("Stratum difficulty set to %.6g", s.difficulty)
	return nil
}

func (s *session) notify(params json.RawMessage) (err error) {
	j := &job{terms: terms{target: *s.target.Load(), difficulty: s.difficulty}, arrived: time.Now()}
	if j.notice, j.clean, err = parseNotify(params, s.Algorithm.Dialect); err != nil {
		return s.malformed("mining.notify", err)
	}
	if s.Algorithm.Dialect == algo.DialectHeavy {
		j.vote = s.Vote
	}
	return s.receive(j)
}

// receive admits a job, or keeps it until the login has been accepted.
func (s *session) receive(j *job) error {
	if !s.loggedIn {
		s.early = j
		return nil
	}
	return s.admit(j)
}
