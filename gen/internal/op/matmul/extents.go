package matmul

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A shaper holds the arrays' extents to the product's.
type shaper struct {
	*plan.Variant
	failed bool
}

func (s *shaper) refuse(pos diag.Pos, format string, values ...any) {
	s.Errorf(pos, format, values...)
	s.failed = true
}

// extents gives the outer and the inner extent of a matrix, as they were written.
func (s *shaper) extents(x matrix) (outer, inner spec.Expr) {
	written := s.Kernel.Args[x.Slot].Extents()
	both := inOrder(x.alongInner, written[0], written[1])
	return both[0], both[1]
}

func (s *shaper) same(a, b *formula.Formula) bool {
	return a.Fold(s.Sizes).String() == b.Fold(s.Sizes).String()
}

// quotient takes an extent apart if it is k/G.
func (s *shaper) quotient(extent, k *formula.Formula) (whole, group *formula.Formula) {
	if op, parts := extent.Parts(); op == "/" && s.same(parts[0], k) && !s.same(extent, k) {
		return parts[0], parts[1]
	}
	return nil, nil
}

func (s *shaper) expect(slot int, part string, want ...*formula.Formula) {
	arg, got, wanted := s.Kernel.Args[slot], "", ""
	for axis, extent := range want {
		got, wanted = got+"["+arg.Extents()[axis].Fold(s.Sizes).String()+"]", wanted+"["+extent.Fold(s.Sizes).String()+"]"
	}
	if got != wanted {
		s.refuse(arg.Pos, "%s is %s, but in this product %s is %s", arg.Name.Text, got, part, wanted)
	}
}

// settleExtents finds M, K, N and the groups, given the arrays that the body uses outside dot.
func (pr *product) settleExtents(v *plan.Variant, program *ir.Program, outside []int) bool {
	s, args := &shaper{Variant: v}, v.Kernel.Args
	for _, slot := range pr.Operands() {
		if arg := args[slot]; arg.Writes() {
			s.refuse(arg.Pos, "%s is an operand of dot, which other items read too, so it cannot be an output", arg.Name.Text)
		} else if len(arg.Dims) != 2 {
			s.refuse(arg.Pos, "%s is an operand of dot, so it has two extents; for a vector, make one of them 1", arg.Name.Text)
		}
	}
	if slices.ContainsFunc(pr.Sides(), func(o *operand) bool { return o.Matrices == nil }) {
		s.refuse(v.Kernel.Body.PosAt(0), "each operand of dot must use an element of a matrix")
	}
	if s.failed {
		return false
	}
	m, k := s.extents(pr.Lefts[0].Matrices[0])
	n, _ := s.extents(pr.Rights[0].Matrices[0])
	if output := slices.IndexFunc(args, isOutput); output >= 0 && program.Order == nil {
		m, n = args[output].Dims[0], args[output].Dims[1]
	}
	for _, o := range pr.Sides() {
		for _, x := range o.Matrices {
			_, inner := s.extents(x)
			if whole, _ := s.quotient(k.Formula, inner.Formula); whole != nil {
				k = inner
			}
		}
	}
	pr.M, pr.K, pr.N, pr.Groups = m.Fold(v.Sizes), k.Fold(v.Sizes), n.Fold(v.Sizes), map[int]*formula.Formula{}
	for _, extent := range []spec.Expr{m, k, n} {
		if op, _ := extent.Parts(); op != "" && !v.Kernel.Varies(extent.Formula) {
			v.AddRule(extent.Pos, extent.Gt(0), "the extent %s must be at least 1", extent)
		} else if v.Kernel.Varies(extent.Formula) && (v.Kernel.Varies(pr.K) || v.Kernel.Varies(pr.N)) {
			v.AddRule(extent.Pos, extent.Ge(0), "the extent %s must be 0 or more", extent) // two below 0 would give a buffer a length
		}
	}
	for _, o := range pr.Sides() {
		for i := range o.Matrices {
			pr.settleMatrix(s, o, &o.Matrices[i])
		}
	}
	for _, slot := range outside {
		switch arg := args[slot]; {
		case arg.Nibbles != nil:
			s.refuse(arg.Pos, "%s%s; the body uses %s outside dot", arg.Elem, spec.PackedUse, arg.Name.Text)
		case program.Order != nil && arg.Writes():
		case len(arg.Dims) == 1:
			s.expect(slot, "a value by column", pr.N)
		default:
			s.expect(slot, "a matrix outside dot", pr.M, pr.N)
		}
	}
	if program.Order != nil {
		pr.settleSelection(s, program.Order, program.Item, n)
	}
	return !s.failed
}

func (pr *product) settleMatrix(s *shaper, o *operand, x *matrix) {
	outer, inner := pr.M, pr.K
	if o.Side == "right" {
		outer = pr.N
	}
	_, written := s.extents(*x)
	if whole, group := s.quotient(written.Formula, pr.K); group != nil {
		inner, x.Group = written.Formula, group.Fold(s.Sizes)
		pr.Groups[x.Slot] = x.Group
		holds := formula.All(group.Fold(nil).Gt(0), whole.IsMultipleOf(group))
		s.AddRule(written.Pos, holds, "%s has a value for each %s of %s, so %[2]s must divide %[3]s", s.Kernel.Args[x.Slot].Name.Text, group, whole)
	}
	s.expect(x.Slot, "the "+o.Side+" operand", inOrder(o.AlongInner, outer, inner)...)
}
