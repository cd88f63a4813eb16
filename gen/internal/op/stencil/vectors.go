package stencil

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

var vectorTuning = struct {
	usual, flat, flattest tileShape
}{
	usual:    tileShape{block: [3]int64{1: 128, 2: 256}, run: [3]int64{1: 4, 2: 4}, longRun: [3]int64{1: 8}, width: [3]int64{1: 32, 2: 32}, across: 4},
	flat:     tileShape{block: [3]int64{1: 128}, run: [3]int64{1: 8}, width: [3]int64{1: 128}, across: 4},
	flattest: tileShape{block: [3]int64{1: 128}, run: [3]int64{1: 4}, width: [3]int64{1: 128}, across: 4},
}

// planVectors serves grids of 32-bit numbers. Neighbours in a row share the loads of their windows, and are stored together.
func planVectors(v *plan.Variant, g grid, shape tileShape, when ...*formula.Formula) {
	for _, arg := range v.Kernel.Args {
		isGrid := isWindow(arg) && len(arg.Dims) == g.Rank || arg.PerItem() && arg.Dims == nil
		if (isWindow(arg) || arg.PerItem()) && (!isGrid || v.Stored(arg).Bytes != kit.RegisterBytes || !v.Stored(arg).IsScalar()) {
			return
		}
	}
	cols := v.Extent(g.Rank - 1)
	light := mostCopies(v).Ge(shape.across * vectorTuning.usual.run[1])
	when = append(when, device.GPU, device.ManyRegisters, patchesFit(v, g), light, cols.IsMultipleOf(shape.across), cols.Ge(tuning.narrowCols))
	if p := v.AddPlan("stencil vectors", v.Program, when...); p != nil {
		p.Const("VECTOR", shape.across)
		p.Const("FLAT", map[bool]int64{true: 1}[shape != vectorTuning.usual])
		planHalos(v, p, g, shape)
		p.Summary += " The run is a vector wide."
	}
}
