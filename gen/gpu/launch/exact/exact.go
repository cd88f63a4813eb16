// Package exact works out the constants of a body that depend on open sizes, as
// the Go compiler would for those sizes: without rounding or wrapping, and with an
// error wherever it would refuse the code. The generator and the launcher share
// it. Its steps are stable; its Go API is for those two alone, and is not.
package exact

import (
	"fmt"
	"go/constant"
	"math"
	"math/big"
	"slices"
)

// A Step is one operation on the values of earlier steps, so that a value which
// is used twice is worked out once.
type Step struct {
	Op   string // one of Go's operators, min, max, or a word below
	Args []int  // the numbers of its operands' steps
	// Type is what the value must fit: bool, Go's name of a sized number, Integer or Real.
	Type  string
	Value string // of a Size its name, and of a Literal a fraction, true or false

	Name string // under which the kernel uses the value, if it does
	Text string // what an error calls the step
	Site int    // where it is in the spec; see launch.Kernel
}

// The types of untyped constants.
const (
	Integer = "integer"
	Real    = "real"
)

// The operations that Go has no symbol for. Those from Divisor on are only checks.
const (
	Size    = "size"
	Literal = "literal"
	Convert = "convert"

	Divisor  = "divisor"  // the operand is not 0
	Length   = "length"   // the operand is at least 1
	Index    = "index"    // the first operand is at least 0, and below the second if there is one
	Same     = "same"     // the two operands are equal
	Distinct = "distinct" // no two operands are equal
)

// A Failure is a step that has no value.
type Failure struct {
	Step  int
	Cause error // it continues a sentence that starts with the step's Text
}

// A Program is a list of steps that is ready to be worked out. It is immutable.
type Program struct {
	steps    []Step
	literals []constant.Value // by step
}

// NewProgram reads the literals of the steps.
func NewProgram(steps []Step) (*Program, error) {
	p := &Program{steps, make([]constant.Value, len(steps))}
	for i, step := range steps {
		if slices.ContainsFunc(step.Args, func(arg int) bool { return arg < 0 || arg >= i }) {
			return nil, fmt.Errorf("step %d has an operand that is no earlier step", i)
		}
		if step.Op != Literal {
			continue
		}
		if step.Type == "bool" {
			p.literals[i] = constant.MakeBool(step.Value == "true")
		} else if fraction, ok := new(big.Rat).SetString(step.Value); !ok {
			return nil, fmt.Errorf("step %d has the literal %q", i, step.Value)
		} else if fraction.IsInt() {
			p.literals[i] = constant.Make(fraction.Num())
		} else {
			p.literals[i] = constant.Make(fraction)
		}
	}
	return p, nil
}

// Run returns the values of the steps that have a Name, in their order. Each is
// an integer's low 64 bits, a float's bits, or 0 or 1.
func (p *Program) Run(sizes map[string]int64) (named []int64, _ *Failure) {
	values := slices.Clone(p.literals)
	var operands []constant.Value
	for i := range p.steps {
		step := &p.steps[i]
		switch step.Op {
		case Literal:
		case Size:
			values[i] = constant.MakeInt64(sizes[step.Value])
		default:
			operands = operands[:0]
			for _, arg := range step.Args {
				operands = append(operands, values[arg])
			}
			var err error
			if values[i], err = step.Apply(operands...); err != nil {
				return nil, &Failure{i, err}
			}
		}
		if step.Name != "" {
			named = append(named, bitsOf(values[i], step.Type))
		}
	}
	return named, nil
}

func bitsOf(v constant.Value, typ string) int64 {
	switch typ {
	case "bool":
		if constant.BoolVal(v) {
			return 1
		}
		return 0
	case "float32":
		f, _ := constant.Float32Val(v)
		return int64(math.Float32bits(f))
	case "float64":
		f, _ := constant.Float64Val(v)
		return int64(math.Float64bits(f))
	}
	if n, fits := constant.Int64Val(v); fits {
		return n
	}
	n, _ := constant.Uint64Val(v)
	return int64(n)
}
