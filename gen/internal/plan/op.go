package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// An Op is an operation: its rules and its planner. Only Name, Check and Plan must be set.
type Op struct {
	Name       string    // in a spec, and of its folder of templates
	Templates  string    // the Name of another operation, if it uses that one's folder
	Flow       flow.Flow // how its items work together
	ByElement  bool      // whether the body sees each in, out and inout array as one scalar
	Transposes bool      // whether its outputs have the last two extents of the shape swapped
	Axes       int       // how many coord() knows; 0 for as many as the shape has
	Knobs      []Knob

	// Check reports the forms and keys that the operation cannot take.
	Check func(k *spec.Kernel, errs *diag.List)
	// CheckExtents reports those that do not go together in a variant, before its body is checked.
	CheckExtents func(v *Variant)
	// Scattered reports whether items touch other items' places in a buffer.
	Scattered func(v *Variant, slot int) bool
	// Selected is how many items order keeps, of all or of each row, or nil if an output has room for all.
	// It goes by the forms alone, and Plan must refuse a shorter output where the body does not call order.
	Selected func(v *Variant) *formula.Formula
	// Plan adds the ways to run a variant, the preferred first.
	Plan func(v *Variant)

	Tallies bool // whether the twin gets its accum arguments from launch.Bins
	// TwinData gives the twin's template what it needs of the operation.
	TwinData func(v *Variant) any
	// TwinElement gives TwinIndex for the arguments that are no results.
	TwinElement func(v *Variant, stage *ir.Func, arg spec.Arg) string
}

// TwinIndex is where a twin's loop finds an argument's element, or the number of its array.
func (op *Op) TwinIndex(v *Variant, stage *ir.Func, arg spec.Arg) string {
	switch {
	case arg.Result() && arg.Dims == nil:
		return "0"
	case op.TwinElement != nil:
		return op.TwinElement(v, stage, arg)
	}
	return "item"
}

// A Knob is a value that tune can pin: a power of two in a range.
type Knob struct {
	Name     string
	Min, Max int64
}

func (k Knob) refuses(value int64) bool {
	return value < k.Min || value > k.Max || value&(value-1) != 0
}

func checkKnobs(k *spec.Kernel, op *Op, errs *diag.List) {
	var names []string
	for _, knob := range op.Knobs {
		names = append(names, knob.Name)
	}
	for _, pin := range k.Tune {
		i := slices.Index(names, pin.Name.Text)
		if i < 0 {
			errs.Addf(pin.Name.Pos, "unknown key %q in tune for op: %s%s", pin.Name.Text, op.Name, diag.Choices(pin.Name.Text, names))
		} else if knob := op.Knobs[i]; knob.refuses(pin.Value) || slices.ContainsFunc(pin.Choices, knob.refuses) {
			errs.Addf(pin.Pos, "%s must be a power of two from %d to %d", knob.Name, knob.Min, knob.Max)
		}
	}
}
