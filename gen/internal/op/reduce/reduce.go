// Package reduce folds all items into results.
package reduce

import (
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Op is op: reduce.
var Op = plan.Op{
	Name:  "reduce",
	Flow:  flow.Flow{Calls: flow.Reductions},
	Knobs: []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Twin:  "reduce twin",
	Check: kit.Forms{Result: true}.Check,
	Plan:  planReduce,
}

func planReduce(v *plan.Variant) {
	fits, level := kit.FrameFits(v), v.Program.Levels[0]
	if p := v.AddPlan("reduce runs", v.Program, "%s", kit.Both("$cpu", fits)); p != nil {
		p.Summary = "A core folds a run of items in lanes that the compiler can vectorise. A second pass joins the runs pairwise."
		kit.PlanRuns(p, level)
		p.AddPass("finish", "$BLOCK", "1", "count")
	}
	p := v.AddPlan("reduce tiles", v.Program, "%s", fits)
	if p == nil {
		return
	}
	p.Summary = "A group folds a few tiles, and a second pass joins the groups. The order depends on the length alone, so the bits repeat."
	// Combining a group's values costs more where they are wide, so then it does that less often.
	block, loads, tiles := kit.BlockFor(level), min(8, kit.StateBytes(level)/2), 2
	if level.Commutative && kit.StateBytes(level) > 16 {
		block, loads, tiles = min(512, 2*block), 4, 8
	}
	// Without shuffles it is dear to combine a group's values, so OpenCL's groups are smaller, and take more tiles.
	p.Define("BLOCK", "min(%s, $maxBlock, floorpow2($maxShared / %d))", v.Knob("block", "min(%d, where($cuda, 512, 256))", block), kit.StateBytes(level))
	if level.Commutative {
		kit.DefinePacks(v, p, max(4, loads), kit.UnrollKnob.Max)
	} else {
		kit.DefinePacks(v, p, max(2, loads), kit.UnrollKnob.Max)
		p.Place = kit.Blocked
	}
	p.Define("TILE", "$BLOCK * $PACK * $UNROLL")
	// Few tiles to a group keep a thread's own sum short, and few groups the second pass.
	const mostGroups = 1 << 18
	p.Let("tileCount", "max(1, ceildiv($items, $TILE))")
	p.Let("rounds", "max(min(where($cuda, 1, 2) * %d, $tileCount / ($units * 16)), ceildiv($tileCount, %d))", tiles, mostGroups)
	p.Let("count", "ceildiv($tileCount, $rounds)")
	p.NeedScratch("$count * %d", kit.StateBytes(level))
	p.AddPass("tiles", "$BLOCK", "$count", append(p.ItemArgs(), "rounds", "count")...)
	kit.AddFinish(p, "$count > 1")
}
