package stratum

import "encoding/json"

// Dispatch hands a reply to its caller, and serves the methods that dialects have in common.
func (s *Session) Dispatch(m Message) error {
	switch m.Method {
	case "":
		if handle := s.forget(m.replyID()); handle != nil {
			return handle(m)
		}
		if r, refused := m.Refusal(); refused {
			s.Log.Warnf("The pool reports an error: %s", s.Password.Quote(r.Message))
		}
		return nil
	case "mining.set_difficulty":
		return s.WithFirstParam(m, s.changeDifficulty)
	case "mining.set_target":
		return s.WithFirstParam(m, s.changeTarget)
	case "client.reconnect":
		return s.reconnect(m.Params)
	case "client.show_message":
		if value, err := firstParam(m.Params); err == nil {
			var text string
			_ = json.Unmarshal(value, &text) // what is no text stays empty
			s.Log.Infof("MESSAGE FROM SERVER: %s", s.Password.Quote(text))
		}
		return s.respond(response{ID: m.ID, Result: true})
	case "client.get_version":
		return s.respond(response{ID: m.ID, Result: s.UserAgent})
	case "client.get_algo":
		return s.respond(response{ID: m.ID, Result: s.Algorithm.Name})
	case "mining.ping":
		return s.respond(response{ID: m.ID, Result: "pong"})
	default:
		s.Log.Debugf("The pool called %s, which is not supported", s.Password.Quote(m.Method))
		return s.respond(response{ID: m.ID, Error: []any{38, "unknown method", nil}})
	}
}
