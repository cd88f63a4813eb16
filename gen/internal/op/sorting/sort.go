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
	blocksPerUnit       int64 // of the passes in which a block takes a span
	spreadBins          int64 // a block adds up what all spans have counted of so many bins
	spanPerCore         int64 // the fewest items that repay a core's table of bins
	carriedBytes        int64 // inputs that take more are fetched once, at the end
	keyCost             int64 // a key that costs more is stored, not worked out in each sweep
}{
	block: 512, unroll: 20, fewItems: 1 << 19, fewUnroll: 4, loneUnroll: 8, countUnroll: 8,
	roomBytes: 54 << 10, residentThreads: 1024, residentWide: 768,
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
	chain := func(unroll int64, when *formula.Formula) {
		if p := v.AddPlan("sort chained", v.Program, device.Progress, device.MMA, tiled, when); p != nil {
			p.Summary = "One sweep for each digit. A block ranks a tile, and looks back at earlier tiles for where its bins start."
			s := start(v, p, r, kit.RegisterBytes, threads)
			s.addChained(s.defineTile(unroll, formula.Number(device.LeastDynamic).Sub(countersBytes(s.block)).AtMost(tuning.roomBytes)))
		}
	}
	chain(tuning.fewUnroll, length.Le(tuning.fewItems))
	chain(tuning.unroll, length.Le(shortItems))
	if p := v.AddPlan("sort tiles", v.Program, tiled); p != nil {
		p.Summary = "No block waits for another. For each digit, two passes find where each tile's bins start, and a third ranks the tiles."
		s := start(v, p, r, 2*kit.RegisterBytes, formula.Of(bins))
		s.addTiled(s.defineTile(tuning.unroll, device.MaxShared.Sub(countersBytes(formula.Number(bins)))))
	}
	if p := v.AddPlan("sort runs", v.Program, fits); p != nil {
		p.Summary = "For each digit, a core counts the bins of a run of items, and a second pass deals them out."
		start(v, p, r, 2*kit.RegisterBytes, formula.Number(1)).addSpanned(formula.Of(tuning.spanPerCore))
	}
}

func planAlone(v *plan.Variant, r record, threads, when *formula.Formula) {
	p := v.AddPlan("sort alone", v.Program, when)
	if p == nil {
		return
	}
	p.Summary = "The items are few. One block keeps them in shared memory, and ranks them by each digit in turn."
	s := start(v, p, r, kit.RegisterBytes, threads)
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

// A sorter completes one plan.
type sorter struct {
	*plan.Variant
	record
	p          *plan.Plan
	block      *formula.Formula
	length     plan.Value // of what the sweeps move
	digits     int64
	placeBytes int64
}

func start(v *plan.Variant, p *plan.Plan, r record, placeBytes int64, threads *formula.Formula) sorter {
	s := sorter{Variant: v, record: r, p: p, block: p.SetBlock(threads), placeBytes: placeBytes}
	length, digits := v.Items().Formula, (v.Program.Order.Bits+digitBits-1)/digitBits
	if r.Selects {
		length, digits = selectedOf(v), digits+originWords*wordBits/digitBits
		clear(p.Elements)
	}
	s.length, s.digits = p.Let("length", length), max(digits, leastDigits)
	p.Data = r
	resident := tuning.residentWide
	if placeBytes == kit.RegisterBytes {
		resident = tuning.residentThreads
	}
	p.Const("RESIDENT", formula.Of(resident).Div(s.block.AtLeast(bins)).AtLeast(1))
	p.Const("DIGITS", s.digits)
	p.Const("PLACE", placeBytes)
	return s
}

// sweptDigits leaves out the digits of an origin that are always 0.
func (s sorter) sweptDigits() (digits []int64) {
	for digit := range s.digits {
		if bit := digit * digitBits; !s.Selects || bit < originBits || bit >= originWords*wordBits {
			digits = append(digits, digit)
		}
	}
	return digits
}

// defineTile gives a thread as many items as some shared memory holds.
func (s sorter) defineTile(usual int64, room *formula.Formula) *formula.Formula {
	unroll := s.Knob(kit.UnrollKnob, usual).AtMost(room.Div(s.block.Mul(s.bytes(s.placeBytes)))).AtLeast(1)
	return s.p.Const("TILE", s.block.Mul(s.p.Const("UNROLL", unroll)))
}

// tables returns the arguments and the scratch bytes of the template "tables". Each table has a multiple of 16 bytes.
func (s sorter) tables(spans, chain plan.Value) (args []plan.Value, bytes *formula.Formula) {
	pitch := s.p.Let("pitch", s.length.RoundUp(kit.VectorBytes))
	counts := spans.Add(1).Mul(s.digits).Add(1).Mul(bins * 2 * kit.RegisterBytes)
	columns := pitch.Mul(s.savedBytes(s.Variant).Add(2 * s.bytes(s.placeBytes)))
	return []plan.Value{s.length, spans, pitch, chain}, counts.Add(chain.Mul(kit.RegisterBytes), columns)
}

// addCounts adds the passes that count every digit's bins, given how many descriptors the first clears.
// It returns the arguments of all passes.
func (s sorter) addCounts(grain *formula.Formula, chain plan.Value) (spans plan.Value, args []plan.Value) {
	p, items := s.p, s.length
	span := p.Let("span", items.CeilDiv(device.Units.Mul(tuning.blocksPerUnit)).AtMost(longestSpan).AtLeast(1).RoundUp(grain))
	spans = p.Let("spans", items.CeilDiv(span))
	args, scratch := s.tables(spans, chain)
	if args = append(args, span); s.Selects {
		scratch = scratch.Add(s.addSelection(args))
	}
	p.NeedScratch(scratch)
	p.AddPass("count", spans, args...)
	p.AddPass("starts", spans.Gt(0).Mul(s.digits), args...)
	return spans, args
}

func (s sorter) addChained(tile *formula.Formula) {
	tiles := s.p.Let("count", s.length.CeilDiv(tile))
	_, args := s.addCounts(s.block.Mul(tuning.countUnroll), s.p.Let("chain", tiles.Mul(s.digits*bins)))
	for _, digit := range s.sweptDigits() {
		s.p.AddPass("sweep", tiles, append(args, plan.Counter("digit", digit))...).Shared = tile.Mul(s.bytes(s.placeBytes))
	}
}

func (s sorter) addTiled(tile *formula.Formula) {
	spread := s.p.Const("SPREAD", tuning.spreadBins)
	tiles := s.p.Let("count", s.length.CeilDiv(tile))
	spans, args := s.addCounts(tile, s.p.Let("chain", tiles.Mul(bins)))
	for _, digit := range s.sweptDigits() {
		args := append(args, plan.Counter("digit", digit))
		s.p.AddPass("tally", spans, args...)
		s.p.AddPass("spread", spans.Gt(0).Mul(formula.Number(bins).Div(spread)), args...)
		s.p.AddPass("sweep", tiles, args...)
	}
}

func (s sorter) addSpanned(grain *formula.Formula) {
	spans, args := s.addCounts(grain, plan.Counter("chain", 0)) // passed, so that all plans share the first passes
	for _, digit := range s.sweptDigits() {
		s.p.AddPass("tally", spans, append(args, plan.Counter("digit", digit))...)
		s.p.AddPass("sweep", spans, append(args, plan.Counter("digit", digit))...)
	}
}
