package twin

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

const primary = token.HighestPrec

func (p *Printer) expr(e ir.Expr) string { return p.operand(e, 0) }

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

// typed is operand for where the context would not give a constant its type. One that stands alone is an int.
func (p *Printer) typed(e ir.Expr, level int) string {
	if c, ok := e.(*ir.Const); ok && c.Of != ir.Bool && (c.Of.Name != "int" || level > 0) {
		return c.Of.Name + "(" + c.Text() + ")"
	}
	return p.operand(e, level)
}

func (p *Printer) print(e ir.Expr) (string, int) {
	if text, ok := p.watching("Reading", e); ok {
		return text, primary
	}
	switch e := e.(type) {
	case *ir.Var:
		return p.names.Of(e), primary
	case *ir.Const:
		return e.Text(), token.UnaryPrec
	case *ir.Table:
		return p.table(e), primary
	case *ir.Size:
		return size(e)
	case *ir.Unary:
		return e.Op.String() + p.operand(e.X, primary), token.UnaryPrec
	case *ir.Binary:
		return p.binary(e)
	case *ir.Convert:
		if e.X.Type().Kind == ir.Float && e.To.IsInteger() {
			return fmt.Sprintf("builtin.Saturate[%s](%s)", e.To.Name, as(ir.Float64, e.X.Type(), p.expr(e.X))), primary
		}
		return as(e.To, e.X.Type(), p.expr(e.X)), primary
	case *ir.Index:
		return p.operand(e.X, primary) + "[" + p.expr(e.At) + "]", primary
	case *ir.Select:
		return p.operand(e.X, primary) + "." + e.X.Type().Fields[e.Field].Name, primary
	case *ir.Element:
		return Load(e.Memory.Of, p.element(e)), primary
	case *ir.Builtin:
		return p.builtin(e), primary
	case *ir.Call:
		return p.FuncName(e.Func) + "(" + strings.Join(p.exprs(e.Args), ", ") + ")", primary
	}
	panic(fmt.Sprintf("twin: unknown expression %T", e))
}

func (p *Printer) table(t *ir.Table) string {
	if s := p.shared; s.byOwner[t] == "" {
		s.byOwner[t] = s.Declare("var", t.Name, " = "+p.initialiser(t))
	}
	return p.shared.byOwner[t]
}

func (p *Printer) initialiser(e ir.Expr) string {
	table, ok := e.(*ir.Table)
	if !ok {
		return p.expr(e)
	}
	parts := make([]string, len(table.Parts))
	for i, part := range table.Parts {
		if parts[i] = p.initialiser(part); table.Of.Kind == ir.Array {
			parts[i] = strings.TrimPrefix(parts[i], p.Type(part.Type()))
		}
	}
	return p.Type(table.Of) + "{" + strings.Join(parts, ", ") + "}"
}

func size(e *ir.Size) (string, int) {
	switch text := Formula(e.Extent.Formula); {
	case !strings.Contains(text, " "):
		return text, primary
	case strings.Contains(text, "<<") || strings.Contains(text, ">>"):
		return "int(" + text + ")", primary // a shifted constant would take the type of a conversion around it
	default:
		return text, 0
	}
}

func as(to, from *ir.Type, value string) string {
	if to == from {
		return value
	}
	return to.Name + "(" + value + ")"
}

func (p *Printer) element(e *ir.Element) string {
	return p.names.Of(e.Memory) + "[" + p.expr(e.At) + "]"
}

func (p *Printer) binary(e *ir.Binary) (string, int) {
	level := e.Op.Precedence()
	x := p.operand(e.X, level)
	if e.Op == token.SHL || e.Op == token.SHR {
		x = p.typed(e.X, level)
	}
	text := x + " " + e.Op.String() + " " + p.operand(e.Y, level+1)
	if e.Rounded {
		return e.Type().Name + "(" + text + ")", primary
	}
	return text, level
}

func (p *Printer) builtin(e *ir.Builtin) string {
	t := e.Result
	typed := make([]string, len(e.Args))
	for i, arg := range e.Args {
		typed[i], t = p.typed(arg, 0), arg.Type()
	}
	if n := len(e.Args); e.Name == "where" || n == 2 && (e.Name == "min" || e.Name == "max") {
		if last, ok := e.Args[n-1].(*ir.Const); ok { // one operand gives the type to both
			typed[n-1] = last.Text()
		} else if first, ok := e.Args[n-2].(*ir.Const); ok {
			typed[n-2] = first.Text()
		}
	}
	call := func(name string) string { return name + "(" + strings.Join(typed, ", ") + ")" }
	name := strings.TrimPrefix(e.Name, "_")
	exported := strings.ToUpper(name[:1]) + name[1:]
	switch e.Name {
	case "min", "max":
		text := typed[0]
		for _, next := range typed[1:] {
			text = fmt.Sprintf("builtin.%s(%s, %s)", exported, text, next)
		}
		return text
	case "unlikely":
		return "(" + typed[0] + ")"
	case "isnan":
		return call("builtin.IsNaN")
	case "isfinite":
		return call("builtin.IsFinite")
	case "abs":
		if t == ir.Float32 {
			return call("builtin.Abs32")
		}
		return call("builtin.Abs")
	case "where", "beatsmin", "beatsmax", "toFloat16", "toBFloat16", "toTFloat32",
		"_mulHigh", "_addSum", "_addCarry", "_subRest", "_subBorrow", "_ilogb", "_ldexp", "_nextafter", "_lgamma":
		return call("builtin." + strings.NewReplacer("min", "Min", "max", "Max").Replace(exported))
	case "float32bits", "float64bits", "float32frombits", "float64frombits":
		return call("math." + exported)
	case "onesCount", "leadingZeros", "trailingZeros":
		return fmt.Sprintf("bits.%s%d(%s)", exported, t.Bits(), as(ir.Scalar(fmt.Sprint("uint", t.Bits())), t, typed[0]))
	case "inf":
		return as(t, ir.Float64, "math.Inf(1)")
	case "exp":
		if t == ir.Float32 {
			return call("builtin.Exp32")
		}
	case "fma":
		if t == ir.Float32 {
			return call("builtin.FMA32")
		}
		return call("math.FMA")
	}
	for i := range typed {
		typed[i] = as(ir.Float64, t, typed[i])
	}
	switch e.Name {
	case "rsqrt":
		return t.Name + "(1 / " + call("math.Sqrt") + ")"
	case "exp", "log", "log2", "log10", "pow", "sin", "cos", "tan", "asin", "acos", "atan2", "sinh", "cosh":
		if t == ir.Float64 {
			return call("builtin." + exported)
		}
	}
	return as(t, ir.Float64, call("math."+exported))
}
