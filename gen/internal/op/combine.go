package op

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// stateBytes is the size of what a level combines.
func stateBytes(level *ir.Level) int64 {
	bytes, _ := level.State.Size().Constant()
	return bytes
}

// paddedStateBytes keeps what follows a state aligned for any type.
func paddedStateBytes(level *ir.Level) int64 { return (stateBytes(level) + 7) / 8 * 8 }

// inOrder reports whether the program has a fold that need not commute.
func inOrder(program *ir.Program) bool {
	return slices.ContainsFunc(program.Levels, func(level *ir.Level) bool { return !level.Commutative })
}

// blockFor leaves each thread the registers for a few copies of a level's state.
func blockFor(level *ir.Level) int64 { return min(512, max(128, floorPow2(8192/stateBytes(level)))) }

// addFinish adds the pass that joins $count partial results, when a condition holds.
func addFinish(p *plan.Plan, when string) {
	p.Define("BATCH", "%d", min(32, floorPow2(256/stateBytes(p.Program.Levels[0]))))
	p.AddPass("finish", "$BLOCK", when, "count")
}

// planRuns adds the pass in which each core of a CPU leaves one value for a run of items.
func planRuns(p *plan.Plan, level *ir.Level) {
	p.Define("BLOCK", "1")
	p.Define("WAYS", "64")
	p.Define("TILE", "$WAYS * 64")
	p.Let("count", "max(1, ceildiv($items, $TILE))")
	p.NeedScratch("$count * %d", stateBytes(level))
	p.AddPass("runs", "$BLOCK", "$count", p.ItemArgs()...)
}
