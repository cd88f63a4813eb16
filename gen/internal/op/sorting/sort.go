// Package sorting moves each item's outputs to its place in the order of some keys, by a stable radix sort.
package sorting

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: sort.
var Op = plan.Op{
	Name:     "sort",
	Flow:     flow.Flow{Calls: flow.Order},
	Knobs:    []plan.Knob{{Name: kit.BlockKnob.Name, Min: bins, Max: kit.BlockKnob.Max}, kit.UnrollKnob},
	TwinData: func(v *plan.Variant) any { return twinData{kit.SlotsOf(v.Kernel, isOutput), selectedOf(v)} },
	TwinElement: func(_ *plan.Variant, _ *ir.Func, arg spec.Arg) string {
		if arg.Result() {
			return "placeTmp"
		}
		return "item"
	},
	Check:        checkSort,
	CheckExtents: checkSelected,
	Selected:     selectedOf,
	Plan:         planSort,
}

type twinData struct {
	Outputs  []int
	Selected *formula.Formula
}

const (
	digitBits = 8
	bins      = 1 << digitBits
	// With two sweeps or more, the last reads only scratch memory, so an output may be an input.
	leastDigits = 2
	// Up to so many items, a count plus 1 fits 32 bits beside the flag of a descriptor.
	shortItems = 1<<31 - 2
	// A block counts fewer items than this, so that a count fits 32 bits.
	longestSpan = 1 << 30
)

var tuning = struct {
	block, unroll       int64 // the most threads, and items for each
	fewItems, fewUnroll int64 // so few items take as long as one tile does, so that is shorter
	loneUnroll          int64 // a block sorts alone if that leaves a thread no more items
	countUnroll         int64 // the fewest items that a thread counts, as each block leaves a table to add up
	roomBytes           int64 // for a tile, where shared memory can be dynamic
	residentThreads     int64 // of a sweep on one unit, which bounds their registers
	residentWide        int64 // the same where places have 64 bits
	residentFat         int64 // the same for long tiles, and with such places for records of more than a word
	fatBytes, manyItems int64 // so many such records take long tiles, as each bin's run must fill sectors
	longRegisters       int64 // of a thread, for the records and the ranks of a long tile
	blocksPerUnit       int64 // of the passes in which a block takes a span
	spreadBins          int64 // a block adds up what all spans have counted of so many bins
	spanPerCore         int64 // the fewest items that repay a core's table of bins
	carriedBytes        int64 // inputs that take more are fetched once, at the end
	keyCost             int64 // a key that costs more is stored, not worked out in each sweep
}{
	block: 512, unroll: 20, fewItems: 1 << 19, fewUnroll: 4, loneUnroll: 8, countUnroll: 8,
	roomBytes: 54 << 10, residentThreads: 1024, residentWide: 768,
	residentFat: 512, fatBytes: 12, manyItems: 1 << 24, longRegisters: 96,
	blocksPerUnit: 4, spreadBins: 8,
	spanPerCore: 1 << 12, carriedBytes: 32, keyCost: 32,
}

func isOutput(arg spec.Arg) bool { return arg.PerItem() && arg.Writes() || arg.Result() }

func checkSort(k *spec.Kernel, errs *diag.List) {
	if checkSelection(k, errs); len(*errs) > 0 {
		return
	}
	kit.Forms{Result: true}.Check(k, errs)
	kit.CheckFlatShape(k, errs)
	if len(*errs) == 0 && kit.SlotsOf(k, isOutput) == nil {
		errs.Addf(k.Op.Pos, "a sort needs an output to put in order, such as out []T")
	}
}

func planSort(v *plan.Variant) {
	r, fits := recordOf(v), kit.FrameFits(v)
	threads := v.Knob(kit.BlockKnob, tuning.block).AtMost(device.MaxBlock)
	tiled := formula.All(device.GPU, device.MaxBlock.Ge(bins), fits)
	length := v.Items().Formula
	if r.Selects {
		fits = formula.All(fits, selectionFits(v))
		tiled, length = formula.All(tiled, fits), selectedOf(v)
	}
	if !r.Selects {
		planAlone(v, r, formula.Where(device.Shuffles, threads, bins), tiled)
	}
	planChains(v, r, threads, length, tiled)
	if p := v.AddPlan("sort tiles", v.Program, tiled); p != nil {
		p.Summary = "No block waits for another. For each digit, two passes find where each tile's bins start, and a third ranks the tiles."
		resident := tuning.residentWide
		if r.registers() > 1 {
			resident = tuning.residentFat
		}
		s := start(v, p, r, 2*kit.RegisterBytes, formula.Of(bins), resident)
		s.addTiled(s.defineTile(tuning.unroll, device.MaxShared.Sub(countersBytes(formula.Number(bins)))))
	}
	if p := v.AddPlan("sort runs", v.Program, fits); p != nil {
		p.Summary = "For each digit, a core counts the bins of a run of items, and a second pass deals them out."
		start(v, p, r, 2*kit.RegisterBytes, formula.Number(1), tuning.residentWide).addSpanned(formula.Of(tuning.spanPerCore))
	}
}

func planChains(v *plan.Variant, r record, threads, length, tiled *formula.Formula) {
	chain := func(resident, unroll int64, room *formula.Formula, when ...*formula.Formula) {
		p := v.AddPlan("sort chained", v.Program, append(when, device.Progress, device.MMA, tiled)...)
		if p == nil {
			return
		}
		p.Summary = "One sweep for each digit. A block ranks a tile, and looks back at earlier tiles for where its bins start."
		s := start(v, p, r, kit.RegisterBytes, threads, resident)
		s.addChained(s.defineTile(unroll, room))
	}
	usualRoom := formula.Number(device.LeastDynamic).Sub(countersBytes(threads)).AtMost(tuning.roomBytes)
	chain(tuning.residentThreads, tuning.fewUnroll, usualRoom, length.Le(tuning.fewItems))
	bytes, unroll := r.bytes(kit.RegisterBytes), tuning.longRegisters/(r.registers()+1)
	if tileBytes := tuning.residentFat * unroll * bytes; bytes >= tuning.fatBytes && tileBytes > tuning.roomBytes && !r.Selects {
		room := formula.Number(tileBytes)
		chain(tuning.residentFat, unroll, room, length.Ge(tuning.manyItems), length.Le(shortItems), room.Add(countersBytes(threads)).Le(device.MaxDynamic))
	}
	chain(tuning.residentThreads, tuning.unroll, usualRoom, length.Le(shortItems))
}

func planAlone(v *plan.Variant, r record, threads, when *formula.Formula) {
	p := v.AddPlan("sort alone", v.Program, when)
	if p == nil {
		return
	}
	p.Summary = "The items are few. One block keeps them in shared memory, and ranks them by each digit in turn."
	s := start(v, p, r, kit.RegisterBytes, threads, tuning.residentThreads)
	tile := s.defineTile(tuning.loneUnroll, device.MaxShared.Sub(countersBytes(s.block)))
	args, scratch := s.tables(p.Let("spans", 0), p.Let("chain", 0))
	p.NeedScratch(scratch)
	p.AddPass("alone", s.length.Gt(0), args...)
	p.Require(v.Items().Le(tile), tile.Mul(s.bytes(s.placeBytes)).Add(countersBytes(s.block)).Le(device.MaxShared))
}

// countersBytes bounds the shared memory of a sweep beside its tile: each warp's bins, a byte for each thread, and the tables.
func countersBytes(block *formula.Formula) *formula.Formula {
	return block.Div(device.Warp).Add(4).Mul(bins*kit.RegisterBytes).Add(block, kit.Alignment*kit.RegisterBytes)
}
