package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

func (l *lowerer) declStmt(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, s := range decl.Specs {
		s := s.(*ast.ValueSpec)
		values := l.valueList(s.Values)
		for i, name := range s.Names {
			if len(values) == 0 {
				l.define(name, nil)
			} else {
				l.define(name, &values[i])
			}
		}
	}
}

// define declares one of the user's variables.
func (l *lowerer) define(name *ast.Ident, init *value) {
	if name.Name != "_" {
		object := l.Info.Defs[name]
		l.bind(object, l.convertType(object.Type(), name), init)
	}
}

// bind gives an object a variable. A scalar that never changes keeps what is known of its value.
func (l *lowerer) bind(object types.Object, t *ir.Type, init *value) {
	if init != nil && !init.fresh && t.IsScalar() && !l.assigned[object] {
		l.values[object] = valueOf(l.variable(object.Name(), init.expr))
	} else {
		l.values[object] = l.declare(object.Name(), t, init)
	}
}

func (l *lowerer) assignStmt(s *ast.AssignStmt) {
	l.sequence(slices.Concat(s.Lhs, s.Rhs)...)
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		op := s.Tok - token.ADD_ASSIGN + token.ADD // go/token lists += and + in the same order
		l.update(s.Lhs[0], op, s.Rhs[0], func() ir.Expr { return l.load(l.rightOperand(op, s.Rhs[0])) })
		return
	}
	if updates := l.extremeUpdates(s); len(updates) > 0 {
		l.assignExtremes(s, updates)
		return
	}
	l.assign(s.Lhs, func() []value { return l.valueList(s.Rhs) })
}

// assign works out every index and value before it stores any, as Go does.
func (l *lowerer) assign(targets []ast.Expr, right func() []value) {
	places := make([]value, len(targets))
	for i, target := range targets {
		places[i] = l.target(target, len(targets) > 1)
	}
	values := right()
	for i, target := range targets {
		if places[i].typ == nil {
			l.define(ast.Unparen(target).(*ast.Ident), &values[i])
		}
	}
	l.storeAll(places, values)
}

// target is place for the left side of an assignment. It is not set for _, or for a new variable.
func (l *lowerer) target(e ast.Expr, steady bool) value {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok && (name.Name == "_" || l.Info.Defs[name] != nil) {
		return value{}
	}
	if isPointer(l.Info.TypeOf(e)) {
		l.refuse(e, keptPointer)
	}
	l.refuseReadOnly(rootName(e))
	return l.place(e, steady)
}

// storeAll skips the places that are not set.
func (l *lowerer) storeAll(places, values []value) {
	first := slices.IndexFunc(places, func(place value) bool { return place.typ != nil })
	for i, place := range places {
		if place.typ != nil && i > first && mayOverlap(places[:i], values[i]) {
			values[i] = l.snapshot("old", values[i])
		}
	}
	for i, place := range places {
		if place.typ != nil {
			l.store(place, values[i])
		}
	}
}

// mayOverlap reports whether storing to the places could change v.
func mayOverlap(places []value, v value) bool {
	return v.expr == nil || slices.ContainsFunc(places, func(place value) bool {
		return place.typ != nil && (place.expr == nil || mayRead(v.expr, place.expr))
	})
}

// mayRead reports whether e mentions the variable of a place, other than for a different field.
func mayRead(e, place ir.Expr) bool {
	if own, other := ir.FieldKey(place), ir.FieldKey(e); own != "" && other != "" {
		return strings.HasPrefix(own+".", other+".") || strings.HasPrefix(other+".", own+".")
	}
	return e == ir.Root(place) || slices.ContainsFunc(ir.Operands(e), func(operand ir.Expr) bool { return mayRead(operand, place) })
}

// place lowers what is assigned to. If steady is set, it stays the same place
// whatever is assigned next.
func (l *lowerer) place(e ast.Expr, steady bool) value {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		array, i := l.place(addressed(e.X), steady), l.value(e.Index)
		if steady {
			i = l.snapshot("k", i)
		}
		return l.index(array, i.expr, e.Index)
	case *ast.SelectorExpr:
		return l.selectField(l.place(addressed(e.X), steady), e)
	case *ast.StarExpr:
		return l.pointee(e.X)
	case *ast.Ident:
		return l.lookUp(e)
	}
	l.refuse(e, "cannot assign to this")
	return value{}
}

// update lowers x op= y.
func (l *lowerer) update(x ast.Expr, op token.Token, right ast.Node, y func() ir.Expr) {
	name := rootName(x)
	for _, merge := range ir.Merges {
		if op == merge.Operator() && l.modeOf(name) == spec.Accum {
			l.accumulate(x, l.place(x, false), merge, y())
			return
		}
	}
	l.refuseEffectRead(name)
	l.refuseReadOnly(name)
	place := l.place(x, false)
	if l.round != nil && place.typ.IsComplex() && (op == token.ADD || op == token.SUB) { // so that each part can be a reduction
		z := l.addressable(valueOf(y()))
		for part := range place.typ.Fields {
			to := place.field(part)
			l.store(to, valueOf(l.binary(op, to.expr, z.field(part).expr, right)))
		}
		return
	}
	l.store(place, valueOf(l.arithmetic(op, place, valueOf(y()), right)))
}
