package op

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/lower"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

var reduceOp = plan.Op{
	Name:  "reduce",
	Flow:  lower.Reducing,
	Knobs: []plan.Knob{blockKnob, unrollKnob},
	Twin:  "reduce twin",
	Check: forms{result: true}.check,
	Plan:  planReduce,
}

// stateBytes is the size of what a level combines.
func stateBytes(level *ir.Level) int64 {
	bytes, _ := level.State.Size().Constant()
	return bytes
}

// inOrder reports whether the program has a fold that need not commute.
func inOrder(program *ir.Program) bool {
	return slices.ContainsFunc(program.Levels, func(level *ir.Level) bool { return !level.Commutative })
}

// blockFor leaves each thread the registers for a few copies of a level's state.
func blockFor(level *ir.Level) int64 { return min(512, max(128, floorPow2(8192/stateBytes(level)))) }

func planReduce(v *plan.Variant) {
	fits, level := frameFits(v), v.Program.Levels[0]
	if p := v.AddPlan("reduce runs", v.Program, "%s", both("$cpu", fits)); p != nil {
		p.Summary = "A core folds a run of items in lanes that the compiler can vectorise. A second pass joins the runs pairwise."
		planRuns(p, level)
		p.AddPass("finish", "$BLOCK", "1", "count")
	}
	p := v.AddPlan("reduce tiles", v.Program, "%s", fits)
	if p == nil {
		return
	}
	p.Summary = "A group folds a few tiles, and a second pass joins the groups. The order depends on the length alone, so the bits repeat."
	p.Define("BLOCK", "min(%s, $maxBlock, floorpow2($maxShared / %d))", v.Knob("block", "%d", blockFor(level)), stateBytes(level))
	if level.Commutative {
		// Combining a group's values costs more where they are wide, so then it does that less often.
		definePacks(v, p, min(8, max(4, stateBytes(level)/2)), unrollKnob.Max)
	} else {
		definePacks(v, p, 2, unrollKnob.Max)
		p.Place = blocked
	}
	p.Define("TILE", "$BLOCK * $PACK * $UNROLL")
	// Few tiles to a group keep a thread's own sum short, and few groups the second pass.
	const mostGroups = 1 << 18
	p.Let("tileCount", "max(1, ceildiv($items, $TILE))")
	p.Let("rounds", "max(min(2, $tileCount / ($units * 16)), ceildiv($tileCount, %d))", mostGroups)
	p.Let("count", "ceildiv($tileCount, $rounds)")
	p.NeedScratch("$count * %d", stateBytes(level))
	p.AddPass("tiles", "$BLOCK", "$count", append(p.ItemArgs(), "rounds", "count")...)
	addFinish(p, "$count > 1")
}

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
