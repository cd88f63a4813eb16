package rows

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

func isOffsets(arg spec.Arg) bool { return arg.Offsets }

func isTable(arg spec.Arg) bool { return arg.Mode == spec.Lookup && !arg.Offsets }

// isOutput is true of the arguments that order moves.
func isOutput(arg spec.Arg) bool { return kit.HasOwnArray(arg) && arg.Writes() }

func checkRows(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Varying: true, Offsets: true}.Check(k, errs)
	switch offsets := kit.SlotsOf(k, isOffsets); {
	case len(*errs) > 0 || offsets == nil:
	case len(offsets) > 1:
		errs.Addf(k.Args[offsets[1]].Pos, "a kernel has one argument of offsets, which all its rows share; for others use lookup")
	case k.Shape != nil:
		errs.Addf(k.Shape[0].Pos, "the offsets give the number of rows, so there is no shape")
	case !slices.ContainsFunc(k.Args, func(arg spec.Arg) bool { return arg.Ragged }):
		errs.Addf(k.Args[offsets[0]].Pos, "no array has these rows; add an argument such as in [][%s]T", k.Args[offsets[0]].Name.Text)
	}
	kit.CheckWidths(k, errs)
}

// checkWidths leaves the outputs to checkOutputs if the body, which is not yet checked, could call order.
func checkWidths(v *plan.Variant) {
	kit.CheckSameWidth(v, func(arg spec.Arg) bool { return !arg.Writes() || !strings.Contains(v.Kernel.Body.Value, "order") })
}

// selectedOf is the length of the longest output, unless that is a whole row.
func selectedOf(v *plan.Variant) (longest *formula.Formula) {
	for _, slot := range kit.SlotsOf(v.Kernel, isOutput) {
		switch arg := v.Kernel.Args[slot]; {
		case kit.HasRowWidth(v, arg):
			return nil
		case longest == nil || longest.String() == v.Length(arg).String():
			longest = v.Length(arg)
		default:
			longest = longest.AtLeast(v.Length(arg))
		}
	}
	return longest
}

// checkOutputs lets only order write outputs that are shorter than a row, and reports whether planning can go on.
func checkOutputs(v *plan.Variant) bool {
	outputs := kit.SlotsOf(v.Kernel, isOutput)
	if v.Program.Order == nil {
		kit.CheckSameWidth(v, isOutput)
		return !slices.ContainsFunc(outputs, func(slot int) bool { return !kit.HasRowWidth(v, v.Kernel.Args[slot]) })
	}
	if outputs == nil {
		v.Errorf(v.Kernel.Op.Pos, "order needs an output to put in order, such as out [][N]T")
	}
	for _, slot := range outputs {
		if arg := v.Kernel.Args[slot]; arg.Reads() && !kit.HasRowWidth(v, arg) {
			v.Errorf(arg.Pos, "%s is shorter than a row, so it is a selection, which can only be out", arg.Name.Text)
			return false
		} else if !v.Kernel.IsRagged() && !kit.HasRowWidth(v, arg) {
			width := plan.Product(kit.WidthGiver(v.Kernel).Dims)
			v.AddRule(arg.Pos, plan.Product(arg.Dims).Le(width), "%s must be no longer than a row, of %s", arg.Name.Text, width)
		}
	}
	return outputs != nil
}
