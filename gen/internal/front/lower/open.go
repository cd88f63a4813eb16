package lower

import (
	"go/ast"
	"go/token"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// openConstant lowers a constant that depends on an open size.
func (l *lowerer) openConstant(e ast.Expr, t *ir.Type) ir.Expr {
	if !t.IsScalar() {
		l.refuse(e, "this expression is not supported")
	}
	f, isBits := l.Open(e, t)
	n := l.size(l.Extent(f))
	switch {
	case t == ir.Bool:
		return l.binary(token.NEQ, n, ir.Zero(ir.Int), e)
	case isBits && t == ir.Float32:
		return &ir.Builtin{Name: "float32frombits", Args: []ir.Expr{l.convert(ir.Uint32, n)}, Result: t}
	case isBits && t == ir.Float64:
		return &ir.Builtin{Name: "float64frombits", Args: []ir.Expr{l.convert(ir.Uint64, n)}, Result: t}
	}
	return l.convert(t, n)
}

// size is an extent as an operand. Where arrays spill, as in a twin, an open
// size may be a variable, which only the body can see.
func (l *lowerer) size(e ir.Extent) ir.Expr {
	if _, fixed := e.Constant(); !fixed && l.SpillAbove != 0 {
		l.host.needsBody = true
	}
	return extentExpr(e)
}
