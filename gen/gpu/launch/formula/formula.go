// Package formula is the integer arithmetic in which generated code states
// lengths and launch geometry. The generator and the launcher share it, so
// they cannot disagree. Its language is stable; its Go API is for those two alone, and is not.
//
// A formula is a Go expression over 64-bit integers and names, which may start
// with a dollar sign. Comparisons, !, && and || give 0 or 1. The functions are
// min, max, where(c, a, b), ceildiv(a, b), and ceilpow2 and floorpow2, which
// round to a power of two that is at least 1. Overflow is an error. Plans
// also have $cuts, which Cuts describes.
package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Formula is a parsed expression. It is immutable.
type Formula struct {
	op       string // an operator or function; empty for a name or a number
	operands []*Formula
	name     string
	value    int64
}

// Number returns the formula that is just n.
func Number(n int64) *Formula { return &Formula{value: n} }

// Parts returns the outermost operator or function with its operands. A name or number has none.
func (f *Formula) Parts() (op string, operands []*Formula) { return f.op, f.operands }

// Constant returns the formula's value if it is a plain number.
func (f *Formula) Constant() (int64, bool) {
	return f.value, f.op == "" && f.name == ""
}

// Names lists the names that the formula uses, each once.
func (f *Formula) Names() []string {
	var names []string
	var visit func(*Formula)
	visit = func(f *Formula) {
		if f.name != "" && !slices.Contains(names, f.name) {
			names = append(names, f.name)
		}
		for _, operand := range f.operands {
			visit(operand)
		}
	}
	visit(f)
	return names
}

// Fold puts in the known values and works out all that then can be. A part
// that has no value, such as a division by zero, is left standing.
func (f *Formula) Fold(known map[string]int64) *Formula {
	if f.op == "" {
		if value, ok := known[f.name]; ok && f.name != "" {
			return &Formula{value: value}
		}
		return f
	}
	operands := make([]*Formula, len(f.operands))
	for i, operand := range f.operands {
		operands[i] = operand.Fold(known)
	}
	return Apply(f.op, operands...)
}

// Apply joins folded formulas with an operator or function, in a time that does not depend on their length.
func Apply(op string, operands ...*Formula) *Formula {
	f := &Formula{op: op, operands: operands}
	if !slices.ContainsFunc(operands, func(operand *Formula) bool { return operand.op != "" || operand.name != "" }) {
		if value, err := f.compile(nil)(nil); err == nil {
			return Number(value)
		}
	}
	return f.simplified()
}

// simplified drops operands that cannot change the result.
func (f *Formula) simplified() *Formula {
	is := func(operand int, want int64) bool {
		value, ok := f.operands[operand].Constant()
		return ok && value == want
	}
	switch f.op {
	case "where":
		if value, ok := f.operands[0].Constant(); ok && value != 0 {
			return f.operands[1]
		} else if ok {
			return f.operands[2]
		}
	case "+":
		return f.without(is(0, 0), is(1, 0))
	case "*":
		return f.without(is(0, 1), is(1, 1))
	case "/", "ceildiv":
		return f.without(false, is(1, 1))
	case "&&":
		if is(0, 0) || is(1, 0) {
			return &Formula{}
		}
		return f.without(is(0, 1) && f.operands[1].isTruth(), is(1, 1) && f.operands[0].isTruth())
	case "||":
		if is(0, 1) || is(1, 1) {
			return &Formula{value: 1}
		}
		return f.without(is(0, 0) && f.operands[1].isTruth(), is(1, 0) && f.operands[0].isTruth())
	}
	return f
}

func (f *Formula) without(left, right bool) *Formula {
	switch {
	case left:
		return f.operands[1]
	case right:
		return f.operands[0]
	}
	return f
}

// isTruth reports whether the value is always 0 or 1.
func (f *Formula) isTruth() bool {
	level, binary := precedence[f.op]
	return f.op == "!" || binary && level <= precedence["=="]
}

// String returns the formula in a form that Parse reads.
func (f *Formula) String() string {
	return f.Format(func(name string) string { return name })
}

// Format is String with every name and function renamed. Its brackets suit
// both Go's precedence and C's.
func (f *Formula) Format(rename func(string) string) string {
	level, binary := precedence[f.op]
	switch {
	case f.name != "":
		return rename(f.name)
	case f.op == "" && f.value == math.MinInt64: // its negation is no 64-bit literal
		return "(-9223372036854775807 - 1)"
	case f.op == "":
		return strconv.FormatInt(f.value, 10)
	case f.op == "!":
		return "!" + f.operands[0].formatAbove(f, tightest, rename)
	case binary:
		left := f.operands[0].formatAbove(f, level-1, rename)
		return left + " " + f.op + " " + f.operands[1].formatAbove(f, level, rename)
	}
	operands := make([]string, len(f.operands))
	for i, operand := range f.operands {
		operands[i] = operand.Format(rename)
	}
	return fmt.Sprintf("%s(%s)", rename(f.op), strings.Join(operands, ", "))
}

func (f *Formula) formatAbove(parent *Formula, level int, rename func(string) string) string {
	own, binary := precedence[f.op]
	if binary && (own <= level || bindsOtherwiseInC[f.op] || bindsOtherwiseInC[parent.op]) {
		return "(" + f.Format(rename) + ")"
	}
	return f.Format(rename)
}

var bindsOtherwiseInC = map[string]bool{"<<": true, ">>": true, "&": true, "|": true, "^": true}
