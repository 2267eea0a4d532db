package gpu

// A placement is the buffer that holds a queue of digests.
type placement struct {
	buffer   int
	backward bool // it fills the buffer from the far end
}

// assignBuffers lays a plan's queues of digests out in as few buffers as it can, each with room for a whole batch. The fewer
// they are, the longer a launch can be, and the less its start and its end cost.
//
// A launch with one sink writes each record over the one that it read. Two arms of a fork hold one batch in total, so
// they fill one buffer from both ends.
func (p *plan) assignBuffers() (byQueue map[queueID]placement, buffers int) {
	byQueue = map[queueID]placement{}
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
		next := placement{backward: true}
		for _, sink := range l.sinks {
			if _, placed := byQueue[sink]; placed || sink < firstDigests {
				continue
			}
			next.backward = !next.backward
			if !next.backward {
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
