// Package kit holds what several operations share: forms of argument, vectors, shared memory and levels.
package kit

import (
	"math/bits"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Both joins a fact about the device to a condition that may be settled already.
func Both(fact string, condition *formula.Formula) *formula.Formula {
	return plan.Both(ir.Formula("%s", fact), condition)
}

// Above this cost a body hides memory latency itself, and copies of it only add code.
const HeavyBody = 256

var (
	BlockKnob  = plan.Knob{Name: "block", Min: 32, Max: 1024}
	UnrollKnob = plan.Knob{Name: "unroll", Min: 1, Max: 16}
)

func FloorPow2(n int64) int64 { return 1 << (bits.Len64(uint64(max(n, 1))) - 1) }

// LetGrid names the extents of a shape as planes, rows and cols.
func LetGrid(p *plan.Plan, rank int) {
	for axis, name := range []string{"planes", "rows", "cols"} {
		if axis < 3-rank {
			p.Let(name, "1")
		} else {
			p.Let(name, "$extent%d", axis-3+rank)
		}
	}
}
