package lower

import (
	"go/token"
	"math/big"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A span is what is known of an integer. It lets checks that cannot fail, and
// wrapping that cannot happen, be left out.
type span struct {
	lo, hi *big.Int
	// If limit is set, the value is also at most limit - gap. The limit is an
	// open extent, as text, or the variable that holds a buffer's length.
	limit any
	gap   int64
}

func between(lo, hi int64) span { return span{lo: big.NewInt(lo), hi: big.NewInt(hi)} }

func spanOfType(t *ir.Type) span {
	bits := uint(t.Bits())
	lo := new(big.Int)
	if t.Kind == ir.Signed {
		bits--
		lo.Lsh(big.NewInt(-1), bits)
	}
	hi := new(big.Int).Lsh(big.NewInt(1), bits)
	return span{lo: lo, hi: hi.Sub(hi, big.NewInt(1))}
}

func (s span) fits(t *ir.Type) bool {
	all := spanOfType(t)
	return s.lo.Cmp(all.lo) >= 0 && s.hi.Cmp(all.hi) <= 0
}

func (s span) holds(n int64) bool {
	return s.lo.Cmp(big.NewInt(n)) <= 0 && s.hi.Cmp(big.NewInt(n)) >= 0
}

func (s span) isNatural() bool { return s.lo.Sign() >= 0 }

// isBelow reports whether the value is always less than bound.
func (l *lowerer) isBelow(s span, bound ir.Expr) bool {
	return s.hi.Cmp(l.spanOf(bound).lo) < 0 || s.limit != nil && s.limit == limitOf(bound) && s.gap > 0
}

func limitOf(e ir.Expr) any {
	switch e := e.(type) {
	case *ir.Size:
		return e.Extent.String()
	case *ir.Var:
		if e.Role == ir.Entries {
			return e
		}
	}
	return nil
}

// otherFactor is nil unless one open extent is the product of another and a third.
func otherFactor(product, factor any) any {
	text, _ := product.(string)
	f, err := formula.Parse(text)
	if err != nil {
		return nil
	}
	if op, operands := f.Parts(); op == "*" && len(operands) == 2 {
		for i, operand := range operands {
			if operand.String() == factor {
				return operands[1-i].String()
			}
		}
	}
	return nil
}

func (l *lowerer) spanOf(e ir.Expr) span {
	t := e.Type()
	if !t.IsInteger() {
		return between(0, 0)
	}
	if s, ok := l.unwrappedSpan(e); ok && s.fits(t) {
		return s
	}
	return spanOfType(t)
}

// unwrappedSpan bounds an integer as if its last operation could not wrap.
func (l *lowerer) unwrappedSpan(e ir.Expr) (span, bool) {
	switch e := e.(type) {
	case *ir.Const:
		n, ok := new(big.Int).SetString(e.Value.ExactString(), 10)
		return span{lo: n, hi: n}, ok
	case *ir.Size:
		s := between(e.Extent.Min, e.Extent.Max)
		s.limit = limitOf(e)
		return s, true
	case *ir.Var:
		s, ok := l.spans[e]
		return s, ok
	case *ir.Convert:
		return l.spanOf(e.X), e.X.Type().IsInteger()
	case *ir.Binary:
		x := l.spanOf(e.X)
		s, ok := spanOfBinary(e.Op, x, l.spanOf(e.Y))
		if ok && e.Op == token.QUO && x.isNatural() && x.gap > 0 && l.spanOf(e.Y).isNatural() {
			s.limit, s.gap = otherFactor(x.limit, limitOf(e.Y)), 1
		}
		return s, ok
	case *ir.Builtin:
		return l.builtinSpan(e)
	}
	return span{}, false
}

// spanOfBinary bounds x op y as if it could not wrap, unless too little is known.
func spanOfBinary(op token.Token, x, y span) (span, bool) {
	corners := func(apply func(z, a, b *big.Int) *big.Int) span {
		s := span{}
		for _, a := range []*big.Int{x.lo, x.hi} {
			for _, b := range []*big.Int{y.lo, y.hi} {
				z := apply(new(big.Int), a, b)
				s.lo, s.hi = extreme(s.lo, z, -1), extreme(s.hi, z, +1)
			}
		}
		return s
	}
	small := func(n *big.Int) bool { return n.BitLen() < 32 }
	isCount := y.isNatural() && y.hi.Cmp(big.NewInt(64)) < 0
	switch {
	case op == token.ADD:
		s := corners((*big.Int).Add)
		if small(y.hi) {
			s.limit, s.gap = x.limit, x.gap-y.hi.Int64()
		}
		return s, true
	case op == token.SUB:
		s := corners((*big.Int).Sub)
		if small(y.lo) {
			s.limit, s.gap = x.limit, x.gap+y.lo.Int64()
		}
		return s, true
	case op == token.MUL:
		return corners((*big.Int).Mul), true
	case op == token.QUO && !y.holds(0):
		return corners((*big.Int).Quo), true
	case op == token.REM && x.isNatural() && y.isNatural() && y.hi.Sign() > 0:
		return span{new(big.Int), new(big.Int).Sub(y.hi, big.NewInt(1)), y.limit, y.gap + 1}, true
	case op == token.SHL && isCount:
		return corners(func(z, a, b *big.Int) *big.Int { return z.Lsh(a, uint(b.Uint64())) }), true
	case op == token.SHR && isCount:
		return corners(func(z, a, b *big.Int) *big.Int { return z.Rsh(a, uint(b.Uint64())) }), true
	case op == token.AND && y.isNatural():
		return span{lo: new(big.Int), hi: y.hi}, true
	case op == token.AND && x.isNatural():
		return span{lo: new(big.Int), hi: x.hi}, true
	}
	return span{}, false
}

// extreme returns the lesser of two for sign -1 and the greater for +1; a may be nil.
func extreme(a, b *big.Int, sign int) *big.Int {
	if a == nil || b.Cmp(a) == sign {
		return b
	}
	return a
}

func (l *lowerer) builtinSpan(e *ir.Builtin) (span, bool) {
	switch e.Name {
	case "onesCount", "leadingZeros", "trailingZeros":
		return between(0, e.Args[0].Type().Bits()), true
	case "min":
		a, b := l.spanOf(e.Args[0]), l.spanOf(e.Args[1])
		if b.limit == nil {
			b.limit, b.gap = a.limit, a.gap
		}
		return span{extreme(a.lo, b.lo, -1), extreme(a.hi, b.hi, -1), b.limit, b.gap}, true
	case "max":
		a, b := l.spanOf(e.Args[0]), l.spanOf(e.Args[1])
		return span{lo: extreme(a.lo, b.lo, +1), hi: extreme(a.hi, b.hi, +1)}, true
	case "where":
		a, b := l.spanOf(e.Args[1]), l.spanOf(e.Args[2])
		return span{lo: extreme(a.lo, b.lo, -1), hi: extreme(a.hi, b.hi, +1)}, true
	}
	return span{}, false
}
