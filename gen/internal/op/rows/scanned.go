package rows

import (
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

const (
	markBytes  = 1   // for each element of a tile, to say whether a row starts there
	ownerBytes = 2   // the same, to say which is its row
	topBytes   = 4   // the same, for the top word of its key in a selection
	loneBytes  = 5   // for each thread: the padding of its marks, and whether it has any
	spareBytes = 512 // of shared memory, for small variables and padding
	cutBytes   = 52  // a kg_cut, and its entry in the list of parts
	// A record holds an element's column in 32 bits, and all ones come after every element.
	widestOrdered = math.MaxUint32
)

// A scanner plans a body that has scans, order or ragged rows, all of which work on tiles in shared memory.
type scanner struct {
	planner
	stages
	record                    int64            // its bytes, or 0 without order
	elementBytes, threadBytes int64            // of shared memory
	tops                      int64            // the part of elementBytes that takes no registers
	align                     *formula.Formula // what stands for ALIGN
	candidates, room          *formula.Formula // the same for CANDIDATES and ROOM, where a plan narrows
	unroll, cpuUnroll         int64            // the most elements of a tile for each thread
}

func oddAtMost(n int64) int64 { return max(n-1, 0) | 1 }

func oddAtLeast(n *formula.Formula) *formula.Formula { return n.Div(2).Mul(2).Add(1) }

func planScanned(r planner, needs stages) {
	s := scanner{planner: r, stages: needs, unroll: min(scanTuning.unroll, r.held|1)}
	if order := r.Program.Order; order != nil {
		keyBytes, _ := order.Type.Size().Constant()
		s.record = keyBytes + kit.RegisterBytes
		s.unroll = min(scanTuning.sortUnroll, r.held|1, s.mostRecords())
	}
	threads, resident := scanTuning.block, scanTuning.residentThreads
	switch {
	case s.Offsets == nil || s.record > 0:
	case slices.ContainsFunc(s.Kernel.Args, isTable): // a thread waits for one lookup after another
		resident, s.unroll, s.Gathers = scanTuning.leanThreads, min(scanTuning.gatherUnroll, s.unroll), true
	case kit.CountOf(s.Kernel, kit.HasOwnArray) == 1: // so little moves that barriers count
		threads, s.unroll = scanTuning.scanBlock, min(scanTuning.loneUnroll, r.held|1)
	}
	var states, arrays int64
	for _, level := range r.Program.Levels {
		states += kit.StateBytes(level)
	}
	for _, slot := range kit.SlotsOf(r.Kernel, kit.HasOwnArray) {
		arrays += r.Stored(r.Kernel.Args[slot]).Bytes
	}
	s.elementBytes, s.threadBytes = states+s.record+markBytes, states*17/8+loneBytes
	if s.Offsets != nil && s.Owners {
		s.elementBytes += ownerBytes
	}
	if s.Selects {
		s.elementBytes, s.tops = s.elementBytes+topBytes, topBytes
	}
	const room = device.LeastShared - spareBytes
	if states > scanTuning.stateBytes {
		r.Errorf(r.Kernel.Body.PosAt(0), "the collective calls hold %d bytes together, and with scans, order or ragged rows the limit is %d", states, scanTuning.stateBytes)
		return
	}
	s.unroll = oddAtMost(min(s.unroll, (room/device.Warp-s.threadBytes)/s.elementBytes))
	s.cpuUnroll = oddAtMost(min(scanTuning.cpuUnroll, (room-s.threadBytes)/(s.elementBytes+arrays)))
	s.planWalk()
	if s.Selects && s.ItemSweep.Scans == nil {
		s.planStreamed()
	}
	if s.Offsets == nil {
		s.planTiles()
	}
	if s.mayNarrow() {
		s.planNarrowed()
	}
	s.planParts(threads, resident)
}

func (s scanner) planParts(threads, resident int64, when ...*formula.Formula) {
	if p := s.start(s.partsTemplate(), when...); p != nil {
		block, unroll := s.defineTile(p, threads, s.unroll)
		s.boundRegisters(p, block, resident)
		s.defineRecords(p, block, unroll)
		s.addParts(p, block, block.Mul(unroll))
	}
}

// withoutWholeRows gives up the shared memory that only a selection from a tile of whole rows needs.
func (s scanner) withoutWholeRows() scanner {
	s.elementBytes, s.tops = s.elementBytes-s.tops, 0
	return s
}

// mostRecords is how many a thread can sort in registers.
func (s scanner) mostRecords() int64 { return oddAtMost(scanTuning.recordBytes / s.record) }

func (s scanner) partsTemplate() string {
	if s.Offsets != nil {
		return "rows ragged"
	}
	return "rows parts"
}

func (s scanner) start(template string, when ...*formula.Formula) *plan.Plan {
	p := s.AddPlan(template, s.Program, append(when, s.fits)...)
	if p == nil {
		return nil
	}
	for _, slot := range kit.SlotsOf(s.Kernel, kit.IsByRow) {
		p.Elements[slot] = "@_buf[row]"
	}
	for _, slot := range kit.SlotsOf(s.Kernel, spec.Arg.Shared) {
		p.Elements[slot] = "@_buf[column]"
	}
	if p.Data = s.stages; s.Offsets == nil {
		p.ConstOrArg("WIDTH", s.width)
	}
	if s.Selects {
		p.ConstOrArg("KEPT", s.Selected)
	}
	return p
}

func (s scanner) defineBlock(p *plan.Plan, threads formula.Operand) *formula.Formula {
	most := formula.Fit(device.MaxShared.Sub(spareBytes), s.unroll*s.elementBytes+s.threadBytes)
	return p.SetBlock(formula.Where(device.CPU, 1, kit.Block(s.Variant, threads).AtMost(most)))
}

// boundRegisters keeps the compiler from giving a light body so many registers that few threads fit a multiprocessor.
func (s scanner) boundRegisters(p *plan.Plan, block *formula.Formula, threads formula.Operand) {
	if s.elementBytes-s.tops <= scanTuning.residentBytes && s.Program.Cost() <= kit.HeavyBody {
		p.Const("RESIDENT", formula.Of(threads).Div(block).AtLeast(1).AtMost(scanTuning.residentBlocks))
	}
}

// defineTile takes a GPU's wishes.
func (s scanner) defineTile(p *plan.Plan, threads, each formula.Operand) (block, unroll *formula.Formula) {
	block, unroll = s.defineBlock(p, threads), p.Const("UNROLL", formula.Where(device.CPU, s.cpuUnroll, each))
	p.Const("TILE", block.Mul(unroll))
	return block, unroll
}

// defineRecords lets each thread sort so many. It returns how many the block then can, and what stands for each.
func (s scanner) defineRecords(p *plan.Plan, block, records *formula.Formula) (room, each *formula.Formula) {
	if s.record == 0 {
		return nil, nil
	}
	p.Const("WORDS", s.record/kit.RegisterBytes)
	each = p.Const("EACH", records)
	return p.Const("ROOM", block.Mul(each)), each
}

// planTiles serves rows of one width that a block can hold. A smaller block takes fewer rounds to sort its tile.
func (s scanner) planTiles() {
	p := s.start("rows tiles")
	if p == nil {
		return
	}
	p.Summary = "A block takes a tile of whole rows, which it reads once, and scans or sorts in shared memory."
	var block, rows, unroll *formula.Formula
	if s.Kernel.Varies(s.width) {
		block, unroll = s.defineTile(p, scanTuning.block, s.unroll)
		rows = p.ConstOrArg("ROWS", block.Mul(unroll).Div(s.width.AtLeast(1)).AtLeast(1))
	} else {
		least := scanTuning.scanBlock
		if s.record > 0 {
			least = scanTuning.sortBlock
		}
		block = s.defineBlock(p, s.width.CeilDiv(s.unroll).CeilPow2().AtLeast(least))
		rows = p.Const("ROWS", block.Mul(formula.Where(device.CPU, s.cpuUnroll, s.unroll)).Div(s.width))
		unroll = p.Const("UNROLL", oddAtLeast(rows.Mul(s.width).CeilDiv(block)))
		p.Const("TILE", block.Mul(unroll))
	}
	s.boundRegisters(p, block, scanTuning.residentThreads)
	s.defineRecords(p, block, unroll)
	p.AddPass("tiles", s.Items().CeilDiv(rows), s.Items())
	p.Require(s.width.Le(block.Mul(unroll)))
}

// planStreamed serves a selection that is short beside its row, and that shared memory holds twice over.
func (s scanner) planStreamed(when ...*formula.Formula) {
	s.Streams = true
	if s.Offsets == nil {
		s = s.withoutWholeRows()
		when = append(when, s.width.Gt(scanTuning.streamsAbove), s.width.Ge(s.Selected.Mul(scanTuning.streamedShare)))
	}
	if s.mayNarrow() {
		when = append(when, device.CPU.Or(s.Selected.Lt(narrowTuning.from)))
	}
	p := s.start(s.partsTemplate(), when...)
	if p == nil {
		return
	}
	kept, threads, each := s.Selected, formula.Of(scanTuning.streamBlock), formula.Of(min(s.unroll, scanTuning.unroll))
	lone := s.Offsets == nil && !slices.Contains(s.Running, true) && kit.CountOf(s.Kernel, kit.IsItemInput) == 1
	if lone && s.Program.Levels == nil && s.unroll == scanTuning.sortUnroll {
		each = formula.Of(scanTuning.streamUnroll)
	}
	if s.Kernel.Varies(kept) {
		kept = formula.Of(scanTuning.varyingKept)
	}
	if s.Offsets == nil && !s.Kernel.Varies(s.width) {
		// A small block sorts less for each row, but the first bound needs a thread for each that is kept.
		threads = threads.AtMost(s.width.CeilDiv(each.Mul(scanTuning.streamTiles)).AtLeast(kept.Mul(2)).AtLeast(device.Warp).CeilPow2())
		each = each.AtMost(oddAtLeast(s.width.CeilDiv(threads)))
	}
	block, unroll := s.defineTile(p, kept.Mul(2).CeilDiv(s.mostRecords()).CeilPow2().AtLeast(threads), each)
	records := oddAtLeast(kept.Mul(scanTuning.roomShare).AtLeast(scanTuning.leastRoom).CeilDiv(block))
	if records = formula.Where(device.CPU, records, records.AtMost(s.mostRecords())); s.Offsets != nil {
		records = records.AtLeast(unroll)
	}
	room, records := s.defineRecords(p, block, records)
	tile := block.Mul(unroll)
	lean := formula.Number(0)
	if lone {
		lean = records.Le(scanTuning.leanRecords)
	}
	s.boundRegisters(p, block, formula.Where(lean, scanTuning.leanThreads, scanTuning.residentThreads))
	s.addParts(p, block, tile)
	p.Require(s.Selected.Gt(0), s.Selected.Mul(2).Le(room),
		room.Mul(s.record).Add(tile.Mul(s.elementBytes-s.record), block.Mul(s.threadBytes), spareBytes).Le(device.MaxShared))
}
