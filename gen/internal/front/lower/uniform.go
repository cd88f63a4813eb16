package lower

import (
	"go/ast"
	"go/constant"
	"go/types"
	"math"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A uniform number is below 1. A narrow store would round the greatest ones up to 1, so
// a number that is drawn as such a type, or stored as one, stops at that type's last value below 1.

// belowOne returns v, held to the values that stay below 1 when they are stored.
func belowOne(v value, stored *ir.Type) value {
	if !stored.IsNarrow() {
		return v
	}
	last := 1 - math.Ldexp(1, -stored.Digits)
	return valueOf(&ir.Builtin{Name: "min", Args: []ir.Expr{v.expr, &ir.Const{Of: v.typ, Value: constant.MakeFloat64(last)}}, Result: v.typ})
}

// drawn notes the result of a call of uniform.
func (l *lowerer) drawn(fun ast.Expr, results []value) []value {
	name, callee := l.Callee(fun)
	if callee.Name() != "uniform" || l.IsInSpec(l.Func(callee)) {
		return results
	}
	l.uniforms[results[0].expr.(*ir.Call).Func] = true
	if alias, ok := l.Info.Instances[name].TypeArgs.At(0).(*types.Alias); ok && alias.Obj().Name() == "T" && l.Type != "" {
		results[0] = belowOne(results[0], ir.Scalar(l.Type))
	}
	return results
}

// assignable returns the value to assign to a target.
func (l *lowerer) assignable(target ast.Expr, v value) value {
	if arg, ok := l.args[l.Info.Uses[rootName(target)]]; ok && arg.Writes() && l.isUniform(v.expr) {
		return belowOne(v, l.Stored(arg))
	}
	return v
}

// isUniform reports whether e is a uniform number as it was drawn.
func (l *lowerer) isUniform(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Var:
		return l.uniforms[e]
	case *ir.Call:
		if _, known := l.uniforms[e.Func]; !known {
			all := true
			ir.Walk(e.Func.Body, func(s ir.Stmt) {
				if exit, ok := s.(*ir.Return); ok {
					all = all && l.isUniform(exit.Values[0])
				}
			})
			l.uniforms[e.Func] = all
		}
		return l.uniforms[e.Func]
	}
	return false
}
