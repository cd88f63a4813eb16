package check

import (
	"go/constant"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
)

// bounds hold a step's value for all sizes. They spare most kernels any check at a launch.
type bounds struct{ lo, hi constant.Value }

func less(a, b constant.Value) bool { return constant.Compare(a, token.LSS, b) }

func (b *bounds) within(lo, hi int64) bool {
	return b != nil && !less(b.lo, constant.MakeInt64(lo)) && !less(constant.MakeInt64(hi), b.hi)
}

func (b *bounds) fit(typ string) bool {
	if b == nil {
		return false
	}
	_, loErr := exact.Fit(b.lo, typ)
	_, hiErr := exact.Fit(b.hi, typ)
	return loErr == nil && hiErr == nil
}

func (b *bounds) excludeZero() bool { return constant.Sign(b.lo) > 0 || constant.Sign(b.hi) < 0 }

func (s *step) findBounds() {
	if s.Type == "bool" {
		s.safe = true
		return
	}
	if slices.ContainsFunc(s.operands, func(operand *step) bool { return operand.bounds == nil }) {
		return
	}
	x, y := s.operands[0].bounds, s.operands[len(s.operands)-1].bounds
	switch {
	case s.Op == exact.Distinct:
	case s.Op == exact.Divisor:
		s.safe = x.excludeZero()
	case s.Op == exact.Convert && exact.IsInteger(s.Type) && !exact.IsInteger(s.operands[0].Type):
	case (s.Op == "/" || s.Op == "%") && !y.excludeZero():
	case s.Op == "%":
		s.bounds, s.safe = sameWidth(constant.Sign(x.lo) < 0, y), true
	case s.Op == "&" || s.Op == "|" || s.Op == "&^" || s.Op == "^" && len(s.operands) == 2:
		s.bounds, s.safe = sameWidth(constant.Sign(x.lo) < 0 || constant.Sign(y.lo) < 0, x, y), true
	default:
		s.bounds = s.atCorners(x, y)
		s.safe = s.bounds != nil
	}
}

// atCorners bounds an operation that only rises or only falls with each operand. It is nil if that can fail.
func (s *step) atCorners(x, y *bounds) (found *bounds) {
	for _, a := range []constant.Value{x.lo, x.hi} {
		for _, b := range []constant.Value{y.lo, y.hi} {
			v, err := s.Apply([]constant.Value{a, b}[:len(s.operands)]...)
			switch {
			case err != nil:
				return nil
			case found == nil:
				found = &bounds{v, v}
			case less(v, found.lo):
				found.lo = v
			case less(found.hi, v):
				found.hi = v
			}
		}
	}
	return found
}

// sameWidth bounds the integers that take no more bits than some others.
func sameWidth(signed bool, others ...*bounds) *bounds {
	bits := 0
	for _, other := range others {
		bits = max(bits, constant.BitLen(other.lo), constant.BitLen(other.hi))
	}
	one := constant.MakeInt64(1)
	power := constant.Shift(one, token.SHL, uint(bits))
	found := &bounds{constant.MakeInt64(0), constant.BinaryOp(power, token.SUB, one)}
	if signed {
		found.lo = constant.UnaryOp(token.SUB, power, 0)
	}
	return found
}
