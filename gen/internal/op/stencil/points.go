package stencil

import (
	"math"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

var pointTuning = struct {
	block, unroll int64
	words         int64           // the most in an item's windows
	thin          map[int][]int64 // by rank, the extents below which tiles are mostly empty
	leastItems    int64           // fewer take no longer than the launch, whatever the plan
}{block: 256, unroll: 4, words: 49, thin: map[int][]int64{2: {4, 8}, 3: {3, 3, 24}}, leastItems: 1 << 14}

// suitsPoints is the condition under which a grid is large, but thin along some axis, and 32 bits index its windows.
func suitsPoints(v *plan.Variant, g grid) *formula.Formula {
	if g.Rank == 1 {
		return formula.Number(0)
	}
	thin, words := formula.Number(0), patchWords(v, g)
	for axis := range g.Rank {
		thin = thin.Or(v.Extent(axis).Lt(pointTuning.thin[g.Rank][axis]))
	}
	when := formula.All(thin, words.Le(pointTuning.words), v.Items().Ge(pointTuning.leastItems))
	for _, w := range g.Windows {
		when = formula.All(when, v.Items().Le(formula.Of(math.MaxInt32).Div(w.Pixel)))
	}
	return when
}

func planPoints(v *plan.Variant, p *plan.Plan, g grid) {
	p.Summary = "The grid is thin. A thread gathers each item's windows, and the caches serve what they share."
	p.Data = g
	for _, w := range g.Windows {
		p.Spaces[w.Slot] = cprint.Private
	}
	extents := kit.LetGrid(v, p)
	count := p.Let("count", v.Items().CeilDiv(p.SetBlock(kit.Block(v, pointTuning.block)).Mul(p.Const("UNROLL", pointTuning.unroll))))
	p.AddPass("points", count, v.Items(), extents.Planes, extents.Rows, extents.Cols)
	if partial := partialBytes(v.Program); partial > 0 {
		p.NeedScratch(count.Mul(partial))
		kit.AddFinish(p, 1, count)
	}
}
