package lower

import (
	"go/ast"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// attentionCall notes dot or attend. Each operand is a variable, so that a stage can be sliced out for it alone.
func (l *lowerer) attentionCall(name string, e *ast.CallExpr) value {
	names := map[string][]string{"dot": {"query", "key"}, "attend": {"score", "visible", "value"}}[name]
	if names == nil {
		l.refuse(e, "%s has no use in op: %s", name, l.Kernel.Op.Text)
	}
	if slices.ContainsFunc(l.calls, func(c *collective) bool { return c.name == name }) {
		l.refuse(e, "the body of an attention calls %s once; keep its result in a variable", name)
	}
	c := &collective{name: name, node: e, join: plusSign, commutative: true}
	for i, arg := range e.Args {
		operand := l.value(arg)
		if operand.typ.IsComplex() {
			l.refuse(arg, "a score is real, so its dot takes no complex numbers")
		}
		loaded := l.load(operand)
		if v, ok := loaded.(*ir.Var); !ok || v.Role != ir.Argument || v.Written {
			loaded = l.variable(names[i], loaded)
		}
		c.operands = append(c.operands, loaded)
	}
	t := c.operands[0].Type()
	c.identity = ir.Zero(t)
	return value{typ: t, expr: l.note(c), fresh: true}
}

// splitAttention cuts a body into the operands of dot and of attend, and the rest.
func (l *lowerer) splitAttention(steps []*step) *ir.Program {
	if len(l.calls) < 2 || l.calls[0].name != "dot" || l.calls[1].level == 0 {
		l.refuse(l.Body.Body, "the body of an attention must call attend with a score from dot, as in attend(dot(queries, keys), true, values)")
	}
	dot, attend := l.calls[0], l.calls[1]
	tieChecks(steps)
	s := l.newSplitter(steps)
	s.addLevel(0)
	s.addLevel(1)
	p := s.program
	p.Products = []ir.Product{{MultiplyAdd: l.multiplyAdd(dot)}}
	p.Lefts = []ir.Operand{{Stage: s.onlyFor("query", dot, 0, "serves all keys", 3)}}
	p.Rights = []ir.Operand{{Stage: s.onlyFor("key", dot, 1, "serves many queries and heads", 1, 2)}}
	p.Attention = &ir.Attention{
		Score: s.onlyFor("score", attend, 0, ""), Visible: s.onlyFor("visible", attend, 1, ""),
		Value: s.onlyFor("value", attend, 2, "serves many queries and heads", 1, 2),
	}
	wanted := l.ownOutputs()
	p.Item = ir.NewStage("item", s.slice(2, nil, wanted, func(st *step) bool { return !st.placed || intersects(st.writes, wanted) }))
	if takes(p.Item, ir.Combined, 0) || takes(p.Item, ir.Coord, 3) {
		l.refuse(attend.node, "dot and coord(3) differ between keys, so only the operands of attend can use them; a variable that has held them counts as them")
	}
	return p
}

func takes(stage *ir.Func, role ir.Role, slot int) bool {
	return slices.ContainsFunc(stage.Params, func(v *ir.Var) bool { return v.Role == role && v.Slot == slot })
}

// onlyFor makes the stage of one operand of a call, with no check but its own. For a reason, it cannot use some axes.
func (s *splitter) onlyFor(name string, call *collective, operand int, reason string, axes ...int) *ir.Func {
	share := &ir.Var{Name: name, Of: call.operands[operand].Type(), Role: ir.Share, Written: true}
	last := []ir.Stmt{&ir.Assign{To: share, Value: call.operands[operand]}}
	wanted := ir.Mentions(last)
	sources := s.slice(1, nil, wanted, func(st *step) bool { return intersects(st.writes, wanted) })
	stage := ir.NewStage(name, append(s.withoutEffects(sources), last...))
	for _, axis := range axes {
		if takes(stage, ir.Coord, axis) {
			s.refuse(call.node, "the %s %s, so it cannot use coord(%d)", name, reason, axis)
		}
	}
	if takes(stage, ir.ItemIndex, 0) {
		s.refuse(call.node, "the operands of %s serve many elements of the output, so they cannot use index()", call.name)
	}
	if takes(stage, ir.Combined, 0) != (name == "score") {
		s.refuse(call.node, "of the operands of attend, the score must use dot, and the others cannot; what one if or for sets counts as one value")
	}
	return stage
}

// tieChecks makes each check a source of the copy that it tests, which only the guarded operation uses.
func tieChecks(steps []*step) {
	for _, st := range steps {
		if v := st.checked(); v != nil {
			st.writes = map[*ir.Var]bool{v: true}
		}
	}
}
