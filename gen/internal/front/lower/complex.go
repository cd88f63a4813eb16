package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A complex number is a struct of two floats, and its operators are built-in functions.

var complexOperators = map[token.Token]string{token.ADD: "_add", token.SUB: "_sub", token.MUL: "_mul", token.QUO: "_div"}

func partOf(t *ir.Type) *ir.Type { return t.Fields[0].Type }

// callHidden calls a built-in function whose one type parameter is the type of the parts.
func (l *lowerer) callHidden(name string, part *ir.Type, at ast.Node, args ...value) value {
	function := check.Hidden(name).(*types.Func)
	l.reach(function, at)
	float := conversion{of: types.Universe.Lookup(part.Name).Type()}
	called := callee{function: function, meanings: map[*types.TypeParam]conversion{function.Signature().TypeParams().At(0): float}}
	return l.invoke(l.instance(called, at), args, at)[0]
}

func (l *lowerer) complexOf(re, im ir.Expr, at ast.Node) value {
	return l.callHidden("_complex", re.Type(), at, valueOf(re), valueOf(im))
}

func (l *lowerer) parts(z value) (re, im ir.Expr) {
	z = l.addressable(z)
	return z.field(0).expr, z.field(1).expr
}

func complexParts(t *ir.Type, v constant.Value) (re, im ir.Expr) {
	v, part := constant.ToComplex(v), partOf(t)
	return &ir.Const{Of: part, Value: rounded(part, constant.Real(v))}, &ir.Const{Of: part, Value: rounded(part, constant.Imag(v))}
}

func (l *lowerer) complexConstant(t *ir.Type, e ast.Expr) value {
	if l.IsOpen(e) {
		return l.complexOf(l.openConstant(e, partOf(t)), ir.Zero(partOf(t)), e)
	}
	re, im := complexParts(t, l.Info.Types[e].Value)
	return l.complexOf(re, im, e)
}

func (l *lowerer) asComplex(to *ir.Type, z value, at ast.Node) value {
	if z.typ == to {
		return z
	} else if z.typ.IsScalar() { // a typed constant
		return l.complexOf(l.convert(partOf(to), z.expr), ir.Zero(partOf(to)), at)
	}
	re, im := l.parts(z)
	return l.complexOf(l.convert(partOf(to), re), l.convert(partOf(to), im), at)
}

// multipliedIn is the type in which complex numbers are multiplied and divided. For Go itself it is always the wider.
func (l *lowerer) multipliedIn(t *ir.Type) *ir.Type {
	if l.Kernel.Math == "exact" {
		return ir.Complex128
	}
	return t
}

// guardsRange reports whether products in a type need checks to have the range that they have in Go.
func (l *lowerer) guardsRange(t *ir.Type) bool {
	return t == ir.Complex64 && (l.Kernel.Math != "fast" || l.callsOrder)
}

func (l *lowerer) complexBinary(op token.Token, x, y value, at ast.Node) value {
	t, name := x.typ, complexOperators[op]
	if op == token.MUL || op == token.QUO {
		if t = l.multipliedIn(t); l.guardsRange(t) {
			name += "InRange"
		}
	}
	return l.asComplex(x.typ, l.callHidden(name, partOf(t), at, l.asComplex(t, x, at), l.asComplex(t, y, at)), at)
}

func (l *lowerer) complexUnary(op token.Token, z value, at ast.Node) value {
	re, im := l.parts(z)
	return l.complexOf(l.unary(op, re), l.unary(op, im), at)
}

// complexSum is sum or cumsum of each part.
func (l *lowerer) complexSum(name string, e *ast.CallExpr, z value) value {
	re, im := l.parts(z)
	return l.complexOf(l.combineOver(name, e, valueOf(re)).expr, l.combineOver(name, e, valueOf(im)).expr, e)
}

// partScaled is dotScaled of one of the four products of a complex dot, which needs it only where that overflows.
const partScaled = "partScaled"

// complexDot is four products of parts, which share their operands.
func (l *lowerer) complexDot(e *ast.CallExpr, x, y value, transposed [2]bool) value {
	t := l.multipliedIn(x.typ)
	if l.callsOrder { // which has no dotScaled
		t = ir.Complex128
	}
	product := func(name string, a, b ir.Expr) ir.Expr {
		return l.product(name, e, l.convert(partOf(t), a), l.convert(partOf(t), b), transposed).expr
	}
	join := func(op token.Token, a, b, c, d ir.Expr) ir.Expr {
		first, second := product("dot", a, b), product("dot", c, d)
		if !l.guardsRange(t) {
			return &ir.Binary{Op: op, X: first, Y: second}
		}
		return l.callHidden("_addDots", partOf(t), e, valueOf(first), valueOf(product(partScaled, a, b)),
			valueOf(l.unary(op, second)), valueOf(l.unary(op, product(partScaled, c, d)))).expr
	}
	a, b := l.parts(x)
	c, d := l.parts(y)
	return l.asComplex(x.typ, l.complexOf(join(token.SUB, a, c, b, d), join(token.ADD, a, d, b, c), e), e)
}
