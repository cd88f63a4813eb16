package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"math/big"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// countTo starts a loop from 0 up to a steady count.
func (l *lowerer) countTo(count ir.Expr, name string) *ir.Loop {
	i := &ir.Var{Name: name, Of: count.Type()}
	l.steady[i], l.spans[i] = true, upTo(between(0, 0), l.spanOf(count), 1)
	loop := ir.CountTo(i, count)
	loop.Trips = trips(l.spans[i])
	return loop
}

// upTo is the span from the least of from to the greatest of to, less gap.
func upTo(from, to span, gap int64) span {
	hi := new(big.Int).Sub(to.hi, big.NewInt(gap))
	return span{from.lo, extreme(hi, from.lo, +1), to.limit, to.gap + gap}
}

// trips bounds the iterations of a loop whose counter stays in a span.
func trips(s span) *formula.Formula {
	if extent, ok := s.limit.(string); ok && s.isNatural() {
		return ir.Formula("(%s) + %d", extent, max(0, 1-s.gap))
	}
	if count := new(big.Int).Sub(s.hi, s.lo); count.BitLen() < 24 {
		return ir.Formula("%d", count.Int64()+1)
	}
	return nil
}

func (l *lowerer) loopBody(loop *ir.Loop, label string, step func()) []ir.Stmt {
	if label != "" {
		loop.Label.Name = label
	}
	return l.within(target{label, loop.Label, func() ir.Stmt { return &ir.Continue{Label: loop.Label} }}, step)
}

func (l *lowerer) rangeStmt(s *ast.RangeStmt, label string) {
	changed := l.assignedIn(s.Body)
	var array value
	var count ir.Expr
	over := l.Info.TypeOf(s.X)
	isValue := !isSlice(over) && !isPointer(over)
	if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok && l.Builtin(call) == "threads" {
		l.threadsStmt(s, call, label)
		return
	}
	switch {
	case isValue && l.typeOf(s.X).IsScalar():
		count = l.snapshot("count", l.value(s.X)).expr
	case s.Value == nil:
		count = l.lengthOf(s.X)
	default:
		array = l.indexable(s.X)
		count = array.length()
		// The loop sees the array as it was at the start.
		if isValue && l.mayChange(s.X, changed, s.Tok == token.ASSIGN) {
			array = l.snapshot("original", array)
		}
	}
	loop := l.countTo(count, "i")
	l.rangeBody(loop, s, label, array, changed)
	l.emit(loop)
}

func (l *lowerer) rangeBody(loop *ir.Loop, s *ast.RangeStmt, label string, array value, changed map[types.Object]bool) {
	i := loop.Init.Var
	loop.Body = l.loopBody(loop, label, func() {
		var targets []ast.Expr
		var values []value
		if key, ok := s.Key.(*ast.Ident); ok && key.Name != "_" && s.Tok == token.DEFINE && !changed[l.Info.Defs[key]] {
			i.Name, l.values[l.Info.Defs[key]] = key.Name, valueOf(i)
		} else if s.Key != nil {
			targets, values = append(targets, s.Key), append(values, valueOf(i))
		}
		if s.Value != nil {
			targets, values = append(targets, s.Value), append(values, array.element(i))
		}
		l.assign(targets, func() []value { return values })
		l.stmts(s.Body.List)
	})
}

func (l *lowerer) forStmt(s *ast.ForStmt, label string) {
	loop := &ir.Loop{Label: &ir.Label{Name: "loop"}}
	init := l.capture(func() { l.stmt(s.Init, "") })
	if declare, ok := only[*ir.Declare](init); ok && declare.Value != nil && declare.Var.Of.IsScalar() {
		loop.Init = declare
	} else {
		l.out = append(l.out, init...)
	}
	test := l.capture(func() {
		if s.Cond != nil {
			loop.Cond = l.scalar(s.Cond)
		}
	})
	post := l.capture(func() { l.stmt(s.Post, "") })
	if step, ok := only[*ir.Assign](post); ok && step.To.Type().IsScalar() {
		loop.Post, post = step, nil
	}
	if len(test) > 0 {
		test = append(test, &ir.If{Cond: l.unary(token.NOT, loop.Cond), Then: []ir.Stmt{breakFrom(loop.Label)}})
		loop.Cond = nil
	}
	l.boundCounter(loop, s)
	body := func() { l.stmts(s.Body.List) }
	if len(post) == 0 {
		loop.Body = slices.Concat(test, l.loopBody(loop, label, body))
		l.emit(loop)
		return
	}
	next := &ir.Label{Name: "next"}
	loop.Body = slices.Concat(test, l.capture(func() {
		l.emitBlock(next, l.within(target{label, loop.Label, func() ir.Stmt { return breakFrom(next) }}, body))
		if !ir.Terminates(l.out) {
			l.out = append(l.out, post...)
		}
	}))
	l.emit(loop)
}

func only[S ir.Stmt](stmts []ir.Stmt) (s S, ok bool) {
	if len(stmts) == 1 {
		s, ok = stmts[0].(S)
	}
	return s, ok
}

// boundCounter finds the span, inside the body, of a counter that moves by a
// constant step towards its bound and cannot wrap on the way.
func (l *lowerer) boundCounter(loop *ir.Loop, s *ast.ForStmt) {
	cond, ok := loop.Cond.(*ir.Binary)
	if !ok || loop.Init == nil || loop.Post == nil {
		return
	}
	i := loop.Init.Var
	step, ok := loop.Post.Value.(*ir.Binary)
	if !ok || !i.Of.IsInteger() || cond.X != i || loop.Post.To != i || step.X != i {
		return
	}
	for object := range l.assignedIn(s.Body) {
		if l.values[object].expr == i {
			return
		}
	}
	stride, ok := ir.IntValue(step.Y)
	if !ok || stride < 1 {
		return
	}
	start, bound := l.spanOf(loop.Init.Value), l.spanOf(cond.Y)
	var inside span
	switch {
	case step.Op == token.ADD && cond.Op == token.LSS:
		inside = upTo(start, bound, 1)
	case step.Op == token.ADD && cond.Op == token.LEQ:
		inside = upTo(start, bound, 0)
	case step.Op == token.SUB && cond.Op == token.GEQ:
		inside = upTo(bound, start, 0)
	case step.Op == token.SUB && cond.Op == token.GTR:
		inside = upTo(span{lo: new(big.Int).Add(bound.lo, big.NewInt(1))}, start, 0)
	default:
		return
	}
	if after, _ := spanOfBinary(step.Op, inside, between(stride, stride)); after.fits(i.Of) {
		l.steady[i], l.spans[i], step.Tame, loop.Trips = true, inside, true, trips(inside)
	}
}
