package stencil

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

var vectorShape = tileShape{block: [3]int64{1: 128, 2: 128}, run: [3]int64{1: 8, 2: 8}, width: [3]int64{1: 32, 2: 16}, across: 4}

// planVectors serves grids of 32-bit numbers. Neighbours in a row share the loads of their windows, and are stored together.
func planVectors(v *plan.Variant, g grid, when ...*formula.Formula) {
	for _, arg := range v.Kernel.Args {
		isGrid := isWindow(arg) && len(arg.Dims) == g.Rank || arg.PerItem() && arg.Dims == nil
		if (isWindow(arg) || arg.PerItem()) && (!isGrid || v.Stored(arg).Bytes != kit.RegisterBytes || !v.Stored(arg).IsScalar()) {
			return
		}
	}
	cols := v.Extent(g.Rank - 1)
	when = append(when, device.GPU, device.ManyRegisters, cols.IsMultipleOf(vectorShape.across), cols.Ge(tuning.narrowCols))
	if p := v.AddPlan("stencil vectors", v.Program, when...); p != nil {
		p.Const("VECTOR", vectorShape.across)
		planHalos(v, p, g, vectorShape)
		p.Summary += " The run is a vector wide."
	}
}
