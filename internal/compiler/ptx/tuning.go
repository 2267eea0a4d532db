package ptx

// A Tuning changes the compiler's choices for one kernel. A zero field leaves its choice alone. No choice changes
// what the kernel computes.
type Tuning struct {
	Offload int `json:",omitempty"` // added to offloadPolicy.maxCost
	Bias    int `json:",omitempty"` // added to offloadPolicy.bias, in hundredths
	Unroll  int `json:",omitempty"` // how often the sizes of the loop policy are doubled, or halved if negative

	Threads int `json:",omitempty"` // in a block
	Blocks  int `json:",omitempty"` // that must fit on an SM, which caps the registers

	TableBytes int `json:",omitempty"` // the most shared memory for tables
	HalfTables int `json:",omitempty"` // pairs of columns that use them; negative for none
	HeadCopies int `json:",omitempty"` // see sharedHead

	Barriers      Barriers `json:",omitempty"`
	GlobalScratch bool     `json:",omitempty"` // even if it fits in shared memory
	NoDoubles     bool     `json:",omitempty"`
	Unpipelined   bool     `json:",omitempty"` // see pipelineFetches
}

// Barriers overrides a barrierPlan.
type Barriers int

// The plans.
const (
	NoBarriers Barriers = iota + 1
	OneBarrier
)

// A Choice is the alternatives for one part of a Tuning.
type Choice struct {
	Name         string
	Alternatives []func(*Tuning)
}

func choice[T any](name string, set func(*Tuning, T), values ...T) Choice {
	c := Choice{Name: name}
	for _, v := range values {
		c.Alternatives = append(c.Alternatives, func(t *Tuning) { set(t, v) })
	}
	return c
}

// Choices are what a search should try, with those first that tend to matter most.
var Choices = []Choice{
	choice("offloading", func(t *Tuning, n int) { t.Offload = n }, -3, -2, -1, 1),
	choice("doubles", func(t *Tuning, off bool) { t.NoDoubles = off }, true),
	choice("place of the scratch", func(t *Tuning, global bool) { t.GlobalScratch = global }, true),
	choice("block size", func(t *Tuning, n [2]int) { t.Threads, t.Blocks = n[0], n[1] },
		[2]int{256, 1}, [2]int{384, 1}, [2]int{512, 1}, [2]int{640, 1}, [2]int{768, 1}, [2]int{1024, 1}, [2]int{256, 4}, [2]int{512, 2}),
	choice("unrolling", func(t *Tuning, n int) { t.Unroll = n }, -2, -1, 1, 2),
	choice("copies of the dataset's head", func(t *Tuning, n int) { t.HeadCopies = n }, 1, 2, 4, 8),
	choice("pipelining", func(t *Tuning, off bool) { t.Unpipelined = off }, true),
	choice("half tables", func(t *Tuning, n int) { t.HalfTables = n }, -1, 1, 2),
	choice("table size", func(t *Tuning, pages int) { t.TableBytes = pages * pageBytes }, 1, 2, 3),
	choice("balance of the pipes", func(t *Tuning, n int) { t.Bias = n }, -25, -10, 10),
	choice("barriers", func(t *Tuning, b Barriers) { t.Barriers = b }, NoBarriers, OneBarrier),
}

func (t Tuning) unrolled(size int) int { return size << max(t.Unroll, 0) >> max(-t.Unroll, 0) }
