// Package scan gives each item the fold of those before it.
package scan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Op is op: scan.
var Op = plan.Op{
	Name:  "scan",
	Flow:  flow.Flow{Calls: flow.Reductions | flow.Scans, WideSums: true},
	Knobs: []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Twin:  "scan twin",
	Check: kit.Forms{Result: true}.Check,
	Plan:  planScan,
}

// prefetchBytes is how far ahead a one-pass scan asks for its inputs. Much more would not stay in the L2 cache.
const prefetchBytes = 9 << 20

func planScan(v *plan.Variant) {
	fits, level := kit.FrameFits(v), v.Program.Levels[0]
	bytes := kit.StateBytes(level)
	if p := v.AddPlan("scan runs", v.Program, "%s", kit.Both("$cpu", fits)); p != nil {
		p.Summary = "A core folds a run of items, a second pass scans those totals, and a third scans each run from its start."
		kit.PlanRuns(p, level)
		p.AddPass("starts", "$BLOCK", "1", "count")
		p.AddPass("scan", "$BLOCK", "$count", append(p.ItemArgs(), "count")...)
	}
	tiles := func(p *plan.Plan, block, loads int64) {
		bytes := kit.StateBytes(p.Program.Levels[0])
		kit.DefinePacks(v, p, min(loads, 8*loads/bytes), kit.FloorPow2(kit.LeastShared/32/bytes-3))
		// A value for each pack and two for each thread are in shared memory.
		p.Define("BLOCK", "min(%s, $maxBlock, floorpow2($maxShared / (%d * ($UNROLL + 3))))", v.Knob("block", "%d", block), bytes)
		p.Define("TILE", "$BLOCK * $PACK * $UNROLL")
	}
	chain := func(p *plan.Plan) {
		var read []*formula.Formula
		for _, slot := range kit.SlotsOf(v.Kernel, kit.IsItemInput) {
			read = append(read, v.Bytes(v.Kernel.Args[slot]))
		}
		p.Define("AHEAD", "%d / ($TILE * max(1, %s))", prefetchBytes, plan.Sum(read))
		p.Define("TICKETS", "16") // the words before the first post, so that the counter has a cache line to itself
		p.Define("WORDS", "ceildiv(%d, 4)", kit.StateBytes(p.Program.Levels[0]))
		p.Let("count", "max(1, ceildiv($items, $TILE))")
		p.Let("words", "$TICKETS + ($count + $count / 31) * ceildiv(%d, 4)", bytes)
		p.NeedScratch("$words * 8")
		p.AddPass("clear", "$BLOCK", "where($count > 1, ceildiv($words, $BLOCK), 0)", "words")
		p.AddPass("scan", "$BLOCK", "min($count, $units * 2048 / $BLOCK)", append(p.ItemArgs(), "count")...)
	}
	if level.Counts && !slices.ContainsFunc(v.Kernel.Args, kit.HasOwnArray) {
		if p := v.AddPlan("scan counted", v.Program, "%s", kit.Both("$cuda", fits)); p != nil {
			p.Summary = "One pass, in which a warp counts by voting. Neighbouring threads have neighbouring items, so what they scatter lands together."
			held := 48 * kit.PackOf(v, kit.IsItemInput) / max(4, kit.PackOf(v, kit.IsItemInput)) / int64(max(1, len(kit.SlotsOf(v.Kernel, kit.IsItemInput))))
			p.Define("BLOCK", "%s", v.Knob("block", "512"))
			p.Define("UNROLL", "%s", v.Knob("unroll", "%d", kit.FloorPow2(min(held, 16*kit.HeavyBody/v.Program.Cost()))))
			p.Define("TILE", "$BLOCK * $UNROLL")
			chain(p)
		}
	}
	// A tile of ordinary values needs no scaled copy of a sum. The template sees to that where there is just one.
	chained := v.Program
	if v.Narrow.Levels[0].AddsFloats {
		chained = v.Narrow
	}
	if p := v.AddPlan("scan chained", chained, "%s", kit.Both("$cuda", fits)); p != nil {
		p.Summary = "One pass: each group posts its tile's total, and learns what comes before it from a tree of such posts."
		// Large tiles keep memory busy while a group waits for those before it.
		tiles(p, kit.BlockFor(chained.Levels[0]), 16)
		if bytes <= 16 {
			p.Define("RESIDENT", "max(1, 512 / $BLOCK)")
		}
		chain(p)
		if bytes > 8 { // small tiles and large posts
			p.Require("ceildiv($items, $TILE) * ceildiv(%d, 4) * 9 + $TICKETS * 8 <= $scratchLimit", bytes)
		}
	}
	if p := v.AddPlan("scan passes", v.Program, "%s", fits); p != nil {
		p.Summary = "No group waits for another: one pass folds each tile, a second scans those totals, and a third scans each tile from its start."
		tiles(p, min(256, kit.BlockFor(level)), 8)
		p.Data = kit.Blocked // where the pass that folds the tiles finds its packs
		if level.Commutative {
			p.Data = kit.Striped
		}
		p.Let("span", "$TILE * max(1, ceildiv($items, $TILE * max(1, min(1 << 18, $scratchLimit / %d))))", bytes)
		p.Let("count", "max(1, ceildiv($items, $span))")
		p.NeedScratch("$count * %d", bytes)
		p.AddPass("totals", "$BLOCK", "where($count > 1, $count, 0)", append(p.ItemArgs(), "span")...)
		p.AddPass("starts", "$BLOCK", "$count > 1", "count")
		p.AddPass("scan", "$BLOCK", "$count", append(p.ItemArgs(), "span", "count")...)
	}
}
