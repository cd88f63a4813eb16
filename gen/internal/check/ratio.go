package check

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/ir"
)

// A Ratio is an untyped constant over the open sizes, held exactly as Go holds it.
type Ratio struct{ Over, Under *formula.Formula }

func whole(f *formula.Formula) Ratio { return Ratio{f, ir.Formula("1")} }

// Quotient is the ratio's value where that is an integer.
func (r Ratio) Quotient() *formula.Formula { return ir.Formula("(%s) / (%s)", r.Over, r.Under) }

// Apply gives r op other, for one of + - * /.
func (r Ratio) Apply(op token.Token, other Ratio) Ratio {
	times := func(a, b *formula.Formula) *formula.Formula { return ir.Formula("(%s) * (%s)", a, b) }
	switch op {
	case token.MUL:
		return Ratio{times(r.Over, other.Over), times(r.Under, other.Under)}
	case token.QUO:
		return Ratio{times(r.Over, other.Under), times(r.Under, other.Over)}
	}
	return Ratio{ir.Formula("(%s) %s (%s)", times(r.Over, other.Under), op, times(other.Over, r.Under)), times(r.Under, other.Under)}
}

// maxRatioTerms bounds a Ratio's text, which doubles with each sum.
const maxRatioTerms = 12

// Ratio returns arithmetic on untyped constants as a ratio, unless it has another
// form, too many terms, or a number of too many digits.
func (u *Unit) Ratio(e ast.Expr) (Ratio, bool) {
	terms := 0
	return u.ratio(e, &terms)
}

func (u *Unit) ratio(e ast.Expr, terms *int) (Ratio, bool) {
	if f := u.Formula(e); f != nil {
		return whole(f), true
	}
	if !u.IsOpen(e) {
		return exactRatio(u.Info.Types[e].Value)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if definition := u.Definition(e); definition != nil && IsUntyped(u.Info.Uses[e].Type()) {
			return u.ratio(definition, terms)
		}
	case *ast.UnaryExpr:
		if x, ok := u.operandRatio(e.X, terms); ok && (e.Op == token.ADD || e.Op == token.SUB) {
			return whole(ir.Formula("0")).Apply(e.Op, x), true
		}
	case *ast.BinaryExpr:
		if *terms++; *terms <= maxRatioTerms && isArithmetic(e.Op) && e.Op != token.AND_NOT {
			return u.binaryRatio(e, terms)
		}
	}
	return Ratio{}, false
}

func (u *Unit) binaryRatio(e *ast.BinaryExpr, terms *int) (Ratio, bool) {
	x, xOK := u.operandRatio(e.X, terms)
	y, yOK := u.operandRatio(e.Y, terms)
	switch {
	case !xOK || !yOK:
		return Ratio{}, false
	case isShift(e.Op) || isInteger(u.Info.TypeOf(e.X)) && isInteger(u.Info.TypeOf(e.Y)):
		return whole(ir.Formula("(%s) %s (%s)", x.Quotient(), e.Op, y.Quotient())), true
	}
	return x.Apply(e.Op, y), true
}

// operandRatio leaves typed floats out, as Go rounds them at each step.
func (u *Unit) operandRatio(e ast.Expr, terms *int) (Ratio, bool) {
	if t := u.Info.TypeOf(e); !IsUntyped(t) && !isInteger(t) {
		return Ratio{}, false
	}
	return u.ratio(e, terms)
}

func exactRatio(v constant.Value) (Ratio, bool) {
	if v.Kind() != constant.Int && v.Kind() != constant.Float {
		return Ratio{}, false
	}
	over, overFits := constant.Int64Val(constant.Num(v))
	under, underFits := constant.Int64Val(constant.Denom(v))
	return Ratio{ir.Formula("%d", over), ir.Formula("%d", under)}, overFits && underFits
}

func isInteger(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}
