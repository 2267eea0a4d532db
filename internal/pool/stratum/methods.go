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
		return s.unusableJob(m.Method, fmt.Errorf("it is no job for %s", s.Algorithm.Name))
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
		if err := s.setExtranonce(m.Params, 0); err != nil {
			return s.malformed(m.Method, err) // the jobs that follow would be hashed with the wrong one
		}
	case "mining.set_version_mask":
		err = s.narrowVersionMask(m.Params)
	case "client.reconnect":
		return s.reconnect(m.Params)
	case "client.show_message":
		if texts, err := parseParams(m.Params, 1); err == nil {
			var text string
			_ = json.Unmarshal(texts[0], &text) // what is no text stays empty
			s.Log.Infof("MESSAGE FROM SERVER: %s", s.Password.Quote(text))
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
		return s.unusable(m.Method, err)
	}
	return nil
}

func (s *session) notify(params json.RawMessage) (err error) {
	j := &job{terms: terms{goal: s.goal.Load()}, arrived: time.Now()}
	if j.notice, j.clean, err = parseNotify(params, s.Algorithm.Dialect); err != nil {
		return s.unusableJob("mining.notify", err)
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
