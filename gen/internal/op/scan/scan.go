// Package scan gives each item the fold of those before it.
package scan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: scan.
var Op = plan.Op{
	Name:  "scan",
	Flow:  flow.Flow{Calls: flow.Reductions | flow.Scans, WideSums: true},
	Knobs: []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Check: kit.Forms{Result: true}.Check,
	Plan:  planScan,
}

var tuning = struct {
	countedBlock int64
	countedWords int64 // the registers in which a thread of a counted scan holds its inputs
	countedCode  int64 // the most cost of all its copies of the body
	// The vectors that a thread has in flight, or fewer where a state is wider than stateBytes.
	// Large tiles keep memory busy while a block looks back.
	chainedLoads, passesLoads, stateBytes int64
	passesBlock, maxTotals                int64 // the most threads, and the most blocks, of a scan in three passes
	// With states of up to residentBytes, the compiler leaves registers for so many threads on a multiprocessor.
	residentBytes, residentThreads int64
	prefetchBytes                  int64 // how far ahead inputs are asked for; much more would not stay in the L2 cache
	keptBytes                      int64 // the same, where the cache is told to keep them
	loneRuns                       int64 // a CPU scans up to so many runs on one core, in one pass
	ticketWords                    int64 // come before the first descriptor, so that the counter has a cache line to itself
}{
	countedBlock: 512, countedWords: 48, countedCode: 16 * kit.HeavyBody, chainedLoads: 16, passesLoads: 8, stateBytes: 8,
	passesBlock: 256, maxTotals: 1 << 18, residentBytes: 16, residentThreads: 512, prefetchBytes: 9 << 20, keptBytes: 25 << 19, ticketWords: 16,
	loneRuns: 4,
}

// Each word of a tile's descriptor holds a part of the state, and a flag.
const wordBytes, partBytes = 8, 4

func descriptorWords(program *ir.Program) int64 {
	return (kit.StateBytes(program.Levels[0]) + partBytes - 1) / partBytes
}

func planRuns(v *plan.Variant, p *plan.Plan) {
	p.Summary = "A core folds a run of items, a second pass scans those totals, and a third scans each run from its start. " +
		"With few items or one core, the third does it all."
	runs := kit.PlanRuns(v, p)
	shared := formula.All(device.Units.Gt(1), runs.Gt(tuning.loneRuns))
	p.Passes[0].Groups = runs.Mul(shared)
	p.AddPass("starts", shared, runs)
	p.AddItemPass("scan", formula.Where(shared, runs, 1))
}

func planScan(v *plan.Variant) {
	fits := kit.FrameFits(v)
	if p := v.AddPlan("scan runs", v.Program, device.CPU, fits); p != nil {
		planRuns(v, p)
	}
	if v.Program.Levels[0].Counts && !slices.ContainsFunc(v.Kernel.Args, kit.Bulky(v)) {
		if p := v.AddPlan("scan counted", v.Program.ReportingAtOnce(), device.Progress, device.Shuffles, fits); p != nil {
			planCounted(v, p)
		}
	}
	// A tile of ordinary values needs no scaled copy of a sum. The template sees to that where there is just one.
	chained := v.Program
	if v.Narrow.Levels[0].AddsFloats {
		chained = v.Narrow
	}
	if p := v.AddPlan("scan chained", chained, device.Progress, device.Shuffles, fits); p != nil {
		planChained(v, p)
	}
	if p := v.AddPlan("scan passes", v.Program, fits); p != nil {
		planPasses(v, p)
	}
}

func planCounted(v *plan.Variant, p *plan.Plan) {
	p.Summary = "One pass, in which a warp counts by voting. Neighbouring threads have neighbouring items, so what they scatter lands together."
	held := kit.HeldIn(v, tuning.countedWords, kit.IsItemInput) / kit.CountOf(v.Kernel, kit.IsItemInput)
	block := p.SetBlock(v.Knob(kit.BlockKnob, tuning.countedBlock))
	unroll := p.Const("UNROLL", v.Knob(kit.UnrollKnob, kit.FloorPow2(min(held, tuning.countedCode/v.Program.Cost()))))
	addLookBack(v, p, block, p.Const("TILE", block.Mul(unroll)), tuning.prefetchBytes)
}

func planChained(v *plan.Variant, p *plan.Plan) {
	p.Summary = "One pass with look-back: each block publishes its tile's total, and reads what comes before it from a tree of such totals."
	block, tile := defineTile(v, p, kit.BlockFor(p.Program.Levels[0]), tuning.chainedLoads)
	bytes := kit.StateBytes(v.Program.Levels[0])
	if bytes <= tuning.residentBytes {
		p.Const("RESIDENT", formula.Of(tuning.residentThreads).Div(block).AtLeast(1))
	}
	addLookBack(v, p, block, tile, tuning.keptBytes)
	if bytes > tuning.stateBytes { // small tiles and large descriptors; a byte more for each word covers the tree's upper levels
		p.Require(v.Items().CeilDiv(tile).Mul(descriptorWords(v.Program) * (wordBytes + 1)).Add(tuning.ticketWords * wordBytes).Le(device.ScratchLimit))
	}
}

func planPasses(v *plan.Variant, p *plan.Plan) {
	p.Summary = "No block waits for another: one pass folds each tile, a second scans those totals, and a third scans each tile from its start."
	level := v.Program.Levels[0]
	_, tile := defineTile(v, p, min(tuning.passesBlock, kit.BlockFor(level)), tuning.passesLoads)
	p.Data = kit.Blocked // where the pass that folds the tiles finds its vectors
	if level.Commutative {
		p.Data = kit.Striped
	}
	totals := device.ScratchLimit.Div(kit.StateBytes(level)).AtMost(tuning.maxTotals).AtLeast(1)
	span := p.Let("span", tile.Mul(v.Items().CeilDiv(tile.Mul(totals)).AtLeast(1)))
	count := p.Let("count", v.Items().CeilDiv(span).AtLeast(1))
	p.NeedScratch(count.Mul(kit.StateBytes(level)))
	p.AddItemPass("totals", formula.Where(count.Gt(1), count, 0), span)
	p.AddPass("starts", count.Gt(1), count)
	p.AddItemPass("scan", count, span, count)
}

func defineTile(v *plan.Variant, p *plan.Plan, threads, loads int64) (block, tile *formula.Formula) {
	const spare = 3 // shared memory holds a state for each vector, and so many more for each thread
	bytes := kit.StateBytes(p.Program.Levels[0])
	limit := kit.FloorPow2(device.LeastShared/kit.BlockKnob.Min/bytes - spare)
	vector, unroll := kit.DefineVectors(v, p, min(loads, loads*tuning.stateBytes/bytes), limit)
	// A whole warp of the largest states fits where there are shuffles, which need no spare ones.
	room := formula.Fit(device.MaxShared, unroll.Add(spare).Mul(bytes))
	if device.LeastShared/bytes < (1+spare)*device.Warp {
		room = room.AtLeast(device.Shuffles.Mul(device.Warp))
	}
	block = p.SetBlock(kit.Block(v, threads).AtMost(room))
	return block, p.Const("TILE", block.Mul(vector, unroll))
}

// addLookBack adds the passes of a scan whose blocks look back at the descriptors of earlier tiles.
func addLookBack(v *plan.Variant, p *plan.Plan, block, tile *formula.Formula, ahead int64) {
	p.Const("AHEAD", kit.TilesWithin(v, ahead, tile))
	tickets := p.Const("TICKETS", tuning.ticketWords)
	p.Const("WORDS", descriptorWords(p.Program))
	count := p.Let("count", v.Items().CeilDiv(tile).AtLeast(1))
	nodes := count.Add(count.Div(device.Warp - 1)) // of a tree in which each has a warp's worth of children
	words := p.Let("words", tickets.Add(nodes.Mul(descriptorWords(v.Program))))
	p.NeedScratch(words.Mul(wordBytes))
	p.AddPass("clear", formula.Where(count.Gt(1), words.CeilDiv(block), 0), words)
	p.AddItemPass("scan", count.AtMost(kit.Resident(block)), count)
}
