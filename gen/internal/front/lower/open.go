package lower

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// openConstant lowers a constant that depends on an open size.
func (l *lowerer) openConstant(e ast.Expr, t *ir.Type) ir.Expr {
	if !t.IsScalar() {
		l.refuse(e, "this expression is not supported")
	}
	if op, x, y := l.Comparison(e); x != nil {
		return &ir.Binary{Op: op, X: l.size(l.Extent(x)), Y: l.size(l.Extent(y))}
	}
	f, isBits := l.Open(e, t)
	n := l.size(l.Extent(f))
	switch {
	case t == ir.Bool:
		return l.binary(token.NEQ, n, ir.Zero(ir.Int), e)
	case isBits && t.Kind == ir.Float:
		bits := l.convert(ir.Scalar(fmt.Sprint("uint", t.Bits())), n)
		return l.underOwnName(e, f.String(), &ir.Builtin{Name: t.Name + "frombits", Args: []ir.Expr{bits}, Result: t})
	}
	return l.convert(t, n)
}

// underOwnName gives the variable of a const that the launcher works out. Only the body's
// outermost statements declare one, as all that follows them can see it.
func (l *lowerer) underOwnName(e ast.Expr, macro string, v ir.Expr) ir.Expr {
	if l.caller != nil {
		return v
	}
	if name, ok := ast.Unparen(e).(*ast.Ident); ok && l.depth == 0 && l.consts[macro] == nil {
		l.consts[macro] = l.variable(name.Name, v)
	}
	return cmp.Or(l.consts[macro], v)
}

// size is an extent as an operand. Where arrays spill, as in a twin, an open
// size may be a variable, which only the body can see.
func (l *lowerer) size(e ir.Extent) ir.Expr {
	if _, fixed := e.Constant(); !fixed && l.SpillAbove != 0 {
		l.host.needsBody = true
	}
	return e.Expr()
}
