package stratum

import (
	"encoding/json"
	"slices"
	"time"

	"adit/internal/algo"
	"adit/internal/report"
)

// maxLiveJobs is how many jobs stay valid on a pool that never sends a clean one.
const maxLiveJobs = 64

// serve acts on a request from the pool.
func (s *session) serve(m message) error {
	var err error
	switch m.Method {
	case "mining.notify":
		err = s.notify(m.Params)
	case "mining.set_difficulty":
		err = s.changeDifficulty(m.Params)
	case "mining.set_extranonce":
		s.extranonce, err = parseExtranonce(m.Params, 0)
	case "client.show_message":
		var texts []string
		if json.Unmarshal(m.Params, &texts) == nil && len(texts) > 0 {
			s.Log.Infof("MESSAGE FROM SERVER: %s", s.quote(texts[0]))
		}
		return s.respond(response{ID: m.ID, Result: true})
	case "client.get_version":
		return s.respond(response{ID: m.ID, Result: s.Agent})
	case "client.get_algo":
		return s.respond(response{ID: m.ID, Result: s.Algorithm.Name})
	case "mining.ping":
		return s.respond(response{ID: m.ID, Result: "pong"})
	default:
		s.Log.Debugf("The pool called %s, which is not supported", s.quote(m.Method))
		return s.respond(response{ID: m.ID, Error: []any{38, "unknown method", nil}})
	}
	if err != nil {
		return s.malformed(m.Method, err)
	}
	return nil
}

func (s *session) changeDifficulty(params json.RawMessage) error {
	d, err := parseDifficulty(params)
	if err != nil || d == s.difficulty && len(s.live) > 0 {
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

func (s *session) notify(params json.RawMessage) (err error) {
	j := &job{target: *s.target.Load(), arrived: time.Now(), session: s}
	if j.notice, j.clean, err = parseNotify(params); err != nil {
		return err
	}
	if s.subscribed {
		s.publish(j)
	} else {
		s.early = j
	}
	return nil
}

func (s *session) publish(j *job) {
	j.extranonce = s.extranonce
	newBlock := len(s.live) == 0 || s.live[len(s.live)-1].previous != j.previous
	for i, older := range s.live {
		if j.voids(older) || len(s.live)-i >= maxLiveJobs {
			older.void.Store(true)
		}
	}
	s.live = append(slices.DeleteFunc(s.live, (*job).Void), j)
	s.offer(j)

	if height := j.height(); newBlock && height > 0 {
		s.Log.Routinef("%s block %d, diff %s", s.Algorithm.Name, height, report.Difficulty(j.networkDifficulty()))
	}
}
