package kit

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// StateBytes is the size of what a level combines.
func StateBytes(level *ir.Level) int64 {
	bytes, _ := level.State.Size().Constant()
	return bytes
}

// Alignment suits any type.
const Alignment = 8

// PaddedStateBytes keeps what follows a state aligned for any type.
func PaddedStateBytes(level *ir.Level) int64 {
	return (StateBytes(level) + Alignment - 1) / Alignment * Alignment
}

// InOrder reports whether the program has a fold that need not commute.
func InOrder(program *ir.Program) bool {
	return slices.ContainsFunc(program.Levels, func(level *ir.Level) bool { return !level.Commutative })
}

var levelTuning = struct {
	blockBytes, minBlock, maxBlock int64 // a block's states take so much, which leaves registers for a few copies
	batchBytes, maxBatch           int64 // a thread of the finishing pass loads so many partial results at once
	cpuWays, cpuSteps              int64 // a core folds a run in so many lanes, each of so many items
}{blockBytes: 8192, minBlock: 128, maxBlock: 512, batchBytes: 256, maxBatch: 32, cpuWays: 64, cpuSteps: 64}

// BlockFor is the usual block for combining a level's states.
func BlockFor(level *ir.Level) int64 {
	return min(levelTuning.maxBlock, max(levelTuning.minBlock, FloorPow2(levelTuning.blockBytes/StateBytes(level))))
}

// AddFinish adds the pass of one block, or none, that joins count partial results.
func AddFinish(p *plan.Plan, blocks formula.Operand, count plan.Value) {
	p.Const("BATCH", min(levelTuning.maxBatch, FloorPow2(levelTuning.batchBytes/StateBytes(p.Program.Levels[0]))))
	p.AddPass("finish", blocks, count)
}

// PlanRuns adds the pass in which each core of a CPU leaves one value for a run of items, and counts the runs.
func PlanRuns(v *plan.Variant, p *plan.Plan) plan.Value {
	p.SetBlock(1)
	ways := p.Const("WAYS", levelTuning.cpuWays)
	tile := p.Const("TILE", ways.Mul(levelTuning.cpuSteps))
	count := p.Let("count", v.Items().CeilDiv(tile).AtLeast(1))
	p.NeedScratch(count.Mul(StateBytes(p.Program.Levels[0])))
	p.AddItemPass("runs", count)
	return count
}
