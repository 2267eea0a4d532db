package cpu

// batchLanes is how many nonces go through one run at a time.
const batchLanes = 256

// A row is one 32-bit word of each nonce in a batch.
type row = [batchLanes]uint32

// A program is a compiled run of stages, which all workers share.
type program interface {
	newRunner() runner
	close()
}

// A runner is one worker's copy of a program.
type runner interface {
	// SetJob does the work that does not depend on the nonce.
	SetJob(header []uint64)
	// Run takes the nonce and the digest, and gives the graph's outputs, for at least the first lanes of each row.
	Run(in, out []row, lanes int)
}
