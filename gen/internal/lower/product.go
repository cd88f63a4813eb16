package lower

import (
	"maps"

	"github.com/kerngen/kerngen/gen/internal/ir"
)

// splitProduct cuts a matmul's body into the two operands of dot, and the rest.
func (l *lowerer) splitProduct(steps []*step) *ir.Program {
	if len(l.calls) != 1 {
		l.refuse(l.Body.Body, "the body of a matmul calls dot once, not %d times", len(l.calls))
	}
	s := &splitter{lowerer: l, steps: steps, program: &ir.Program{}}
	s.addLevel(0)
	// A check belongs to an operand if it tests only what that operand may use.
	operand := func(name string, e ir.Expr) *ir.Func {
		share := &ir.Var{Name: name, Of: e.Type(), Role: ir.Share, Written: true}
		last := []ir.Stmt{&ir.Assign{To: share, Value: e}}
		wanted := ir.Mentions(last)
		s.slice(0, nil, wanted, func(st *step) bool { return intersects(st.writes, wanted) })
		used := maps.Clone(wanted)
		return l.stage(name, append(s.slice(0, nil, wanted, func(st *step) bool { return usesOnly(st, used) }), last...))
	}
	dot := l.calls[0]
	s.program.Left, s.program.Right = operand("left", dot.operands[0]), operand("right", dot.operands[1])
	factors := ir.Mentions(append(s.program.Left.Body, s.program.Right.Body...))
	wanted := l.outputs(false)
	s.slice(1, nil, wanted, func(st *step) bool { return intersects(st.writes, wanted) })
	used := maps.Clone(wanted)
	s.program.Item = l.stage("item", s.slice(1, nil, wanted, func(st *step) bool {
		return usesOnly(st, used) || !usesOnly(st, factors)
	}))
	return s.program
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
