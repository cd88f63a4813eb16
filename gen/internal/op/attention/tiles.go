package attention

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// A block's threads form a square of this side.
const side = 16

// roomBytes bounds a kg_tile_room, which has vectors for a stretch of each row and key, and for each row's weights and peaks.
func roomBytes(tall, tile int64) int64 {
	return ((tall+tile)*9 + tall*(tile/4+1+5) + tile) * kit.VectorBytes
}

// planTiles adds the plans in registers, which work out operands whether or not they are visible.
func (a planner) planTiles() {
	const block, tile = side * side, 4 * side
	risky := func(stage *ir.Func) bool {
		return stage.Faults || slices.ContainsFunc(stage.Params, func(v *ir.Var) bool { return v.Memory })
	}
	if slices.ContainsFunc(operandsOf(a.Program), risky) || a.Program.Levels[0].State != ir.Float32 || a.Program.Levels[1].State != ir.Float32 ||
		a.Kernel.Math == "exact" || a.Kernel.Varies(a.Inner) || a.Kernel.Varies(a.Wide) {
		return
	}
	suits := formula.All(device.GPU, device.MaxBlock.Ge(block), device.MaxShared.Ge(roomBytes(tuning.height*side, tile)),
		a.Inner.AtMost(a.Wide).Gt(0), a.Inner.AtLeast(a.Wide).Le(tuning.mostWide), a.share().Le(mostShare))
	program := a.bounded()
	for _, height := range []int64{1, tuning.height} {
		p := a.start("attention tiles", program, suits, formula.Of(height).Gt(1).Or(a.rows().Le(side)))
		if p == nil {
			continue
		}
		p.Summary = "A block takes a tile of rows by keys, and each thread a few of their scores and sums, in registers."
		p.Const("TILE", tile)
		p.Const("SLICES", a.Wide.CeilDiv(tile))
		p.Const("RESIDENT", formula.Where(a.Wide.Le(2*tile), 2, 1))
		a.definePlain(p, p.SetBlock(block), kit.LineBytes/2)
		a.addPasses(p, p.Const("HEIGHT", height).Mul(side), formula.Of(1), device.Units.Mul(tuning.blocksPerUnit))
	}
}
