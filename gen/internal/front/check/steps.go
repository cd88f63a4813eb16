package check

import (
	"fmt"
	"go/constant"
	"math"
	"strconv"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A step is a constant, or a check on constants, in a form that holds for all sizes.
type step struct {
	exact.Step
	number   int
	operands []*step
	origin   origin
	bounds   *bounds // nil if none are known
	safe     bool    // whether it cannot fail where its operands do not
	open     bool    // whether it depends on a size
	// formula is set if a short one gives the value in the integers of C and Go.
	formula *formula.Formula
	terms   int // in the formula, once C's macros are expanded
	// wraps says that the formula may be small although a part of it passes 32 bits, in which C works out an array's length.
	wraps bool
}

// An origin is what a message says of a step.
type origin struct {
	pos  diag.Pos
	text string
}

// A graph holds each distinct step once, after its operands.
type graph struct {
	steps    []*step
	byKey    map[string]*step
	names    map[string]bool // of the steps that the launcher works out
	numbered int
}

func (g *graph) intern(s *step) (_ *step, isNew bool) {
	key := fmt.Appendf(nil, "%s %s %s", s.Op, s.Type, s.Value)
	for _, operand := range s.operands {
		key = strconv.AppendInt(append(key, ' '), int64(operand.number), 10)
		s.open = s.open || operand.open
	}
	if known := g.byKey[string(key)]; known != nil {
		return known, false
	}
	s.number = len(g.steps)
	g.steps, g.byKey[string(key)] = append(g.steps, s), s
	return s, true
}

func (g *graph) literal(v constant.Value, typ string) *step {
	s, isNew := g.intern(&step{Step: exact.Step{Op: exact.Literal, Type: typ, Value: v.ExactString()}, safe: true, terms: 1})
	if isNew && typ != "bool" {
		s.bounds = &bounds{v, v}
		if n, fits := constant.Int64Val(constant.ToInt(v)); fits && exact.IsInteger(typ) {
			s.formula = formula.Number(n)
		}
	}
	return s
}

func (g *graph) integer(n int64) *step { return g.literal(constant.MakeInt64(n), exact.Integer) }

func (g *graph) size(name string, least, greatest int64) *step {
	s, isNew := g.intern(&step{Step: exact.Step{Op: exact.Size, Type: exact.Integer, Value: name}, open: true, safe: true, terms: 1})
	if isNew {
		s.bounds, s.formula = &bounds{constant.MakeInt64(least), constant.MakeInt64(greatest)}, ir.Formula("%s", name)
	}
	return s
}

func (g *graph) apply(op, typ string, from origin, operands ...*step) *step {
	s, isNew := g.intern(&step{Step: exact.Step{Op: op, Type: typ}, operands: operands, origin: from})
	if isNew {
		s.findBounds()
		s.findFormula()
	}
	return s
}

func (g *graph) convert(s *step, typ string, from origin) *step {
	if s.Type == typ {
		return s
	}
	return g.apply(exact.Convert, typ, from, s)
}

func (g *graph) require(check string, from origin, operands ...*step) {
	g.apply(check, "", from, operands...)
}

// maxTerms keeps a formula readable. Written out, a chain of constants can double with each.
const maxTerms = 40

func (s *step) findFormula() {
	if !exact.IsInteger(s.Type) || !s.bounds.fit("int64") {
		return
	}
	for _, operand := range s.operands {
		if operand.formula == nil {
			return
		}
		s.terms += operand.terms
		grows := s.Op == exact.Convert || (s.Op == "+" || s.Op == "*") && s.bounds.within(1, math.MaxInt64)
		s.wraps = s.wraps || operand.wraps || !grows && operand.operands != nil && !operand.bounds.within(math.MinInt32, math.MaxInt32)
	}
	x, y := s.operands[0], s.operands[len(s.operands)-1]
	layout := "(%[1]s) %[2]s (%[3]s)"
	switch {
	case s.Op == exact.Convert:
		s.formula = x.formula
		return
	case s.Op == "min" || s.Op == "max":
		layout, s.terms = "%[2]s(%[1]s, %[3]s)", 2*s.terms
	case len(s.operands) == 1 && s.Op != "^":
		layout, s.terms = "0 %[2]s (%[3]s)", s.terms+1
	case len(s.operands) == 1, s.Op == "&^", s.Op == "%" && !y.bounds.within(1, math.MaxInt64):
		return
	case (s.Op == "<<" || s.Op == ">>") && (!s.bounds.within(0, math.MaxInt32) || !y.bounds.within(0, 31)): // C may shift an int
		return
	}
	if s.terms <= maxTerms {
		s.formula = ir.Formula(layout, x.formula, s.Op, y.formula)
	}
}

// closure lists the steps that the chosen ones need, and the same in the form that package exact takes.
func (g *graph) closure(chosen func(*step) bool) (steps []*step, listed []exact.Step) {
	needed := make([]bool, len(g.steps))
	for i := len(g.steps) - 1; i >= 0; i-- {
		if needed[i] = needed[i] || chosen(g.steps[i]); needed[i] {
			for _, operand := range g.steps[i].operands {
				needed[operand.number] = true
			}
		}
	}
	place := make([]int, len(g.steps))
	for i, s := range g.steps {
		if !needed[i] {
			continue
		}
		own := s.Step
		for _, operand := range s.operands {
			own.Args = append(own.Args, place[operand.number])
		}
		if !s.safe || s.Type == exact.Real && s.operands != nil { // bounds do not keep a fraction from getting too small
			own.Text, own.Site = s.origin.text, s.origin.pos.Line
		}
		place[i], steps, listed = len(steps), append(steps, s), append(listed, own)
	}
	return steps, listed
}
