package kit

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// StateBytes is the size of what a level combines.
func StateBytes(level *ir.Level) int64 {
	bytes, _ := level.State.Size().Constant()
	return bytes
}

// PaddedStateBytes keeps what follows a state aligned for any type.
func PaddedStateBytes(level *ir.Level) int64 { return (StateBytes(level) + 7) / 8 * 8 }

// InOrder reports whether the program has a fold that need not commute.
func InOrder(program *ir.Program) bool {
	return slices.ContainsFunc(program.Levels, func(level *ir.Level) bool { return !level.Commutative })
}

// BlockFor leaves each thread the registers for a few copies of a level's state.
func BlockFor(level *ir.Level) int64 { return min(512, max(128, FloorPow2(8192/StateBytes(level)))) }

// AddFinish adds the pass that joins $count partial results, when a condition holds.
func AddFinish(p *plan.Plan, when string) {
	p.Define("BATCH", "%d", min(32, FloorPow2(256/StateBytes(p.Program.Levels[0]))))
	p.AddPass("finish", "$BLOCK", when, "count")
}

// PlanRuns adds the pass in which each core of a CPU leaves one value for a run of items.
func PlanRuns(p *plan.Plan, level *ir.Level) {
	p.Define("BLOCK", "1")
	p.Define("WAYS", "64")
	p.Define("TILE", "$WAYS * 64")
	p.Let("count", "max(1, ceildiv($items, $TILE))")
	p.NeedScratch("$count * %d", StateBytes(level))
	p.AddPass("runs", "$BLOCK", "$count", p.ItemArgs()...)
}
