package stencil

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// A thread takes a word of each row.
var pairShape = tileShape{block: [3]int64{1: 256}, run: [3]int64{1: 16}, width: [3]int64{1: 64}, across: 4}

// planPairs serves rank filters of bytes, such as medians and erosions, whose time goes into comparing.
func planPairs(v *plan.Variant, g grid, when *formula.Formula) {
	for slot, arg := range v.Kernel.Args {
		isImage := isWindow(arg) && len(arg.Dims) == g.Rank || arg.Mode == spec.Out && arg.PerItem() && arg.Dims == nil
		if isImage && v.Stored(arg) != ir.Scalar("uint8") || !isImage && (arg.Writes() || plan.Uses(v.Program, ir.Argument, slot)) {
			return
		}
	}
	if paired := v.Program.InPairs(); paired != nil {
		if p := v.AddPlan("stencil pairs", paired, device.GPU, device.Pairs, when); p != nil {
			planHalos(v, p, g, pairShape)
			p.Summary += " It takes four neighbouring bytes, and compares two in one instruction."
		}
	}
}
