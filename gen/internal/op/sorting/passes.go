package sorting

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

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

func start(v *plan.Variant, p *plan.Plan, r record, placeBytes int64, threads *formula.Formula, resident int64) sorter {
	s := sorter{Variant: v, record: r, p: p, block: p.SetBlock(threads), placeBytes: placeBytes}
	length, digits := v.Items().Formula, (v.Program.Order.Bits+digitBits-1)/digitBits
	if r.Selects {
		length, digits = selectedOf(v), digits+originWords*wordBits/digitBits
		clear(p.Elements)
	}
	s.length, s.digits = p.Let("length", length), max(digits, leastDigits)
	p.Data = r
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
