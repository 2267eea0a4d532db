package ir_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"adit/internal/compiler/interp"
	"adit/internal/compiler/ir"
)

// The first round of the example in FIPS 197, appendix B.
func TestAESRound(t *testing.T) {
	b := ir.NewBuilder()
	block := func(text string) ir.Block {
		bytes, _ := hex.DecodeString(text)
		return ir.Regroup[ir.Block](ir.Consts(b, bytes...)...)[0]
	}
	next := block("193de3bea0f4e22b9ac68d2ae9f84808").AESRound(block("a0fafe1788542cb123a339392a6c7605"))
	m := interp.New(ir.Finish(b, ir.Regroup[ir.Byte](next)...), 1)
	m.Run()
	got := make([]byte, 16)
	for i := range got {
		got[i] = byte(m.Output(i)[0])
	}
	if want := "a49c7ff2689f352b6b5bea43026a5049"; hex.EncodeToString(got) != want {
		t.Errorf("got %x, want %s", got, want)
	}
}

func TestCheckNamesTheBadNode(t *testing.T) {
	for want, spoil := range map[string]func(sum *ir.Node){
		"does not come before": func(sum *ir.Node) { sum.Args[0] = 2 },
		"class is below":       func(sum *ir.Node) { sum.Class = ir.PerJob },
		"ill-formed":           func(sum *ir.Node) { sum.Type = ir.Type64 },
	} {
		b := ir.NewBuilder()
		x := ir.Inputs[ir.U32](b, 2, ir.PerNonce)
		f := ir.Finish(b, x[0].Add(x[1]))
		spoil(&f.Nodes[2])
		if err := f.Check(); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "node 2 (add") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAValueCannotLeaveItsLoop(t *testing.T) {
	x := ir.Inputs[ir.U32](ir.NewBuilder(), 1, ir.PerNonce)
	var inner ir.U32
	ir.Repeat(2, x, func(_ ir.Trip, state []ir.U32) []ir.U32 {
		inner = state[0].Not()
		return state
	})
	defer func() {
		if recover() == nil {
			t.Error("the builder took it")
		}
	}()
	x[0].Add(inner)
}
