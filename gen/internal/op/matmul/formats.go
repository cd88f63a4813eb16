package matmul

import (
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A format is a type in which tensor cores take an operand.
type format struct {
	Name     string // in PTX
	Bytes    int64
	sum      *ir.Type
	stored   string   // the element type that has the same bits
	rounding string   // the built-in that rounds to it
	holds    []string // the element types and the rounding built-ins whose every value it has
}

var (
	smallIntegers = []string{"int8", "uint8", "int4", "uint4"}
	halves        = []string{"float16", "toFloat16", "bfloat16", "toBFloat16"}
)

// formats has the fastest first. Each holds any value of the type of its sum if it lists none.
var formats = []format{
	{"s8", 1, ir.Int32, "int8", "", []string{"int8", "int4", "uint4"}},
	{"u8", 1, ir.Int32, "uint8", "", []string{"uint8", "uint4"}},
	{"bf16", 2, ir.Float32, "bfloat16", "toBFloat16", slices.Concat(smallIntegers, halves[2:])},
	{"f16", 2, ir.Float32, "float16", "toFloat16", slices.Concat(smallIntegers, halves[:2])},
	{"tf32", 4, ir.Float32, "", "toTFloat32", slices.Concat(smallIntegers, halves, []string{"toTFloat32"})},
	{"f64", 8, ir.Float64, "float64", "", nil},
}

// formatsFor chooses one for the left operands and one for the right. Only the integer ones mix.
func formatsFor(v *plan.Variant, lefts, rights operands) (left, right format, ok bool) {
	suits := func(f format, side operands) bool {
		return !slices.ContainsFunc(side, func(o *operand) bool { return !f.holdsAll(v, o.Stage, o.Value()) })
	}
	for _, left := range formats {
		for _, right := range formats {
			integers := left.sum == ir.Int32 && right.sum == ir.Int32
			if (integers || left.Name == right.Name && v.Kernel.Math != "exact") && suits(left, lefts) && suits(right, rights) {
				return left, right, true
			}
		}
	}
	return left, right, false
}

// holdsAll reports whether a format has every value of an operand.
func (f format) holdsAll(v *plan.Variant, stage *ir.Func, value ir.Expr) bool {
	known := map[*ir.Var]bool{}
	var holds func(e ir.Expr) bool
	lacks := func(e ir.Expr) bool { return !holds(e) }
	holds = func(e ir.Expr) bool {
		if e.Type().IsInteger() && slices.Contains(f.holds, e.Type().Name) {
			return true
		}
		switch e := e.(type) {
		case *ir.Const:
			return e.Text() == ir.Zero(e.Of).Text()
		case *ir.Var:
			return known[e] || e.Role == ir.Argument && kit.IsArray(v.Kernel.Args[e.Slot]) &&
				slices.Contains(f.holds, v.Stored(v.Kernel.Args[e.Slot]).Name)
		case *ir.Convert:
			return e.To == f.sum && e.X.Type().IsInteger() && e.X.Type().Bytes == 1 && holds(e.X)
		case *ir.Unary:
			return e.Op == token.SUB && f.sum.Kind == ir.Float && holds(e.X)
		case *ir.Builtin:
			choices := map[string][]ir.Expr{"min": e.Args, "max": e.Args, "where": e.Args[min(1, len(e.Args)):]}[e.Name]
			return slices.Contains(f.holds, e.Name) || choices != nil && !slices.ContainsFunc(choices, lacks)
		}
		return false
	}
	for i, s := range stage.Body {
		if declare, ok := s.(*ir.Declare); ok && declare.Value != nil && holds(declare.Value) {
			known[declare.Var] = !ir.Writes(stage.Body[i+1:])[declare.Var]
		}
	}
	return value.Type() == f.sum && (f.holds == nil || holds(value))
}

// isAsStored reports whether an operand is just the elements of its one matrix, which has a format's bits.
func (f format) isAsStored(v *plan.Variant, o *operand) bool {
	value := o.Value()
	if widened, ok := value.(*ir.Convert); ok && f.sum == ir.Int32 {
		value = widened.X
	}
	return isElement(v, o, value, f.stored)
}

// roundsAsCopied reports whether it is those of a float32 matrix, rounded as a tensor map can.
func (f format) roundsAsCopied(v *plan.Variant, o *operand) bool {
	rounded, ok := o.Value().(*ir.Builtin)
	return ok && rounded.Name == "toTFloat32" && rounded.Name == f.rounding && isElement(v, o, rounded.Args[0], "float32")
}

func isElement(v *plan.Variant, o *operand, value ir.Expr, stored string) bool {
	element, ok := value.(*ir.Var)
	return ok && element.Role == ir.Argument && len(o.Matrices) == 1 && o.Matrices[0].Plain() && !o.Stage.Faults &&
		element.Slot == o.Matrices[0].Slot && v.Stored(v.Kernel.Args[element.Slot]).Name == stored
}

// withoutRounding is an operand's stage, less a last rounding that packing it into 16 bits repeats.
func (f format) withoutRounding(o *operand) *ir.Func {
	rounded, ok := o.Value().(*ir.Builtin)
	if !ok || rounded.Name != f.rounding || f.Bytes != 2 || o.Stage.Faults {
		return o.Stage
	}
	return giving(o.Stage, "Unrounded", rounded.Args[0])
}
