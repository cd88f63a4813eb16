package stencil

import (
	"math"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

var pointTuning = struct {
	block, unroll int64
	words         int64 // the most in an item's windows
	leastItems    int64 // fewer take no longer than the launch, whatever the plan
	// Below these extents, the usual tiles of a volume or an image are mostly empty, and so are those for a thin image.
	volume, image, thinImage []int64
}{
	block: 256, unroll: 8, words: 49, leastItems: 1 << 14,
	volume: []int64{3, 3, 24}, image: []int64{6, 48}, thinImage: []int64{4, 8},
}

// suitsPoints is the condition under which a grid is large, but thin along some axis, and 32 bits index its windows.
func suitsPoints(v *plan.Variant, g grid) *formula.Formula {
	if g.Rank == 1 {
		return formula.Number(0)
	}
	thin, words := formula.Number(0), patchWords(v, g)
	for axis := range g.Rank {
		limit := formula.Of(pointTuning.volume[axis])
		if g.Rank == 2 {
			limit = formula.Where(formula.All(device.ManyRegisters, patchesFit(v, g)), pointTuning.thinImage[axis], pointTuning.image[axis])
		}
		thin = thin.Or(v.Extent(axis).Lt(limit))
	}
	when := formula.All(thin, words.Le(pointTuning.words), v.Items().Ge(pointTuning.leastItems))
	for _, w := range g.Windows {
		when = formula.All(when, v.Items().Le(formula.Of(math.MaxInt32).Div(w.Pixel)))
	}
	return when
}

// planPoints can compile in that the slowest extent is 1, so that a window's equal slabs are loaded and worked on once.
func planPoints(v *plan.Variant, p *plan.Plan, g grid, lone bool) {
	p.Summary = "The grid is thin. A thread gathers the windows of a few items, and the caches serve what threads share."
	p.Data = g
	for _, w := range g.Windows {
		p.Spaces[w.Slot] = cprint.Private
	}
	extents := kit.LetGrid(v, p)
	unroll := mostCopies(v).AtMost(pointTuning.unroll).FloorPow2()
	if _, known := v.Extent(0).Constant(); !known {
		unroll = formula.Where(p.Const("LONE", map[bool]int64{true: 1}[lone]), 1, unroll)
	}
	unroll = p.Const("UNROLL", unroll)
	runs := extents.Tiles(1, unroll, 1)
	if g.Rank == 3 {
		runs = extents.Tiles(unroll, 1, 1)
	}
	count := p.Let("count", runs.CeilDiv(p.SetBlock(kit.Block(v, pointTuning.block))))
	p.AddPass("points", count, extents.Planes, extents.Rows, extents.Cols)
	if partial := partialBytes(v.Program); partial > 0 {
		p.NeedScratch(count.Mul(partial))
		kit.AddFinish(p, 1, count)
		p.Require(v.Items().Div(pointTuning.block).Mul(partial).Lt(device.ScratchLimit))
	}
}
