// Package mapping runs a body once for each item.
package mapping

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// Op is op: map.
var Op = plan.Op{
	Name:    "map",
	Knobs:   []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Tallies: true,
	Twin:    "map twin",
	Check:   kit.Forms{Batch: true}.Check,
	Plan:    planMap,
}

// maxSmallBytes bounds the arrays that are each too small to spill.
const maxSmallBytes = 32 << 10

func planMap(v *plan.Variant) {
	fits := ir.Formula("%s <= %d", plan.FrameBytes(v.Program), kit.MaxFrameBytes)
	if slices.ContainsFunc(v.Kernel.Args, kit.IsAccum) && !v.Kernel.HasBatch() {
		planTallies(v, fits)
	}
	if p := v.AddPlan("map loop", v.Program, "%s", kit.Both("$cpu", fits)); p != nil {
		p.Summary = "A core takes a run of neighbouring items, in a loop that the compiler can vectorise. Arrays are on its stack."
		p.Define("BLOCK", "1")
		p.Define("TILE", "floorpow2(%d)", (1<<16)/ir.Cost(v.Program.Item))
		addMapPass(p, "loop", "")
	}
	// Only CUDA can follow a table of addresses, so only there is a batch one launch.
	if v.Kernel.HasBatch() {
		planMapOnGPU(v, kit.Both("$cuda", fits), true)
	}
	planMapOnGPU(v, fits, false)
	if always, _ := fits.Constant(); always == 0 {
		planSpilled(v)
	}
}

func planMapOnGPU(v *plan.Variant, when *formula.Formula, joinPages bool) {
	finish := func(p *plan.Plan, name string) {
		if joinPages {
			p.JoinPages()
		}
		addMapPass(p, name, "")
	}
	if !slices.ContainsFunc(v.Kernel.Args, kit.HasOwnArray) {
		if p := v.AddPlan("map tiles", v.Program, "%s", when); p != nil {
			planTiles(v, p, joinPages)
			finish(p, "tiles")
		}
		return
	}
	rows, bytes := kit.StagedRows(v, spec.Arg.PerItem)
	if p := v.AddPlan("map staged", v.Program, "%s && (%s) * 32 <= $maxShared", when, bytes); p != nil {
		planStaged(v, p, rows, bytes)
		finish(p, "staged")
	}
	if total, known := bytes.Constant(); known && total*32 <= kit.LeastShared {
		return
	}
	if p := v.AddPlan("map loop", v.Program, "%s", when); p != nil {
		p.Summary = "A thread takes an item. Its arrays are in local memory, and too long to pass through shared memory."
		p.Define("BLOCK", "min(%s, $maxBlock)", v.Knob("block", "128"))
		p.Define("TILE", "$BLOCK")
		finish(p, "loop")
	}
}

// addMapPass launches a group for each tile, or at most the given number.
func addMapPass(p *plan.Plan, name, mostGroups string) {
	tiles := "ceildiv($items, $TILE)"
	if p.JoinsPages() {
		tiles = "$tiles"
	}
	if mostGroups == "" {
		p.AddPass(name, "$BLOCK", tiles, p.ItemArgs()...)
		return
	}
	p.Let("count", "%s", tiles)
	p.Let("groups", "min($count, %s)", mostGroups)
	p.AddPass(name, "$BLOCK", "$groups", append(p.ItemArgs(), "count")...)
}

// tiling tells the "map tiles" template what it can leave out.
type tiling struct {
	Packed  bool // whether there are vector accesses
	Guarded bool // whether the last tile can be short
}

func planTiles(v *plan.Variant, p *plan.Plan, joinPages bool) {
	block := v.Knob("block", "512")
	// A pack of each buffer fills the memory system, and more only spread the accesses out.
	// A group of a batch waits for its table first, and so takes twice as much.
	unroll := 1
	if joinPages {
		block, unroll = v.Knob("block", "256"), 2
	}
	heavy := ir.Cost(v.Program.Item) > kit.HeavyBody
	if heavy {
		block = v.Knob("block", "128")
	}
	p.Define("BLOCK", "min(%s, $maxBlock)", block)
	layout := tiling{Guarded: true}
	perThread := ir.Formula("1")
	if heavy {
		p.Summary = "A thread takes one item, as the body is long."
		p.Define("DEPTH", "1")
	} else {
		p.Summary = "A thread moves its items 16 bytes at a time, and starts all its loads before it uses any."
		layout.Packed = true
		p.Define("PACK", "%d", kit.PackOf(v, spec.Arg.PerItem))
		p.Define("UNROLL", "%s", v.Knob("unroll", "%d", unroll))
		perThread = p.Formula("$PACK * $UNROLL")
		p.Define("DEPTH", "min(%s, 8)", perThread)
	}
	p.Define("TILE", "$BLOCK * %s", perThread)
	// A device that caps the block halves the tile, which then still divides.
	if rest, known := p.Formula("$items %% (%s * %s)", block, perThread).Constant(); known && rest == 0 {
		layout.Guarded = false
	}
	p.Data, p.Place = layout, kit.Striped
}

func planStaged(v *plan.Variant, p *plan.Plan, rows []plan.Staged, bytes *formula.Formula) {
	p.Summary = "A group moves its rows through shared memory, 16 bytes at a time. A thread's arrays are in registers, " +
		"or in local memory where they are long or indexed by data."
	p.Define("STAGED", "%s", bytes)
	p.Define("BLOCK", "min(%s, $maxBlock, floorpow2($maxShared / $STAGED))", v.Knob("block", "max(32, min(128, floorpow2(16384 / $STAGED)))"))
	p.Define("TILE", "$BLOCK * min(%s, floorpow2($maxShared / $STAGED / $BLOCK))", v.Knob("unroll", "min(16, floorpow2(64 / $STAGED))"))
	kit.DefinePitches(v, p, rows)
	for _, row := range rows {
		p.Spaces[row.Slot] = cprint.Shared
	}
	p.Staged = rows
}

func planSpilled(v *plan.Variant) {
	program := v.Spilled()
	if program == nil {
		return
	}
	if small, _ := plan.FrameBytes(program).Constant(); small > maxSmallBytes {
		v.Errorf(v.Kernel.Body.PosAt(0), "the body's small arrays and structs take %d bytes together, and the limit is %d", small, maxSmallBytes)
	}
	frame := ir.Formula("ceildiv(max(%s, 1), 8) * 8", plan.ScratchBytes(program))
	add := func(when string, block *formula.Formula, joinPages bool) {
		p := v.AddPlan("map loop", program, "%s", when)
		if p == nil {
			return
		}
		p.Summary = "A bounded grid loops over the items. Large arrays are in a scratch buffer, interleaved so that a group's threads touch neighbouring addresses."
		p.Define("BLOCK", "min(%s, $maxBlock)", block)
		p.Define("LANES", "$BLOCK")
		p.Define("TILE", "$BLOCK")
		p.Define("FRAME", "%s", frame)
		if joinPages {
			p.JoinPages()
		}
		addMapPass(p, "loop", "where($cpu, $units * 4, $units * 32), max(1, $scratchLimit / ($FRAME * $BLOCK))")
		p.NeedScratch("$groups * $FRAME * $BLOCK")
	}
	block := v.Knob("block", "32")
	room := fmt.Sprintf("(%s) * %s <= $scratchLimit", frame, block)
	if v.Kernel.HasBatch() {
		add("$cuda && "+room, block, true)
	}
	add("!$cpu && "+room, block, false)
	add("1", ir.Formula("1"), false)
}
