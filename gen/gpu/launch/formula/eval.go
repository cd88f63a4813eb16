package formula

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

var (
	errOverflow = errors.New("overflows 64 bits")
	errDivision = errors.New("divides by zero")
	errShift    = errors.New("shifts by a negative count")
)

// A Func works out a formula from the values of the names it was bound to.
type Func func(values []int64) (int64, error)

// Bind prepares the formula for values that are given in the order of names.
func (f *Formula) Bind(names []string) (Func, error) {
	for _, name := range f.Names() {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("undefined: %s", name)
		}
	}
	return f.compile(names), nil
}

func (f *Formula) compile(names []string) Func {
	if f.name != "" {
		slot := slices.Index(names, f.name)
		return func(values []int64) (int64, error) { return values[slot], nil }
	}
	if f.op == "" {
		return constant(f.value)
	}
	first := f.operands[0].compile(names)
	switch f.op {
	case "where":
		return choose(first, f.operands[1].compile(names), f.operands[2].compile(names))
	case "$cuts":
		return f.compileCuts(names)
	case "&&":
		return choose(first, apply("!=", f.operands[1].compile(names), constant(0)), constant(0))
	case "||":
		return choose(first, constant(1), apply("!=", f.operands[1].compile(names), constant(0)))
	case "!", "ceilpow2", "floorpow2":
		return apply(f.op, first, constant(0))
	}
	return apply(f.op, first, f.operands[1].compile(names))
}

func constant(value int64) Func {
	return func([]int64) (int64, error) { return value, nil }
}

func choose(condition, then, otherwise Func) Func {
	return func(values []int64) (int64, error) {
		holds, err := condition(values)
		switch {
		case err != nil:
			return 0, err
		case holds != 0:
			return then(values)
		}
		return otherwise(values)
	}
}

func apply(op string, left, right Func) Func {
	operation := operations[op]
	return func(values []int64) (int64, error) {
		a, err := left(values)
		if err != nil {
			return 0, err
		}
		b, err := right(values)
		if err != nil {
			return 0, err
		}
		return operation(a, b)
	}
}

var operations = map[string]func(a, b int64) (int64, error){
	"+": func(a, b int64) (int64, error) { return checked(a+b, (a+b > a) == (b > 0)) },
	"-": func(a, b int64) (int64, error) { return checked(a-b, (a-b < a) == (b > 0)) },
	"*": multiply,
	"/": divide,
	"%": func(a, b int64) (int64, error) {
		quotient, err := divide(a, b)
		return a - quotient*b, err
	},
	"ceildiv": func(a, b int64) (int64, error) {
		quotient, err := divide(a, b)
		if quotient*b != a && (a < 0) == (b < 0) {
			quotient++
		}
		return quotient, err
	},
	"<<": func(a, b int64) (int64, error) {
		if b < 0 {
			return 0, errShift
		}
		return checked(a<<b, a<<b>>b == a)
	},
	">>": func(a, b int64) (int64, error) {
		if b < 0 {
			return 0, errShift
		}
		return a >> b, nil
	},
	"&":   func(a, b int64) (int64, error) { return a & b, nil },
	"|":   func(a, b int64) (int64, error) { return a | b, nil },
	"^":   func(a, b int64) (int64, error) { return a ^ b, nil },
	"min": func(a, b int64) (int64, error) { return min(a, b), nil },
	"max": func(a, b int64) (int64, error) { return max(a, b), nil },
	"==":  func(a, b int64) (int64, error) { return truth(a == b) },
	"!=":  func(a, b int64) (int64, error) { return truth(a != b) },
	"<":   func(a, b int64) (int64, error) { return truth(a < b) },
	"<=":  func(a, b int64) (int64, error) { return truth(a <= b) },
	">":   func(a, b int64) (int64, error) { return truth(a > b) },
	">=":  func(a, b int64) (int64, error) { return truth(a >= b) },
	"!":   func(a, _ int64) (int64, error) { return truth(a == 0) },
	"ceilpow2": func(a, _ int64) (int64, error) {
		return checked(1<<bits.Len64(uint64(max(a, 1)-1)), a <= 1<<62)
	},
	"floorpow2": func(a, _ int64) (int64, error) { return 1 << (bits.Len64(uint64(max(a, 1))) - 1), nil },
}

func multiply(a, b int64) (int64, error) {
	if uint64(a|b) < 1<<31 || a == 0 {
		return a * b, nil
	}
	return checked(a*b, a*b/a == b && (a != -1 || b != math.MinInt64))
}

func divide(a, b int64) (int64, error) {
	if b == 0 {
		return 0, errDivision
	}
	return checked(a/b, a != math.MinInt64 || b != -1)
}

func checked(value int64, fits bool) (int64, error) {
	if !fits {
		return 0, errOverflow
	}
	return value, nil
}

func truth(holds bool) (int64, error) {
	if holds {
		return 1, nil
	}
	return 0, nil
}
