// Package reduce folds all items into results.
package reduce

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: reduce.
var Op = plan.Op{
	Name:  "reduce",
	Flow:  flow.Flow{Calls: flow.Reductions},
	Knobs: []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Check: kit.Forms{Result: true}.Check,
	Plan:  planReduce,
}

var tuning = struct {
	block int64 // the most threads
	tiles int64 // that a block folds; few keep a thread's own sum short
	// A thread has a vector in flight for each two bytes of the state, within these bounds.
	minLoads, minOrderedLoads, maxLoads int64
	// Combining a block's values costs more where they are wide, so then it does that less often.
	wideAbove, wideLoads, wideTiles int64
	// It is dear without shuffles too, so there blocks are so many times smaller, and take so many times more tiles.
	unshuffled    int64
	blocksPerUnit int64 // so many fill a device
	maxBlocks     int64 // keeps the second pass short
}{
	block: 512, tiles: 2, minLoads: 4, minOrderedLoads: 2, maxLoads: 8,
	wideAbove: 16, wideLoads: 4, wideTiles: 8, unshuffled: 2, blocksPerUnit: 16, maxBlocks: 1 << 18,
}

func planReduce(v *plan.Variant) {
	fits, level := kit.FrameFits(v), v.Program.Levels[0]
	if p := v.AddPlan("reduce runs", v.Program, device.CPU, fits); p != nil {
		p.Summary = "A core folds a run of items in lanes that the compiler can vectorise. A second pass joins the runs pairwise."
		p.AddPass("finish", 1, kit.PlanRuns(v, p))
	}
	p := v.AddPlan("reduce tiles", v.Program, fits)
	if p == nil {
		return
	}
	p.Summary = "A block folds a few tiles, and a second pass joins the blocks. The order depends on the length alone, so the bits repeat."
	bytes := kit.StateBytes(level)
	threads, loads, tiles := kit.BlockFor(level), min(tuning.maxLoads, max(tuning.minLoads, bytes/2)), tuning.tiles
	if !level.Commutative {
		loads = min(tuning.maxLoads, max(tuning.minOrderedLoads, bytes/2))
	} else if bytes > tuning.wideAbove {
		threads, loads, tiles = 2*threads, tuning.wideLoads, tuning.wideTiles
	}
	usual := formula.Where(device.Shuffles, min(threads, tuning.block), min(threads, tuning.block/tuning.unshuffled))
	block := p.SetBlock(kit.Block(v, usual).AtMost(formula.Fit(device.MaxShared, bytes)))
	vector, unroll := kit.DefineVectors(v, p, loads, kit.UnrollKnob.Max)
	if !level.Commutative {
		p.Place = kit.Blocked
	}
	tile := p.Const("TILE", block.Mul(vector, unroll))

	tileCount := p.Let("tileCount", v.Items().CeilDiv(tile).AtLeast(1))
	wanted := formula.Where(device.Shuffles, tiles, tiles*tuning.unshuffled).AtMost(tileCount.Div(device.Units.Mul(tuning.blocksPerUnit)))
	rounds := p.Let("rounds", wanted.AtLeast(tileCount.CeilDiv(tuning.maxBlocks)))
	count := p.Let("count", tileCount.CeilDiv(rounds))
	p.NeedScratch(count.Mul(bytes))
	p.AddItemPass("tiles", count, rounds, count)
	kit.AddFinish(p, count.Gt(1), count)
}
