package cprint

import (
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// How tightly printed expressions bind. C ranks its bit operators otherwise
// than Go, so they always get brackets.
const (
	loosest = iota
	logical
	comparison
	additive
	multiplicative
	prefix
	postfix
)

func (p *Printer) expr(e ir.Expr) string { return p.operand(e, loosest) }

func (p *Printer) exprs(list []ir.Expr) []string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = p.expr(e)
	}
	return texts
}

// operand prints e so that it binds at least as tightly as level.
func (p *Printer) operand(e ir.Expr, level int) string {
	text, own := p.print(e)
	if own < level {
		return "(" + text + ")"
	}
	return text
}

func (p *Printer) call(name string, args ...ir.Expr) (string, int) {
	return name + "(" + strings.Join(p.exprs(args), ", ") + ")", postfix
}

func (p *Printer) helper(name string, t *ir.Type, args ...ir.Expr) (string, int) {
	return p.call("kg_"+name+"_"+p.Generic.Value(t).Suffix(), args...)
}

func (p *Printer) print(e ir.Expr) (string, int) {
	switch e := e.(type) {
	case *ir.Var:
		if p.isPointer(e) {
			return "*" + p.names.Of(e), prefix
		}
		return p.names.Of(e), postfix
	case *ir.Const:
		return p.literal(e)
	case *ir.Table:
		return p.table(e), postfix
	case *ir.Size:
		return size(e)
	case *ir.Unary:
		return p.unary(e)
	case *ir.Binary:
		return p.binary(e)
	case *ir.Convert:
		return p.convert(e)
	case *ir.Index:
		return p.member(e.X, "at["+p.expr(e.At)+"]"), postfix
	case *ir.Select:
		p.Type(e.X.Type())
		return p.member(e.X, p.fields[e.X.Type()].Of(e.Field)), postfix
	case *ir.Element:
		return p.stored(e.Memory).Load(p.element(e)), postfix
	case *ir.Builtin:
		return p.builtin(e)
	case *ir.Call:
		return p.call(p.FuncName(e.Func), e.Args...)
	}
	panic(fmt.Sprintf("cprint: unknown expression %T", e))
}

func (p *Printer) convert(e *ir.Convert) (string, int) {
	text, cast := p.operand(e.X, prefix), "("+p.Type(e.To)+")"
	switch from := e.X.Type(); {
	case from.Kind == ir.Float && e.To.IsInteger():
		return p.helper("saturate_"+p.Generic.Value(e.To).Suffix(), from, e.X)
	case from.IsInteger() && from.Bytes == 1 && e.To == ir.Float32 && !isLiteral(e.X):
		return p.call("kg_float_of_byte", e.X)
	case !e.Tame && from == ir.Int32 && e.To.IsInteger() && e.To.Bytes == 8:
		text = "(i32)kg_as_is(" + p.expr(e.X) + ")"
	case !e.Tame && from.IsInteger() && from.Bytes > 1 && e.To == ir.Int16:
		text = "kg_as_is(" + p.expr(e.X) + ")"
	}
	return cast + text, prefix
}

func (p *Printer) member(of ir.Expr, name string) string {
	if v, ok := of.(*ir.Var); ok && p.isPointer(v) {
		return p.names.Of(v) + "->" + name
	}
	return p.operand(of, postfix) + "." + name
}

func (p *Printer) element(e *ir.Element) string {
	if n, fixed := ir.IntValue(e.At); e.Memory.Role == ir.Scratch && (!fixed || n != 0) {
		return fmt.Sprintf("%s[%s * LANES]", p.names.Of(e.Memory), p.operand(e.At, multiplicative))
	}
	return fmt.Sprintf("%s[%s]", p.names.Of(e.Memory), p.expr(e.At))
}

func size(e *ir.Size) (string, int) {
	if text := Formula(e.Extent.Formula, SizeMacro); !strings.Contains(text, " ") {
		return text, postfix
	}
	return Formula(e.Extent.Formula, func(name string) string {
		if name[0] == '$' { // a plan's constants are small
			return SizeMacro(name)
		}
		return "(i64)" + SizeMacro(name) // the macros are C ints, whose products could overflow
	}), loosest
}

// isEitherFloat reports whether other variants have the other float in a type's place. They can share code that suits both.
func (p *Printer) isEitherFloat(t *ir.Type) bool {
	return p.Generic.BothFloats && t.Kind == ir.Float && t == p.Generic.T.Computed()
}

func (p *Printer) literal(c *ir.Const) (string, int) {
	text := c.Text()
	n, fits := ir.IntValue(c)
	switch {
	case p.isEitherFloat(c.Of) && (c.Of == ir.Float32 || isFloat32(c.Value)):
		single := (&ir.Const{Of: ir.Float32, Value: c.Value}).Text()
		if whole, ok := strings.CutSuffix(single, ".0"); ok {
			return "(T)" + whole, prefix
		}
		return "(T)" + single + "f", prefix
	case c.Of == ir.Float32:
		text += "f"
	case c.Of.Kind == ir.Unsigned && c.Of.Bytes >= 4:
		text += "u"
	case c.Of.Kind == ir.Signed && fits && (n == math.MinInt32 || n == math.MinInt64):
		return fmt.Sprintf("(%d - 1)", n+1), postfix // its negation is no literal of this type
	}
	if text[0] == '-' {
		return text, prefix
	}
	return text, postfix
}

func isFloat32(value constant.Value) bool {
	wide, _ := constant.Float64Val(constant.ToFloat(value))
	return float64(float32(wide)) == wide
}

// typed prints an operand whose C type must be its own, as a literal's may not be.
func (p *Printer) typed(e ir.Expr, level int) string {
	if isLiteral(e) && e.Type().IsInteger() && e.Type().Bytes == 8 {
		return "(" + p.Type(e.Type()) + ")" + p.operand(e, prefix)
	}
	return p.operand(e, level)
}

func isLiteral(e ir.Expr) bool {
	switch e.(type) {
	case *ir.Const, *ir.Size:
		return true
	}
	return false
}

func (p *Printer) unary(e *ir.Unary) (string, int) {
	t := e.Type()
	text := strings.ReplaceAll(e.Op.String(), "^", "~") + p.typed(e.X, postfix)
	switch {
	case e.Op == token.SUB && t.Kind == ir.Signed:
		return p.helper("sub", t, ir.Zero(t), e.X)
	case t.IsInteger() && t.Bytes < 4:
		return "(" + p.Type(t) + ")" + text, prefix
	}
	return text, prefix
}

var wrappingHelpers = map[token.Token]string{
	token.ADD: "add", token.SUB: "sub", token.MUL: "mul", token.QUO: "div", token.REM: "rem", token.SHL: "shl", token.SHR: "shr",
}

// isPlain reports whether C's own operator does what Go's does.
func isPlain(e *ir.Binary) bool {
	t := e.X.Type()
	switch {
	case e.Rounded || e.Op == token.AND_NOT:
		return false
	case t.Kind == ir.Float && e.Op == token.QUO:
		// Compilers get a zero that they can see wrong, but only a plain quotient can be hoisted out of a branch.
		return isNonZero(e.Y) || isUnknowable(e.Y) && (isNonZero(e.X) || isUnknowable(e.X))
	case !t.IsInteger() || e.Tame || wrappingHelpers[e.Op] == "":
		return true
	}
	return t.Kind == ir.Unsigned && t.Bytes >= 4 && e.Op != token.SHL && e.Op != token.SHR
}

// isUnknowable reports whether no compiler can work a float out, as it comes from an argument.
func isUnknowable(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Var:
		return e.Role == ir.Argument && !e.Written
	case *ir.Unary:
		return isUnknowable(e.X)
	case *ir.Binary:
		return isUnknowable(e.X) || isUnknowable(e.Y)
	}
	return false
}

func isNonZero(e ir.Expr) bool {
	if conversion, ok := e.(*ir.Convert); ok {
		size, ok := conversion.X.(*ir.Size)
		return ok && size.Extent.Min > 0
	}
	c, ok := e.(*ir.Const)
	return ok && constant.Sign(c.Value) != 0
}

func (p *Printer) isApproximate(e *ir.Binary) bool {
	return p.FastMath && e.Op == token.QUO && e.X.Type() == ir.Float32
}

var orderHelpers = map[token.Token]string{token.LSS: "lt", token.LEQ: "le", token.GTR: "gt", token.GEQ: "ge"}

// misleadsNVIDIA reports whether its assembler may get a comparison wrong. Where the
// signs alone would make one of float32 true, it forgets NaN.
func (p *Printer) misleadsNVIDIA(e *ir.Binary) bool {
	t := e.X.Type()
	if orderHelpers[e.Op] == "" || t != ir.Float32 && !p.isEitherFloat(t) {
		return orderHelpers[e.Op] != "" && t.Kind == ir.Signed && t.Bytes < 4
	}
	low, high := e.X, e.Y
	if e.Op == token.GTR || e.Op == token.GEQ {
		low, high = high, low
	}
	hasSign := func(side ir.Expr, sign int) bool {
		c, ok := side.(*ir.Const)
		return ok && (constant.Sign(c.Value) == sign || constant.Sign(c.Value) == 0 && (e.Op == token.LSS || e.Op == token.GTR))
	}
	return !hasSign(low, 1) && !hasSign(high, -1)
}

func (p *Printer) binary(e *ir.Binary) (string, int) {
	t := e.X.Type()
	switch {
	case p.misleadsNVIDIA(e):
		return p.helper(orderHelpers[e.Op], t, e.X, e.Y)
	case e.Op == token.AND_NOT:
		return p.operand(e.X, prefix) + " & ~" + p.typed(e.Y, postfix), loosest
	case e.Rounded:
		return p.helper("rounded_mul", t, e.X, e.Y)
	case p.isApproximate(e):
		return p.helper("fast_div", t, e.X, e.Y)
	case !isPlain(e):
		return p.helper(wrappingHelpers[e.Op], t, e.X, e.Y)
	}
	own, left, right := loosest, prefix, prefix
	switch e.Op {
	case token.LAND, token.LOR:
		own, left, right = logical, comparison, comparison
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		own, left, right = comparison, additive, additive
	case token.ADD, token.SUB:
		own, left, right = additive, additive, multiplicative
	case token.MUL, token.QUO, token.REM:
		own, left, right = multiplicative, multiplicative, prefix
	}
	x := p.operand(e.X, left)
	if own != comparison && (isLiteral(e.Y) || e.Op == token.SHL || e.Op == token.SHR) {
		x = p.typed(e.X, left)
	}
	return x + " " + e.Op.String() + " " + p.operand(e.Y, right), own
}

// libraryFunctions have the same name and meaning in Go, CUDA and OpenCL, for both floats.
var libraryFunctions = strings.Fields("sqrt rsqrt exp exp2 log log2 pow sin cos tan tanh atan2 erf floor ceil round trunc fma")

var fastFunctions = strings.Fields("sqrt rsqrt exp exp2 log log2 sin cos tan tanh")

func (p *Printer) builtin(e *ir.Builtin) (string, int) {
	t := e.Result
	if e.Name == "where" && !t.IsScalar() {
		return fmt.Sprintf("%s ? %s : %s", p.operand(e.Args[0], prefix), p.operand(e.Args[1], prefix), p.operand(e.Args[2], prefix)), loosest
	}
	if len(e.Args) > 0 && e.Name != "where" && !strings.HasSuffix(e.Name, "frombits") {
		t = e.Args[0].Type()
	}
	switch {
	case p.FastMath && t == ir.Float32 && slices.Contains(fastFunctions, e.Name):
		return p.helper("fast_"+e.Name, t, e.Args...)
	case slices.Contains(p.Dialect.Guarded, e.Name):
		return p.helper(e.Name, t, e.Args...)
	case slices.Contains(libraryFunctions, e.Name):
		return p.call(e.Name, e.Args...)
	}
	return p.helper(strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(e.Name, "_"), "float32"), "float64"), t, e.Args...)
}
