package lower

import (
	"go/token"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// splitProduct cuts a body into the two operands of dot, and the rest.
func (l *lowerer) splitProduct(steps []*step) *ir.Program {
	if len(l.calls) != 1 {
		l.refuse(l.Body.Body, "the body of a %s calls dot once, not %d times", l.Kernel.Op.Text, len(l.calls))
	}
	s := l.newSplitter(steps)
	s.addLevel(0)
	// A check belongs to an operand if it tests only what that operand may use.
	operand := func(name string, e ir.Expr) *ir.Func {
		share := &ir.Var{Name: name, Of: e.Type(), Role: ir.Share, Written: true}
		last := []ir.Stmt{&ir.Assign{To: share, Value: e}}
		wanted := ir.Mentions(last)
		s.addSources(0, wanted)
		used := maps.Clone(wanted)
		return l.stage(name, append(l.withoutEffects(s.slice(0, nil, wanted, func(st *step) bool { return usesOnly(st, used) })), last...))
	}
	dot := l.calls[0]
	s.program.Left, s.program.Right = operand("left", dot.operands[0]), operand("right", dot.operands[1])
	for _, factor := range []*ir.Func{s.program.Left, s.program.Right} {
		if slices.ContainsFunc(factor.Params, func(v *ir.Var) bool { return v.Role == ir.ItemIndex || v.Role == ir.Coord }) {
			l.refuse(dot.node, "an operand of dot serves many elements of the output, so it cannot use index() or coord()")
		}
	}
	s.program.MultiplyAdd, s.program.Transposed = l.multiplyAdd(dot.result.Var.Of), dot.transposed
	factors := ir.Mentions(append(s.program.Left.Body, s.program.Right.Body...))
	wanted := l.ownOutputs()
	s.addSources(1, wanted)
	used := maps.Clone(wanted)
	s.program.Item = l.stage("item", s.slice(1, nil, wanted, func(st *step) bool {
		return usesOnly(st, used) || !usesOnly(st, factors)
	}))
	return s.program
}

func (l *lowerer) multiplyAdd(t *ir.Type) *ir.Func {
	sum, a, b := &ir.Var{Name: "sum", Of: t}, &ir.Var{Name: "a", Of: t}, &ir.Var{Name: "b", Of: t}
	product := &ir.Binary{Op: token.MUL, X: a, Y: b, Rounded: t.Kind == ir.Float && l.Kernel.Math == "exact"}
	return returning("multiplyAdd", nil, &ir.Binary{Op: token.ADD, X: sum, Y: product}, sum, a, b)
}

// usesOnly ignores lengths, which checks use beside what they guard.
func usesOnly(st *step, vars map[*ir.Var]bool) bool {
	for v := range ir.Mentions([]ir.Stmt{st.stmt}) {
		if !vars[v] && v.Role != ir.Entries {
			return false
		}
	}
	return true
}
