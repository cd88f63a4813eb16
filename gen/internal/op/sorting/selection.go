package sorting

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

const (
	wordBits = 32
	// An item's origin extends its key, so that no two tie.
	originWords, originBits = 2, 40
	// The template "selection tables" has the same two figures.
	roundBits, progressBytes = 11, 128
)

var selectionTuning = struct {
	inFlight int64 // the keys that a thread of a GPU loads at once
	fraction int64 // the candidates are copied out once they are about one in so many items
	// From sampledFrom items on, and sampledShare times the selection, a sample of up to samples gives a bound.
	// That is the record which comes spareSamples after twice the selection's share of them.
	sampledFrom, sampledShare, samples, spareSamples int64
}{inFlight: 8, fraction: 256, sampledFrom: 1 << 22, sampledShare: 16, samples: 1 << 17, spareSamples: 16}

func checkSelection(k *spec.Kernel, errs *diag.List) {
	i := slices.IndexFunc(k.Args, spec.Arg.Result)
	if i < 0 {
		return
	}
	first := k.Args[i]
	for _, arg := range k.Args {
		switch length := plan.Product(arg.Dims); {
		case !isOutput(arg):
		case !arg.Result() || length.String() != plan.Product(first.Dims).String():
			errs.Addf(arg.Pos, "%s selects the first items, so this must be an out of the same length; or use a second kernel", first.Name.Text)
		case len(arg.Dims) > 1:
			errs.Addf(arg.Pos, "a selection has one extent, as in out [K]T; for arrays, select int64(index()) and gather them")
		case k.Varies(length):
			errs.Addf(arg.Pos, "the length of a selection is a size; give %s a range under sizes", length)
		}
	}
}

func selectedOf(v *plan.Variant) *formula.Formula {
	if i := slices.IndexFunc(v.Kernel.Args, spec.Arg.Result); i >= 0 {
		return v.Length(v.Kernel.Args[i])
	}
	return nil
}

// selectionFits keeps origins within their bits, and the counts of candidates within 32.
func selectionFits(v *plan.Variant) *formula.Formula {
	return formula.All(v.Items().Le(int64(1)<<originBits), selectedOf(v).Le(longestSpan))
}

// checkSelected refuses a selection that is longer than a shape of sizes. A launch checks it against any other count.
func checkSelected(v *plan.Variant) {
	k := v.Kernel
	if i := slices.IndexFunc(k.Args, spec.Arg.Result); i >= 0 && k.Shape != nil && !k.Varies(plan.Product(k.Shape)) {
		v.AddRule(k.Args[i].Pos, plan.Product(k.Args[i].Dims).Le(plan.Product(k.Shape)), "%s must be no longer than the shape", k.Args[i].Name.Text)
	}
}

// addSelection adds the passes that leave the selected records for the sweeps. It returns the scratch bytes that they take.
func (s sorter) addSelection(args []plan.Value) *formula.Formula {
	p, items, words := s.p, s.Items(), int64(len(s.Columns))
	p.Const("WORDS", words)
	inFlight := formula.Number(1)
	if ir.Cost(s.Program.Order.Key) <= tuning.keyCost {
		inFlight = formula.Where(device.GPU, selectionTuning.inFlight, 1)
	}
	tile := s.block.Mul(p.Const("IN_FLIGHT", inFlight))
	t := selectionTuning
	room := p.Let("room", items.Div(t.fraction).AtMost(longestSpan/2).Add(s.length.Mul(3)))
	blocks := p.Let("sifters", device.Units.Mul(tuning.blocksPerUnit).AtLeast(items.CeilDiv(longestSpan)).AtMost(items.CeilDiv(tile)))
	sampled := p.Let("sampled", formula.All(items.Ge(t.sampledFrom), items.Ge(s.length.Mul(t.sampledShare))))
	stride := p.Let("stride", items.Div(t.samples).AtLeast(t.fraction))
	samples, guess := p.Let("samples", items.Div(stride).Mul(sampled)), p.Let("guess", s.length.Mul(2).Div(stride).Add(t.spareSamples))
	args = slices.Concat(args, []plan.Value{items, room})
	p.AddPass("begin", blocks, slices.Concat(args, []plan.Value{stride, samples, guess})...)
	s.addRounds(blocks.Mul(sampled), sampled.Formula, args, words+1)
	p.AddPass("restart", sampled, args...)
	s.addRounds(blocks.Formula, formula.Number(1), args, words)
	return room.Mul(words * kit.RegisterBytes).Add(progressBytes + 2*kit.RegisterBytes<<roundBits)
}

// addRounds adds the passes that find all bits of a record, and then the sift that has a last word.
func (s sorter) addRounds(sifters, choosers *formula.Formula, args []plan.Value, lastWord int64) {
	with := func(round, word, shift int64) []plan.Value {
		return slices.Concat(args, []plan.Value{plan.Counter("turn", round), plan.Counter("word", word), plan.Counter("shift", shift)})
	}
	round := int64(0)
	for word := int64(len(s.Columns)) - 1; word >= 0; word-- {
		bits := s.Program.Order.Bits + (originWords-word)*wordBits
		if word < originWords {
			bits = originBits - word*wordBits
		}
		for shift := min(bits, wordBits); shift > 0; round++ {
			shift = max(shift-roundBits, 0)
			s.p.AddPass("sift", sifters, with(round, word, shift)...)
			s.p.AddPass("choose", choosers, with(round, word, shift)...)
		}
	}
	s.p.AddPass("sift", sifters, with(round, lastWord, 0)...)
}
