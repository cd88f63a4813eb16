// Package op holds the operations. Each has files of its name, with its rules and
// its planner, and templates of that name. What several need is in forms.go (kinds
// of argument), memory.go (packs and shared memory) and combine.go (levels).
package op

import (
	"math/bits"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

var all = []*plan.Op{&mapOp, &reduceOp, &scanOp, &rowsOp, &columnsOp, &histogramOp, &stencilOp, &transposeOp, &matmulOp}

// All lists the operations that have a body.
func All() []*plan.Op { return slices.Clone(all) }

// Find returns a kernel's operation, or reports that there is none.
func Find(k *spec.Kernel, errs *diag.List) *plan.Op {
	var names []string
	for _, op := range all {
		if op.Name == k.Op.Text {
			return op
		}
		names = append(names, op.Name)
	}
	errs.Addf(k.Op.Pos, "unknown op %q%s", k.Op.Text, diag.Choices(k.Op.Text, append(names, spec.SourceOp)))
	return nil
}

// both joins a fact about the device to a condition that may be settled already.
func both(fact string, condition *formula.Formula) *formula.Formula {
	return plan.Both(ir.Formula("%s", fact), condition)
}

// Above this cost a body hides memory latency itself, and copies of it only add code.
const heavyBody = 256

var (
	blockKnob  = plan.Knob{Name: "block", Min: 32, Max: 1024}
	unrollKnob = plan.Knob{Name: "unroll", Min: 1, Max: 16}
)

func floorPow2(n int64) int64 { return 1 << (bits.Len64(uint64(max(n, 1))) - 1) }

// letGrid names the extents of a shape as planes, rows and cols.
func letGrid(p *plan.Plan, rank int) {
	for axis, name := range []string{"planes", "rows", "cols"} {
		if axis < 3-rank {
			p.Let(name, "1")
		} else {
			p.Let(name, "$extent%d", axis-3+rank)
		}
	}
}
