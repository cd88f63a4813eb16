package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// maxStateBytes bounds a folded value, which threads pass to each other.
const maxStateBytes = 256

// maxLevels bounds the passes over a row, each of which repeats the code of all before it.
const maxLevels = 64

// A collective is one call that combines values over items. Each is a fold.
type collective struct {
	name        string
	node        ast.Node
	result      *ir.Declare // stands among the statements for the call
	operands    []ir.Expr
	identity    ir.Expr
	combine     *ir.Func                   // the user's
	join        func(a, b ir.Expr) ir.Expr // in its place, for a call that takes no function
	commutative bool
	counts      bool // whether it adds up zeros and ones
	level       int
	same        *collective // an earlier call that combines the same values alike, and whose state serves both
	shrunk      *collective // see widened
	transposed  [2]bool     // for dot
}

func (c *collective) isScan() bool { return ir.Builtins[c.name].Family == flow.Scans }

func (c *collective) adds() bool { return c.name == "sum" || c.name == "cumsum" }

// refuseMisplacedCall holds a collective call to where every item comes to it.
func (l *lowerer) refuseMisplacedCall(name string, e *ast.CallExpr) {
	switch family := ir.Builtins[name].Family; {
	case !l.Flow.Allows(family):
		l.refuse(e, "%s needs %s", name, l.Ops.Allowing(family))
	case l.caller != nil:
		l.refuse(e, "%s must stand in the body, not in a function", name)
	case l.depth > 0:
		l.refuse(e, "%s must stand outside loops and branches, as every item takes part; choose its operand with where", name)
	case l.returned && family == flow.Order:
		l.refuse(e, "order cannot follow a return, as every item takes part; move it up")
	case l.returned:
		l.refuse(e, "%s cannot follow a return, as every item takes part; choose its operand with where", name)
	case e.Ellipsis.IsValid() || l.hasManyValues(e.Args[0]):
		l.refuse(e, "write out the operands of %s", name)
	}
}

func (l *lowerer) hasManyValues(e ast.Expr) bool {
	_, many := l.Info.TypeOf(e).(*types.Tuple)
	return many
}

// collective notes a call, and emits the declaration that stands for its result until the body is split.
func (l *lowerer) collective(name string, e *ast.CallExpr) value {
	if l.refuseMisplacedCall(name, e); l.Flow.Allows(flow.Attention) {
		return l.attentionCall(name, e)
	}
	args, transposed, isProduct := slices.Clone(e.Args), [2]bool{}, ir.Builtins[name].Family == flow.Products
	for i, arg := range args {
		if call, ok := ast.Unparen(arg).(*ast.CallExpr); ok && isProduct && l.Builtin(call) == "transposed" {
			args[i], transposed[i] = call.Args[0], true
		}
	}
	switch operand := l.value(args[0]); {
	case isProduct && operand.typ.IsComplex():
		return l.complexDot(e, operand, l.value(args[1]), transposed)
	case isProduct:
		return l.product(name, e, operand.expr, l.scalar(args[1]), transposed)
	case operand.typ.IsComplex() && (name == "sum" || name == "cumsum"):
		return l.complexSum(name, e, operand)
	default:
		return l.combineOver(name, e, operand)
	}
}

func plusSign(a, b ir.Expr) ir.Expr { return &ir.Binary{Op: token.ADD, X: a, Y: b} }

func (l *lowerer) product(name string, e *ast.CallExpr, left, right ir.Expr, transposed [2]bool) value {
	c := &collective{name: name, node: e, operands: []ir.Expr{left, right}, commutative: true, transposed: transposed}
	c.identity, c.join = ir.Zero(left.Type()), plusSign
	return value{typ: left.Type(), expr: l.note(c), fresh: true}
}

// combineOver is collective for all but products.
func (l *lowerer) combineOver(name string, e *ast.CallExpr, operand value) value {
	t := operand.typ
	if bytes, fixed := t.Size().Constant(); !fixed {
		l.refuse(e.Args[0], "the size of the value of %s depends on a size that has a range, and must be fixed; give that size as a list", name)
	} else if bytes > maxStateBytes {
		l.refuse(e.Args[0], "the value of %s takes %d bytes, and the limit is %d", name, bytes, maxStateBytes)
	}
	wide := t.Kind == ir.Float && (l.WideSums || l.Flow.SeesTotals && name == "cumsum")
	if v, _ := operand.expr.(*ir.Var); wide && !l.steady[v] {
		operand = valueOf(l.variable("term", operand.expr)) // for both sums
	}
	c := &collective{name: name, node: e, operands: []ir.Expr{l.load(operand)}, commutative: true}
	switch name {
	case "sum", "cumsum":
		c.identity, c.join = ir.Zero(t), plusSign
	case "minimum", "maximum":
		which := strings.TrimSuffix(name, "imum")
		c.identity, c.join = worst(t, which), func(a, b ir.Expr) ir.Expr {
			return &ir.Builtin{Name: which, Args: []ir.Expr{a, b}, Result: t}
		}
	case "argmin", "argmax":
		l.ranked(c, strings.TrimPrefix(name, "arg"))
	default:
		c.identity, c.commutative = l.load(l.value(e.Args[1])), name == "reduce"
		if called := l.calleeOf(e.Args[2]); len(called.embedded) > 0 || len(parameters(called.function.Signature())) != 2 {
			l.refuse(e.Args[2], "the function of %s must be a plain one, or a method of the value's own type such as Vec.Add", name)
		} else {
			c.combine = l.instance(called, e.Args[2]).fn
		}
		if c.combine == nil {
			l.refuse(e.Args[2], "the function of %s joins values of many items, so it cannot use println, index(), coord(), a large array or a size that has a range", name)
		}
	}
	if c.adds() && t.IsInteger() {
		known := l.spanOf(c.operands[0])
		if known.isNatural() && known.hi.Sign() == 0 && len(l.calls) > 0 {
			return valueOf(l.notConstant(c.identity)) // a sum of zeros takes no room beside the others
		}
		c.counts = known.isNatural() && known.hi.BitLen() <= 1
	}
	if v, ok := c.operands[0].(*ir.Var); ok && l.steady[v] && c.adds() {
		if c.same = l.sums[v]; c.same == nil {
			l.sums[v] = c
		}
	}
	result := l.note(c)
	switch {
	case name == "argmin" || name == "argmax":
		return valueOf(result).field(1)
	case wide && c.adds():
		return valueOf(l.widened(c))
	}
	return value{typ: t, expr: result, fresh: true}
}

// note adds a call to the list, and returns the variable of its result.
func (l *lowerer) note(c *collective) *ir.Var {
	c.result = &ir.Declare{Var: &ir.Var{Name: c.name, Of: c.operands[0].Type()}}
	l.calls = append(l.calls, c)
	l.emit(c.result)
	return c.result.Var
}

// widened adds a scaled copy of a float sum, and returns that wherever the sum itself is not finite.
func (l *lowerer) widened(c *collective) ir.Expr {
	plain := c.result.Var
	scaled := func(x ir.Expr, by float64) ir.Expr {
		return &ir.Binary{Op: token.MUL, X: x, Y: &ir.Const{Of: plain.Of, Value: constant.MakeFloat64(by)}}
	}
	c.shrunk = &collective{name: c.name, node: c.node, identity: c.identity, join: c.join, commutative: true}
	c.shrunk.operands = []ir.Expr{scaled(l.notConstant(c.operands[0]), 0x1p-40)}
	if c.same != nil {
		c.shrunk.same = c.same.shrunk
	}
	finite := &ir.Builtin{Name: "isfinite", Args: []ir.Expr{plain}, Result: ir.Bool}
	return &ir.Builtin{Name: "where", Args: []ir.Expr{finite, plain, scaled(l.note(c.shrunk), 0x1p40)}, Result: plain.Of}
}

// worst is the identity of min or max.
func worst(t *ir.Type, which string) ir.Expr {
	if t.Kind == ir.Float {
		var infinity ir.Expr = &ir.Builtin{Name: "inf", Result: t}
		if which == "max" {
			infinity = &ir.Unary{Op: token.SUB, X: infinity}
		}
		return infinity
	}
	all := spanOfType(t)
	if which == "max" {
		return &ir.Const{Of: t, Value: constant.Make(all.lo)}
	}
	return &ir.Const{Of: t, Value: constant.Make(all.hi)}
}

// ranked makes argmin or argmax a fold over pairs of a value and its index.
func (l *lowerer) ranked(c *collective, which string) {
	t := c.operands[0].Type()
	pairType := l.intern("ranked "+t.Name, ir.StructOf("ranked", ir.Field{Name: "value", Type: t}, ir.Field{Name: "at", Type: ir.Int}))
	pair := func(name string, v, at ir.Expr) ir.Expr {
		p := l.declare(name, pairType, nil)
		l.store(p.field(0), valueOf(v))
		l.store(p.field(1), valueOf(at))
		return p.expr
	}
	var at value
	switch l.Flow.Along {
	case flow.Row:
		at = l.implicitValue(ir.Coord, 1, "coord1")
	case flow.Column:
		at = l.implicitValue(ir.Coord, 0, "coord0")
	default:
		at = l.implicitValue(ir.ItemIndex, 0, "index")
	}
	c.operands[0], c.identity = pair("candidate", c.operands[0], at.expr), pair("nothing", worst(t, which), ir.Integer(ir.Int, -1))
	c.join = func(a, b ir.Expr) ir.Expr {
		x, y := valueOf(a), valueOf(b)
		// As an unsigned number, the -1 of nothing comes after every index.
		first := &ir.Binary{Op: token.LSS, X: &ir.Convert{To: ir.Uint64, X: y.field(1).expr}, Y: &ir.Convert{To: ir.Uint64, X: x.field(1).expr}}
		wins := &ir.Builtin{Name: "beats" + which, Args: []ir.Expr{y.field(0).expr, x.field(0).expr, first}, Result: ir.Bool}
		return &ir.Builtin{Name: "where", Args: []ir.Expr{wins, b, a}, Result: pairType}
	}
}
