package lower

import (
	"go/ast"
	"go/constant"
	"go/types"
	"math"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// drawn holds a uniform number of a 16-bit T to that type's last value below 1, so that no store rounds it up to 1.
func (l *lowerer) drawn(fun ast.Expr, results []value) []value {
	name, callee := l.Callee(fun)
	if callee.Name() != "uniform" || l.IsInSpec(l.Func(callee)) || !l.isNarrowT(l.Info.Instances[name].TypeArgs.At(0)) {
		return results
	}
	v, last := results[0], 1-math.Ldexp(1, -ir.Scalar(l.Type).Digits)
	return []value{valueOf(&ir.Builtin{Name: "min", Args: []ir.Expr{v.expr, &ir.Const{Of: v.typ, Value: constant.MakeFloat64(last)}}, Result: v.typ})}
}

// isNarrowT reports whether T is a 16-bit float and t stands for it, by any chain of aliases and type parameters.
func (l *lowerer) isNarrowT(t types.Type) bool {
	switch t := t.(type) {
	case *types.TypeParam:
		return l.instanceOf.narrow[t]
	case *types.Alias:
		if object := t.Obj(); object.Name() == "T" && object.Parent() == object.Pkg().Scope() {
			return l.Type != "" && ir.Scalar(l.Type).IsNarrow()
		}
		return l.isNarrowT(t.Rhs())
	}
	return false
}
