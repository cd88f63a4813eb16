package exact

import (
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"math/big"
)

const (
	// The Go compiler's limits on untyped integers and on the counts of constant shifts.
	maxBits  = 512
	maxShift = 1074
	// maxExponent is the least that Go promises. A sum takes time in proportion to it.
	maxExponent = 1 << 15
)

var (
	errDivision = errors.New("divides by zero")
	errExponent = fmt.Errorf("has a binary exponent beyond ±%d", maxExponent)
)

var operators = func() map[string]token.Token {
	bySymbol := map[string]token.Token{}
	for op := token.ADD; op <= token.GEQ; op++ {
		bySymbol[op.String()] = op
	}
	return bySymbol
}()

var integerTypes = map[string]struct {
	bits     uint
	unsigned bool
}{
	"int8": {8, false}, "int16": {16, false}, "int32": {32, false}, "int64": {64, false}, "int": {64, false},
	"uint8": {8, true}, "uint16": {16, true}, "uint32": {32, true}, "uint64": {64, true}, "uint": {64, true}, "uintptr": {64, true},
}

// IsInteger reports whether a step's type holds only whole numbers.
func IsInteger(typ string) bool { return typ == Integer || integerTypes[typ].bits > 0 }

// Apply works out a step that has operands.
func (s *Step) Apply(operands ...constant.Value) (constant.Value, error) {
	x, y := operands[0], operands[len(operands)-1]
	switch op := operators[s.Op]; {
	case s.Op == Convert:
	case s.Op == "min" && constant.Compare(y, token.LSS, x), s.Op == "max" && constant.Compare(y, token.GTR, x):
		x = y
	case s.Op == "min", s.Op == "max":
	case op == token.ILLEGAL:
		return x, check(s.Op, operands)
	case len(operands) == 1:
		precision := uint(0)
		if t := integerTypes[s.Type]; t.unsigned {
			precision = t.bits
		}
		x = constant.UnaryOp(op, x, precision)
	case op.Precedence() == token.EQL.Precedence():
		x = constant.MakeBool(constant.Compare(x, op, y))
	case op == token.SHL, op == token.SHR:
		count, fits := constant.Uint64Val(y)
		if !fits || count > maxShift {
			return nil, fmt.Errorf("shifts by %s, and the count must be from 0 to %d", y, maxShift)
		}
		x = constant.Shift(x, op, uint(count))
	case (op == token.QUO || op == token.REM) && constant.Sign(y) == 0:
		return nil, errDivision
	case op == token.QUO && IsInteger(s.Type):
		x = quotient(x, y)
	default:
		x = constant.BinaryOp(x, op, y)
	}
	return Fit(x, s.Type)
}

// quotient truncates. Package constant lets the least int64 over -1 wrap.
func quotient(x, y constant.Value) constant.Value {
	if n, fits := constant.Int64Val(y); fits && n == -1 {
		return constant.UnaryOp(token.SUB, x, 0)
	}
	return constant.BinaryOp(x, token.QUO_ASSIGN, y)
}

// Fit gives a value a type, which rounds it if that is a sized float.
func Fit(v constant.Value, typ string) (constant.Value, error) {
	if large, ok := constant.Val(v).(*big.Float); ok {
		if exponent := large.MantExp(nil); exponent > maxExponent || exponent < -maxExponent {
			return nil, errExponent
		}
	}
	switch typ {
	case "bool", Real:
		return v, nil
	case "float32", "float64":
		f, _ := constant.Float64Val(v)
		if typ == "float32" {
			narrow, _ := constant.Float32Val(v)
			f = float64(narrow)
		}
		if !math.IsInf(f, 0) {
			return constant.MakeFloat64(f), nil
		}
	default:
		switch whole := constant.ToInt(v); {
		case whole.Kind() != constant.Int:
			return nil, fmt.Errorf("is %s, which is not a whole number", v)
		case fitsInteger(whole, typ):
			return whole, nil
		case typ == Integer:
			return nil, fmt.Errorf("overflows %d bits", maxBits)
		}
	}
	return nil, fmt.Errorf("is %.40s, which overflows %s", v, typ)
}

func fitsInteger(v constant.Value, typ string) bool {
	t, sized := integerTypes[typ]
	switch {
	case !sized:
		return constant.BitLen(v) <= maxBits
	case t.unsigned:
		return constant.Sign(v) >= 0 && constant.BitLen(v) <= int(t.bits)
	}
	n, fits := constant.Int64Val(v)
	return fits && n>>(t.bits-1) == n>>63
}

func check(op string, operands []constant.Value) error {
	switch x, y := operands[0], operands[len(operands)-1]; {
	case op == Divisor && constant.Sign(x) == 0:
		return errors.New("is 0")
	case op == Length && constant.Sign(x) < 1:
		return fmt.Errorf("is %s, and must be at least 1", x)
	case op == Index && constant.Sign(x) < 0:
		return fmt.Errorf("is %s, and must be at least 0", x)
	case op == Index && len(operands) > 1 && constant.Compare(x, token.GEQ, y):
		return fmt.Errorf("is %s, and the array's length is %s", x, y)
	case op == Same && constant.Compare(x, token.NEQ, y):
		return fmt.Errorf("is %s, and is taken for another that is %s; give the size as a list", x, y)
	case op == Distinct:
		seen := map[string]bool{}
		for _, v := range operands {
			if seen[v.ExactString()] {
				return fmt.Errorf("has the case %s twice", v)
			}
			seen[v.ExactString()] = true
		}
	}
	return nil
}
