package lower

import (
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// scalar lowers an expression of a scalar type.
func (l *lowerer) scalar(e ast.Expr) ir.Expr { return l.value(e).expr }

// value lowers an expression, after emitting the statements that it needs.
func (l *lowerer) value(e ast.Expr) value {
	if l.Info.Types[e].Value != nil {
		return valueOf(l.constantAs(l.typeOf(e), e))
	}
	if known := l.early[e]; known != nil {
		return known[0]
	} else if !l.keepsItsPlace(e) {
		l.sequence(e)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.value(e.X)
	case *ast.Ident:
		l.typeOf(e) // refuses whatever is no value
		l.refuseEffectRead(e)
		return l.lookUp(e)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			l.refuse(e, keptPointer)
		} else if l.typeOf(e).IsComplex() {
			return l.complexUnary(e.Op, l.value(e.X), e)
		}
		return valueOf(l.unary(e.Op, l.scalar(e.X)))
	case *ast.StarExpr:
		return l.pointee(e.X)
	case *ast.BinaryExpr:
		return valueOf(l.binaryExpr(e))
	case *ast.IndexExpr:
		return l.index(l.indexable(e.X), l.scalar(e.Index), e.Index)
	case *ast.SelectorExpr:
		l.typeOf(e) // refuses a method or a function
		return l.selectField(l.operand(e.X), e)
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.CallExpr:
		return l.call(e)[0]
	}
	l.refuse(e, "this expression is not supported")
	return value{}
}

func (l *lowerer) constantAs(t *ir.Type, e ast.Expr) ir.Expr {
	if t.IsComplex() {
		return l.complexConstant(t, e).expr
	} else if l.IsOpen(e) {
		return l.openConstant(e, t)
	}
	v := rounded(t, l.Info.Types[e].Value)
	c := &ir.Const{Of: t, Value: v}
	if s, ok := l.unwrappedSpan(c); v.Kind() == constant.Unknown || t.IsInteger() && (!ok || !s.fits(t)) {
		l.refuse(e, "the constant does not fit %s", t.Name)
	}
	return c
}

func rounded(t *ir.Type, v constant.Value) constant.Value {
	switch {
	case t == ir.Float32:
		f, _ := constant.Float32Val(constant.ToFloat(v))
		return constant.MakeFloat64(float64(f))
	case t == ir.Float64:
		f, _ := constant.Float64Val(constant.ToFloat(v))
		return constant.MakeFloat64(f)
	case t.IsInteger():
		return constant.ToInt(v)
	}
	return v
}

func (l *lowerer) lookUp(name *ast.Ident) value {
	if object := l.Info.Uses[name]; l.Table(object) != nil {
		return valueOf(l.table(object, name))
	}
	v, ok := l.values[l.Info.ObjectOf(name)]
	if !ok && len(l.errs) > 0 {
		panic(refusal{}) // its declaration was refused
	} else if !ok {
		l.refuse(name, "%s is not supported here", name.Name)
	}
	return v
}

// indexable is value for where a whole buffer may stand too.
func (l *lowerer) indexable(e ast.Expr) value {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok && l.values[l.Info.Uses[name]].entries != nil {
		l.refuseEffectRead(name)
		return l.lookUp(name)
	}
	return l.addressable(l.operand(e))
}

func (l *lowerer) index(array value, i ir.Expr, at ast.Node) value {
	length := array.length()
	if s := l.spanOf(i); !l.NoChecks && (!s.isNatural() || !l.isBelow(s, length)) {
		cause := launch.BadIndex
		if i.Type().Kind == ir.Unsigned && i.Type().Bits() == 64 {
			cause = launch.BadUnsignedIndex
		}
		i = l.checked("k", i, cause, at, func(i ir.Expr) ir.Expr {
			return &ir.Binary{Op: token.GEQ, X: l.convert(ir.Uint64, i), Y: l.convert(ir.Uint64, length)}
		})
	}
	if !array.typ.Elem.IsScalar() && ir.AnyExpr(i, isStored) {
		i = l.reusable("k", i) // a copy goes scalar by scalar, and may overwrite that member
	}
	return array.element(l.convert(ir.Int, i))
}

// isStored reports whether e is an array or struct, or lies in memory.
func isStored(e ir.Expr) bool {
	_, inMemory := e.(*ir.Element)
	return inMemory || !e.Type().IsScalar()
}

func (l *lowerer) selectField(v value, e *ast.SelectorExpr) value {
	v = l.addressable(v)
	for _, i := range l.Info.Selections[e].Index() {
		v = v.field(i)
	}
	return v
}

// checked returns an operand, after a check that faults if it is bad.
func (l *lowerer) checked(name string, operand ir.Expr, cause launch.Cause, at ast.Node, bad func(ir.Expr) ir.Expr) ir.Expr {
	if _, named := operand.(*ir.Var); named && l.Flow.Allows(flow.Scans) || l.Flow.Allows(flow.Attention) {
		operand = l.variable(name, operand) // a stage that uses this copy needs this check; see isNeeded and tieChecks
	}
	operand = l.reusable(name, l.notConstant(operand))
	if !l.NoChecks {
		l.check(&ir.Check{Bad: bad(operand), Operand: operand, Cause: cause}, at)
	}
	return operand
}

// check emits one with its place. That of a built-in function is where the user's code calls it.
func (l *lowerer) check(s *ir.Check, at ast.Node) {
	for f := l.frame; check.IsBuiltIn(at); f = f.caller {
		at = f.calledAt
	}
	if check.IsInSpec(at) {
		s.Site = l.Pos(at).Line
	} else {
		s.Place = l.Place(at)
	}
	l.emit(s)
}

// against compares an operand with zero.
func against(op token.Token) func(ir.Expr) ir.Expr {
	return func(x ir.Expr) ir.Expr { return &ir.Binary{Op: op, X: x, Y: ir.Zero(x.Type())} }
}

// notConstant keeps an operation that Go does at run time, and that may wrap or
// fault, from being printed as a constant expression, which may not.
func (l *lowerer) notConstant(e ir.Expr) ir.Expr {
	if isConstant(e) && e.Type() != ir.Bool {
		return l.variable("value", e)
	}
	return e
}

func isConstant(e ir.Expr) bool {
	_, ok := e.(*ir.Const)
	return ok
}

func (l *lowerer) convert(to *ir.Type, x ir.Expr) ir.Expr {
	if x.Type() == to {
		return x
	}
	if c, ok := x.(*ir.Const); ok && c.Of.IsInteger() && to.IsInteger() && l.spanOf(c).fits(to) {
		return &ir.Const{Of: to, Value: c.Value}
	}
	tame := false
	if x.Type().IsInteger() && to.IsInteger() {
		known, all := l.spanOf(x), spanOfType(x.Type())
		tame = known.fits(to) && (known.lo.Cmp(all.lo) != 0 || known.hi.Cmp(all.hi) != 0)
	}
	return &ir.Convert{To: to, X: l.notConstant(x), Tame: tame}
}

func (l *lowerer) unary(op token.Token, x ir.Expr) ir.Expr {
	if op == token.ADD {
		return x
	}
	return &ir.Unary{Op: op, X: l.notConstant(x)}
}

func (l *lowerer) binaryExpr(e *ast.BinaryExpr) ir.Expr {
	if e.Op == token.LAND || e.Op == token.LOR {
		return l.logical(e.Op, l.scalar(e.X), func() ir.Expr { return l.scalar(e.Y) })
	}
	x, y := l.value(e.X), l.rightOperand(e.Op, e.Y)
	if e.Op == token.EQL {
		return l.equal(x, y)
	}
	if e.Op == token.NEQ && !x.typ.IsScalar() {
		return &ir.Unary{Op: token.NOT, X: l.equal(x, y)}
	}
	return l.arithmetic(e.Op, x, y, e.Y)
}

// arithmetic is binary for complex numbers too.
func (l *lowerer) arithmetic(op token.Token, x, y value, right ast.Node) ir.Expr {
	if x.typ.IsComplex() {
		return l.complexBinary(op, x, y, right).expr
	}
	return l.binary(op, x.expr, y.expr, right)
}

// rightOperand is value, but for an untyped count of a shift, which may be 2.0 or too large for an int.
func (l *lowerer) rightOperand(op token.Token, e ast.Expr) value {
	known := l.Info.Types[e]
	if op != token.SHL && op != token.SHR || known.Value == nil || !check.IsUntyped(known.Type) {
		return l.value(e)
	}
	if _, fits := constant.Int64Val(constant.ToInt(known.Value)); fits && l.typeOf(e) == ir.Int && !l.IsOpen(e) {
		return l.value(e)
	}
	return valueOf(l.constantAs(ir.Uint64, e))
}

// logical applies && or ||, and keeps the right operand's checks behind the left.
func (l *lowerer) logical(op token.Token, x ir.Expr, right func() ir.Expr) ir.Expr {
	var y ir.Expr
	steps := l.capture(func() { y = right() })
	if len(steps) == 0 {
		return &ir.Binary{Op: op, X: x, Y: y}
	}
	holds := &ir.Var{Name: "holds", Of: ir.Bool}
	l.emit(&ir.Declare{Var: holds, Value: x})
	var undecided ir.Expr = holds
	if op == token.LOR {
		undecided = &ir.Unary{Op: token.NOT, X: holds}
	}
	l.emit(&ir.If{Cond: undecided, Then: append(steps, &ir.Assign{To: holds, Value: y})})
	return holds
}

func (l *lowerer) equal(x, y value) ir.Expr {
	if x.typ.IsScalar() {
		return l.binary(token.EQL, x.expr, y.expr, nil)
	}
	same := &ir.Var{Name: "same", Of: ir.Bool}
	l.emit(&ir.Declare{Var: same, Value: ir.True})
	l.forScalars(x, y, func(a, b ir.Expr) {
		l.emit(&ir.Assign{To: same, Value: &ir.Binary{Op: token.LAND, X: same, Y: &ir.Binary{Op: token.EQL, X: a, Y: b}}})
	})
	return same
}

// binary applies an operator to scalars. A fault is blamed on the right operand.
func (l *lowerer) binary(op token.Token, x, y ir.Expr, right ast.Node) ir.Expr {
	t := x.Type()
	if isConstant(y) {
		x = l.notConstant(x)
	}
	tame := true
	switch op {
	case token.SHL, token.SHR:
		y, tame = l.shiftCount(y, t, right)
	case token.QUO, token.REM:
		if t.IsInteger() && l.spanOf(y).holds(0) {
			y = l.checked("divisor", y, launch.ZeroDivisor, right, against(token.EQL))
		}
	}
	e := &ir.Binary{Op: op, X: x, Y: y, Rounded: op == token.MUL && t.Kind == ir.Float && l.neverFuses()}
	if t.IsInteger() {
		e.Tame = tame && l.cannotWrap(e)
	}
	return e
}

func (l *lowerer) shiftCount(count ir.Expr, of *ir.Type, at ast.Node) (_ ir.Expr, belowWidth bool) {
	s := l.spanOf(count)
	belowWidth = s.isNatural() && l.isBelow(s, ir.Integer(ir.Int, of.Bits()))
	if !belowWidth {
		count = l.notConstant(count)
	}
	if !s.isNatural() {
		count = l.checked("count", count, launch.NegativeShift, at, against(token.LSS))
	}
	return count, belowWidth
}

func (l *lowerer) cannotWrap(e *ir.Binary) bool {
	switch e.Op {
	case token.QUO, token.REM:
		return !l.spanOf(e.Y).holds(-1) || l.spanOf(e.X).isNatural()
	case token.ADD, token.SUB, token.MUL, token.SHL:
		s, ok := l.unwrappedSpan(e)
		return ok && s.fits(e.Type()) && (e.Op != token.SHL || s.isNatural())
	}
	return true
}

func (l *lowerer) composite(e *ast.CompositeLit) value {
	t := l.typeOf(e)
	v := l.temporary("value", t, nil)
	l.forElements(e, t, func(at int64, element ast.Expr) {
		if t.Kind == ir.Array {
			l.store(l.index(v, ir.Integer(ir.Int, at), element), l.value(element))
		} else {
			l.store(v.field(int(at)), l.value(element))
		}
	})
	return v
}

// forElements visits those of a literal, each with its index or the number of its field.
func (l *lowerer) forElements(e *ast.CompositeLit, t *ir.Type, visit func(at int64, element ast.Expr)) {
	next := int64(0)
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			next, element = l.keyOf(pair.Key, t), pair.Value
		}
		if t.Kind == ir.Array || !t.Fields[next].Blank {
			visit(next, element)
		}
		next++
	}
}

func (l *lowerer) keyOf(key ast.Expr, t *ir.Type) int64 {
	for i, field := range t.Fields {
		if field.Name == key.(*ast.Ident).Name {
			return int64(i)
		}
	}
	n, _ := constant.Int64Val(constant.ToInt(l.Info.Types[key].Value))
	return n
}
