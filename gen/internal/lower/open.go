package lower

import (
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/check"
	"github.com/kerngen/kerngen/gen/internal/ir"
)

// openConstant lowers a constant that depends on an open size. Go works constants
// out exactly, so integer arithmetic serves wherever it can.
func (l *lowerer) openConstant(e ast.Expr, t *ir.Type) ir.Expr {
	if f := l.Formula(e); f != nil {
		return l.convert(t, l.defined(f, e))
	}
	if compared, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && l.isUntypedFloat(compared.X) && t == ir.Bool {
		return l.openComparison(compared)
	}
	if r, ok := l.Ratio(e); ok && l.holds(r) {
		if exact := l.ratioAs(t, r, e); exact != nil {
			return exact
		}
	}
	if shift, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && (shift.Op == token.SHL || shift.Op == token.SHR) && l.isUntypedFloat(shift.X) {
		l.refuseInexact(e)
	}
	result := l.computed(e).expr
	if result.Type().IsInteger() {
		l.constant(result.Type(), l.Info.Types[e].Value, e) // refuses what Go would hold exactly, and a kernel would wrap
	} else if t.IsInteger() {
		l.refuseInexact(e)
	}
	return l.convert(t, result)
}

func (l *lowerer) isUntypedFloat(e ast.Expr) bool {
	return check.IsUntyped(l.Info.TypeOf(e)) && l.typeOf(e).Kind == ir.Float
}

func (l *lowerer) refuseInexact(e ast.Expr) {
	l.refuse(e, "this depends on an open size, and cannot be worked out exactly in 64-bit integers; write it with integers, or give the size as a list")
}

// defined is a formula as an operand, if it has a value for every size.
func (l *lowerer) defined(f *formula.Formula, at ast.Node) ir.Expr {
	if err := l.Sweep(f).Err; err != nil {
		l.refuse(at, "the constant %v", err)
	}
	return l.size(l.Extent(f))
}

// size is an extent as an operand. Where arrays spill, as in a twin, an open
// size may be a variable, which only the body can see.
func (l *lowerer) size(e ir.Extent) ir.Expr {
	if _, fixed := e.Constant(); !fixed && l.SpillAbove != 0 {
		l.host.needsBody = true
	}
	return extentExpr(e)
}

// holds reports whether a ratio fits 64 bits for every size, with a positive denominator.
func (l *lowerer) holds(r check.Ratio) bool {
	over, under := l.Sweep(r.Over), l.Sweep(r.Under)
	return over.Err == nil && under.Err == nil && under.Least > 0
}

// ratioAs is nil if a float type cannot hold both parts, and would so round twice.
func (l *lowerer) ratioAs(t *ir.Type, r check.Ratio, at ast.Node) ir.Expr {
	if under, _ := r.Under.Constant(); under == 1 {
		return l.convert(t, l.defined(r.Over, at))
	}
	if t.IsInteger() {
		if divides := l.Sweep(ir.Formula("(%s) %% (%s) == 0", r.Over, r.Under)); divides.Least == 0 {
			l.refuse(at, "the constant is not a whole number at %s", divides.LeastAt)
		}
		return l.convert(t, l.defined(r.Quotient(), at))
	}
	exactUpTo := int64(1) << 53
	if t == ir.Float32 {
		exactUpTo = 1 << 24
	}
	var parts []ir.Expr
	for _, f := range []*formula.Formula{r.Over, r.Under} {
		if s := l.Sweep(f); s.Least < -exactUpTo || s.Greatest > exactUpTo {
			return nil
		} else if n, fixed := f.Constant(); fixed {
			parts = append(parts, l.constant(t, constant.MakeInt64(n), at))
		} else {
			parts = append(parts, l.convert(t, l.defined(f, at)))
		}
	}
	return l.binary(token.QUO, parts[0], parts[1], at)
}

func (l *lowerer) openComparison(e *ast.BinaryExpr) ir.Expr {
	x, xOK := l.Ratio(e.X)
	y, yOK := l.Ratio(e.Y)
	if !xOK || !yOK || !l.holds(x.Apply(token.SUB, y)) {
		l.refuseInexact(e)
	}
	return l.binary(e.Op, l.defined(x.Apply(token.SUB, y).Over, e), ir.Zero(ir.Int), e)
}
