package twin

import (
	"go/token"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// Invariants cuts from a stage what needs only its fixed parameters, since Go's compiler moves nothing out of a loop.
// The first result assigns each value to a variable from hoisted, which the second reads.
func Invariants(stage *ir.Func, isFixed func(*ir.Var) bool, hoisted func(name string, of *ir.Type) *ir.Var) (once, rest *ir.Func) {
	changed, moved := map[*ir.Var]bool{}, map[*ir.Var]*ir.Var{}
	ir.Walk(stage.Body, func(s ir.Stmt) {
		if _, declares := s.(*ir.Declare); !declares && ir.Inner(s) == nil {
			maps.Copy(changed, ir.Writes([]ir.Stmt{s}))
		}
	})
	varies := func(e ir.Expr) bool {
		v, isVar := e.(*ir.Var)
		return isVar && v.Role != ir.Hoisted && (changed[v] || !isFixed(v)) || needsGuard(e)
	}
	var first, body []ir.Stmt
	hoist := func(name string, value ir.Expr) *ir.Var {
		v := hoisted(name, value.Type())
		first = append(first, &ir.Assign{To: v, Value: value})
		return v
	}
	for _, s := range stage.Body {
		s = ir.Substitute([]ir.Stmt{s}, func(e ir.Expr) ir.Expr {
			if v, ok := e.(*ir.Var); ok && moved[v] != nil {
				return moved[v]
			}
			return e
		})[0]
		d, declares := s.(*ir.Declare)
		if declares && d.Value != nil && !changed[d.Var] && d.Var.Of.IsScalar() && !ir.AnyExpr(d.Value, varies) {
			moved[d.Var] = hoist(d.Var.Name, d.Value)
			continue
		}
		if _, assigns := s.(*ir.Assign); assigns || declares {
			s = ir.Substitute([]ir.Stmt{s}, func(e ir.Expr) ir.Expr { return withOperandsHoisted(e, varies, hoist) })[0]
		}
		body = append(body, s)
	}
	return ir.NewStage("once", first), ir.NewStage(stage.Name, body)
}

// withOperandsHoisted may change e, which Substitute has just made.
func withOperandsHoisted(e ir.Expr, varies func(ir.Expr) bool, hoist func(string, ir.Expr) *ir.Var) ir.Expr {
	if !ir.AnyExpr(e, varies) {
		return e
	}
	replace := func(operand ir.Expr) ir.Expr {
		isWork := func(e ir.Expr) bool {
			_, isBinary := e.(*ir.Binary)
			_, isBuiltin := e.(*ir.Builtin)
			return isBinary || isBuiltin
		}
		if operand.Type().IsScalar() && ir.AnyExpr(operand, isWork) && !ir.AnyExpr(operand, varies) {
			return hoist("fixed", operand)
		}
		return operand
	}
	switch e := e.(type) {
	case *ir.Binary:
		e.X, e.Y = replace(e.X), replace(e.Y)
	case *ir.Builtin:
		for i := range e.Args {
			e.Args[i] = replace(e.Args[i])
		}
	}
	return e
}

// needsGuard reports whether e could panic, run for ever or see a later write, if it ran ahead of the statements before it.
func needsGuard(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Element, *ir.Index:
		return true
	case *ir.Binary:
		_, known := e.Y.(*ir.Const)
		return !known && e.Type().IsInteger() && slices.Contains([]token.Token{token.QUO, token.REM, token.SHL, token.SHR}, e.Op)
	case *ir.Call:
		return ir.Any(e.Func.Body, func(s ir.Stmt) bool {
			_, loops := s.(*ir.Loop)
			_, invokes := s.(*ir.Invoke)
			return loops || invokes || slices.ContainsFunc(ir.Exprs(s), func(e ir.Expr) bool {
				return ir.AnyExpr(e, func(e ir.Expr) bool { _, calls := e.(*ir.Call); return calls && needsGuard(e) })
			})
		})
	}
	return false
}
