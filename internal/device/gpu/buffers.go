package gpu

// A place is where a queue of digests lies.
type place struct {
	buffer   int
	backward bool // it fills the buffer from the far end
}

// places lays a plan's queues of digests out in as few buffers as it can, each with room for a whole batch. The fewer
// they are, the longer a launch can be, and the less its start and its end cost.
//
// A launch with one sink writes each record over the one that it read. Two arms of a fork have a batch between them, so
// they fill one buffer from both ends.
func (p *plan) places() (byQueue map[queueID]place, buffers int) {
	byQueue = map[queueID]place{}
	var users []int // of each buffer
	take := func() int {
		for buffer, n := range users {
			if n == 0 {
				return buffer
			}
		}
		users = append(users, 0)
		return len(users) - 1
	}
	for _, l := range p.launches {
		if l.source != nonceRange && l.unit.exit().Arms == 1 {
			byQueue[l.sinks[0]] = byQueue[l.source]
			continue
		}
		next := place{backward: true}
		for _, sink := range l.sinks {
			if _, placed := byQueue[sink]; placed || sink < firstDigests {
				continue
			}
			if next.backward = !next.backward; !next.backward {
				next.buffer = take()
			}
			byQueue[sink] = next
			users[next.buffer]++
		}
		if l.source != nonceRange {
			users[byQueue[l.source].buffer]--
		}
	}
	return byQueue, len(users)
}
