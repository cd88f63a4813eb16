// Package mapping runs a body once for each item.
package mapping

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// Op is op: map.
var Op = plan.Op{
	Name:    "map",
	Knobs:   []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Tallies: true,
	Check:   kit.Forms{Batch: true}.Check,
	Plan:    planMap,
}

var tuning = struct {
	cpuTileCost int64 // the work in a core's run of items
	// A vector of each buffer fills the memory system, and more only spread the accesses out.
	block, unroll int64
	// A block of a batch waits for its table first, and so takes twice as much.
	batchBlock, batchUnroll int64
	heavyBlock              int64 // where the body is long, or has long arrays
	sparseBlock             int64 // where it uses a few fields of wide records
	depth                   int64 // the most elements in flight, where a thread loads them one by one
	// A block stages about stagedBytes, and each of its threads as many items as fill threadBytes.
	stagedBytes, stagedBlock, threadBytes int64
	// Where arrays are in scratch memory, the grid is bounded.
	spilledBlock, blocksPerUnit, blocksPerCore int64
}{
	cpuTileCost: 1 << 16, block: 512, unroll: 1, batchBlock: 256, batchUnroll: 2, heavyBlock: 128, sparseBlock: 256, depth: 8,
	stagedBytes: 16 << 10, stagedBlock: 128, threadBytes: 64, spilledBlock: 32, blocksPerUnit: 32, blocksPerCore: 4,
}

// maxSmallBytes bounds the arrays that are each too small to spill.
const maxSmallBytes = 32 << 10

type planner struct{ *plan.Variant }

func planMap(v *plan.Variant) {
	frame := plan.FrameBytes(v.Program)
	fits := frame.Le(kit.MaxFrameBytes)
	if usual := plan.UsualFrameBytes(v.Program); usual.String() != frame.String() {
		fits = formula.All(usual.Le(kit.MaxFrameBytes), frame.Le(2*kit.MaxFrameBytes))
	}
	m := planner{v}
	if slices.ContainsFunc(v.Kernel.Args, kit.IsAccum) && !v.Kernel.HasBatch() {
		planTallies(v, fits)
	}
	if p := v.AddPlan("map loop", v.Program, device.CPU, fits); p != nil {
		p.Summary = "A core takes a run of neighbouring items, in a loop that the compiler can vectorise. Arrays are on its stack."
		p.SetBlock(1)
		p.AddItemPass("loop", m.tiles(p, kit.FloorPow2(tuning.cpuTileCost/ir.Cost(v.Program.Item))))
	}
	m.planOnGPU(fits)
	if always, _ := fits.Constant(); always != 0 || v.Spilled() == nil {
		return
	}
	if small, _ := plan.FrameBytes(v.Spilled()).Constant(); small > maxSmallBytes {
		v.Errorf(v.Kernel.Body.PosAt(0), "the body's small arrays and structs take %d bytes together, and the limit is %d", small, maxSmallBytes)
	}
	frame = plan.ScratchBytes(v.Spilled()).AtLeast(1).RoundUp(kit.Alignment)
	block := v.Knob(kit.BlockKnob, tuning.spilledBlock)
	room := frame.Mul(block).Le(device.ScratchLimit)
	m.planSpilled(frame, block, device.GPU, room)
	m.planSpilled(frame, formula.Number(1))
}

// tiles defines the items in a tile, and counts the tiles.
func (m planner) tiles(p *plan.Plan, items formula.Operand) *formula.Formula {
	tile := p.Const("TILE", items)
	if m.Kernel.HasBatch() {
		return p.JoinPages(tile)
	}
	return m.Items().CeilDiv(tile)
}

func (m planner) planOnGPU(when *formula.Formula) {
	bulky, sparse := kit.Bulky(m.Variant), kit.Sparse(m.Variant)
	if !slices.ContainsFunc(m.Kernel.Args, bulky) {
		if p := m.AddPlan("map tiles", m.Program, when); p != nil {
			m.planTiles(p)
		}
		return
	}
	if !slices.ContainsFunc(m.Kernel.Args, func(arg spec.Arg) bool { return bulky(arg) && !sparse(arg) }) {
		m.planLoop(when, tuning.sparseBlock, "A thread takes an item, and touches only the fields of it that the body uses.")
		return
	}
	rows, bytes := kit.StagedRows(m.Variant, func(arg spec.Arg) bool { return arg.PerItem() && !sparse(arg) })
	least := bytes.Mul(kit.BlockKnob.Min)
	if p := m.AddPlan("map staged", m.Program, when, least.Le(device.MaxShared)); p != nil {
		m.planStaged(p, rows, bytes)
		for _, slot := range kit.SlotsOf(m.Kernel, sparse) {
			p.Elements[slot] = "@_buf[item%]"
		}
	}
	if total, known := least.Constant(); known && total <= device.LeastShared {
		return
	}
	m.planLoop(when, tuning.heavyBlock, "A thread takes an item. Its arrays are in local memory, and too long to pass through shared memory.")
}

func (m planner) planLoop(when *formula.Formula, threads int64, summary string) {
	if p := m.AddPlan("map loop", m.Program, when); p != nil {
		p.Summary = summary
		p.AddItemPass("loop", m.tiles(p, p.SetBlock(kit.Block(m.Variant, threads))))
	}
}

// tiling tells the "map tiles" template what it can leave out.
type tiling struct {
	Vectors bool // whether there are vector accesses
	Guarded bool // whether the last tile can be short
}

func (m planner) planTiles(p *plan.Plan) {
	heavy := ir.Cost(m.Program.Item) > kit.HeavyBody
	threads, unroll := tuning.block, tuning.unroll
	if heavy {
		threads = tuning.heavyBlock
	} else if m.Kernel.HasBatch() {
		threads, unroll = tuning.batchBlock, tuning.batchUnroll
	}
	block, perThread := p.SetBlock(kit.Block(m.Variant, threads)), formula.Number(1)
	p.Summary = "A thread takes one item, as the body is long."
	if !heavy {
		p.Summary = "A thread moves its items 16 bytes at a time, and starts all its loads before it uses any."
		vector := p.Const("VECTOR", kit.VectorOf(m.Variant, spec.Arg.PerItem))
		perThread = vector.Mul(p.Const("UNROLL", m.Knob(kit.UnrollKnob, unroll)))
	}
	p.Const("DEPTH", perThread.AtMost(tuning.depth))
	// A device that caps the block halves the tile, which then still divides.
	whole, _ := m.Items().IsMultipleOf(m.Knob(kit.BlockKnob, threads).Mul(perThread)).Constant()
	p.Data, p.Place = tiling{Vectors: !heavy, Guarded: whole == 0}, kit.Striped
	p.AddItemPass("tiles", m.tiles(p, block.Mul(perThread)))
}

func (m planner) planStaged(p *plan.Plan, rows []plan.Staged, bytes *formula.Formula) {
	p.Summary = "A block moves its rows through shared memory, 16 bytes at a time. A thread's arrays are in registers, " +
		"or in local memory where they are long or indexed by data."
	staged := p.Const("STAGED", bytes)
	usual := formula.Fit(tuning.stagedBytes, staged).AtMost(tuning.stagedBlock).AtLeast(kit.BlockKnob.Min)
	block := p.SetBlock(kit.Block(m.Variant, usual).AtMost(formula.Fit(device.MaxShared, staged)))
	unroll := m.Knob(kit.UnrollKnob, formula.Fit(tuning.threadBytes, staged).AtMost(kit.UnrollKnob.Max))
	p.AddItemPass("staged", m.tiles(p, block.Mul(unroll.AtMost(formula.Fit(device.MaxShared.Div(staged), block)))))
	kit.Stage(m.Variant, p, rows)
	for _, row := range rows {
		p.Spaces[row.Slot] = cprint.Shared
	}
}

func (m planner) planSpilled(bytes, threads *formula.Formula, when ...*formula.Formula) {
	p := m.AddPlan("map loop", m.Spilled(), when...)
	if p == nil {
		return
	}
	p.Summary = "A bounded grid loops over the items. Large arrays are in a scratch buffer, interleaved so that a block's threads touch neighbouring addresses."
	block := p.SetBlock(threads.AtMost(device.MaxBlock))
	p.Const("LANES", block)
	count := p.Let("count", m.tiles(p, block))
	frames := p.Const("FRAME", bytes).Mul(block)
	toFill := device.Units.Mul(formula.Where(device.CPU, tuning.blocksPerCore, tuning.blocksPerUnit))
	groups := p.Let("groups", count.AtMost(toFill, device.ScratchLimit.Div(frames).AtLeast(1)))
	p.NeedScratch(groups.Mul(frames))
	p.AddItemPass("loop", groups, count)
}
