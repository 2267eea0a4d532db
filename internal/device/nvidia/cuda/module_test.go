package cuda

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type compiler struct {
	Context
	compile func() error
}

func (c compiler) Compile(ptx string) ([]byte, error) { return []byte(ptx), c.compile() }

func (compiler) Load([]byte, string, int, int) (Function, error) { return Function{}, nil }

func TestOneCardsFailureToCompileIsNotTheNexts(t *testing.T) {
	m, fault := &Module{Text: "ptx"}, errors.New("the card fell off the bus")
	for i, c := range []struct{ compiles, want error }{{fault, fault}, {nil, nil}, {fault, nil}} {
		if _, err := m.Load(compiler{compile: func() error { return c.compiles }}, "", 0, 0); !errors.Is(err, c.want) {
			t.Errorf("card %d: got %v, want %v", i, err, c.want)
		}
	}
}

func TestOnlyAFewModulesCompileAtOnce(t *testing.T) {
	var begun atomic.Int32
	var full, loading sync.WaitGroup
	full.Add(cap(compilers))
	release := make(chan struct{})
	ctx := compiler{compile: func() error {
		if int(begun.Add(1)) <= cap(compilers) {
			full.Done()
		}
		<-release
		return nil
	}}
	for range 100 {
		loading.Go(func() { _, _ = (&Module{Text: "ptx"}).Load(ctx, "", 0, 0) })
	}
	full.Wait()
	time.Sleep(20 * time.Millisecond) // for any more to begin
	atOnce := begun.Load()
	close(release)
	loading.Wait()
	if atOnce > 16 || begun.Load() != 100 {
		t.Errorf("%d at once, and %d in all", atOnce, begun.Load())
	}
}
