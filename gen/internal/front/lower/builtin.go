package lower

import (
	"go/ast"
	"go/constant"
	"go/types"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// maxCount bounds the items of a launch and the entries of a buffer, well below where an int wraps.
const maxCount = 1 << 56

func (l *lowerer) builtin(name string, e *ast.CallExpr) value {
	switch name {
	case "len":
		return valueOf(l.notConstant(l.lengthOf(e.Args[0])))
	case "min", "max":
		return valueOf(l.extremum(name, l.valueList(e.Args)))
	case "where":
		return l.where(l.valueList(e.Args))
	case "complex":
		parts := l.valueList(e.Args)
		return l.complexOf(parts[0].expr, parts[1].expr, e)
	case "real":
		return l.addressable(l.value(e.Args[0])).field(0)
	case "imag":
		return l.addressable(l.value(e.Args[0])).field(1)
	case "sorted":
		return l.sorted(e.Args[0])
	case "transposed":
		l.refuse(e, "transposed must be a whole operand of dot, as in dot(a, transposed(b))")
	case "descending":
		l.refuse(e, "descending must be a whole key of order, as in order(descending(x))")
	case "threads":
		l.refuse(e, "threads can only be ranged over, as in for t := range threads(n)")
	case "index":
		return l.implicitValue(ir.ItemIndex, 0, "index")
	case "coord":
		return l.coord(e)
	case "page":
		if !l.Kernel.HasBatch() {
			l.refuse(e, "page() needs a batch argument")
		}
		return l.implicitValue(ir.Page, 0, "page")
	}
	if _, callee := l.Callee(e.Fun); !check.IsBuiltIn(callee) {
		l.refuse(e, "%s is not supported", name)
	}
	if isAtomic(name) {
		return l.atomic(e, false)
	}
	if ir.Builtins[name].Family != 0 {
		return l.collective(name, e)
	}
	call := &ir.Builtin{Name: name, Result: l.typeOf(e)}
	for _, arg := range l.valueList(e.Args) {
		if arg.typ.Kind == ir.Signed {
			arg.expr = l.notConstant(arg.expr) // it may be converted to unsigned
		}
		call.Args = append(call.Args, arg.expr)
	}
	if name == "isfinite" && call.Args[0].Type().IsInteger() {
		return valueOf(ir.True)
	}
	return valueOf(call)
}

func (l *lowerer) lengthOf(e ast.Expr) ir.Expr {
	if isSlice(l.Info.TypeOf(e)) {
		if name, ok := ast.Unparen(e).(*ast.Ident); ok {
			return l.lookUp(name).length()
		}
	}
	// Go works the operand out only if there is a call in it.
	t := l.convertType(check.Pointee(l.Info.TypeOf(e)), e)
	for n := range ast.Preorder(e) {
		if call, ok := n.(*ast.CallExpr); ok && l.Info.Types[call].Value == nil && !l.Info.Types[call.Fun].IsType() {
			l.operand(e)
			break
		}
	}
	return l.size(t.Len)
}

func (l *lowerer) extremum(name string, args []value) ir.Expr {
	if half := len(args) / 2; len(args) > longestChain {
		args = []value{valueOf(l.extremum(name, args[:half])), valueOf(l.extremum(name, args[half:]))}
	}
	result := args[0].expr
	for _, arg := range args[1:] {
		if isConstant(arg.expr) {
			result = l.notConstant(result)
		}
		result = &ir.Builtin{Name: name, Args: []ir.Expr{result, arg.expr}, Result: arg.typ}
	}
	return result
}

func (l *lowerer) where(args []value) value {
	cond, a, b := args[0].expr, args[1], args[2]
	if known, ok := cond.(*ir.Const); ok && a.typ.IsScalar() {
		if !constant.BoolVal(known.Value) {
			a = b
		}
		return valueOf(l.notConstant(a.expr))
	}
	if a.typ.IsScalar() {
		return valueOf(&ir.Builtin{Name: "where", Args: []ir.Expr{cond, a.expr, b.expr}, Result: a.typ})
	}
	chosen := l.temporary("chosen", b.typ, &b)
	l.emit(&ir.If{Cond: cond, Then: l.capture(func() { l.store(chosen, a) })})
	return chosen
}

func (l *lowerer) sorted(operand ast.Expr) value {
	v := l.value(operand)
	if v.typ.Kind != ir.Array || !v.typ.Elem.IsScalar() || v.typ.Elem == ir.Bool {
		l.refuse(operand, "sorted takes a one-dimensional array of numbers")
	}
	if l.actsForGroup() { // each thread sorts a copy
		v = l.declareVariable("sorted", v.typ, &v)
		v.fresh = true
	} else {
		v = l.temporary("sorted", v.typ, &v)
	}
	if v.expr == nil {
		l.emit(&ir.Sort{Var: v.runs[0].memory})
	} else {
		l.emit(&ir.Sort{Var: v.expr.(*ir.Var)})
	}
	return v
}

func (l *lowerer) coord(e *ast.CallExpr) value {
	axis, ok := ir.IntValue(l.scalar(e.Args[0]))
	switch {
	case !ok:
		l.refuse(e.Args[0], "the axis of coord must be a constant")
	case axis < 0 || axis >= int64(l.Axes):
		l.refuse(e.Args[0], "there is no axis %d: the kernel has %d, counted from 0", axis, l.Axes)
	}
	return l.implicitValue(ir.Coord, int(axis), "coord"+string(rune('0'+axis)))
}

// implicitValue is a parameter that the body gets only if it asks.
func (l *lowerer) implicitValue(role ir.Role, slot int, name string) value {
	l.host.needsBody = true
	i := slices.IndexFunc(l.implicit, func(v *ir.Var) bool { return v.Role == role && v.Slot == slot })
	if i < 0 {
		v := &ir.Var{Name: name, Of: ir.Int, Role: role, Slot: slot}
		l.steady[v], l.spans[v] = true, between(0, maxCount)
		i, l.implicit = len(l.implicit), append(l.implicit, v)
	}
	return valueOf(l.implicit[i])
}

// drawn holds a uniform number of a 16-bit T to that type's last value below 1, so that no store rounds it up to 1.
func (l *lowerer) drawn(fun ast.Expr, results []value) []value {
	name, callee := l.Callee(fun)
	if callee.Name() != "uniform" || !check.IsBuiltIn(callee) || !l.isNarrowT(conversion{l.Info.Instances[name].TypeArgs.At(0), l.instanceOf}) {
		return results
	}
	v, last := results[0], 1-math.Ldexp(1, -ir.Scalar(l.Type).Digits)
	return []value{valueOf(&ir.Builtin{Name: "min", Args: []ir.Expr{v.expr, &ir.Const{Of: v.typ, Value: constant.MakeFloat64(last)}}, Result: v.typ})}
}

// isNarrowT reports whether T is a 16-bit float and t stands for it, by any chain of aliases and type parameters.
func (l *lowerer) isNarrowT(c conversion) bool {
	switch t := c.of.(type) {
	case *types.TypeParam:
		return c.within.narrow[t]
	case *types.Alias:
		if object := t.Obj(); object.Name() == "T" && check.IsInSpec(object) && object.Parent() == object.Pkg().Scope() {
			return l.Type != "" && l.Records.Type(l.Type).IsNarrow()
		}
		return l.isNarrowT(conversion{t.Rhs(), c.within})
	}
	return false
}
