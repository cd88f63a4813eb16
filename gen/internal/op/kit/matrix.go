package kit

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// CheckWidths is for the operations that see a matrix by element.
func CheckWidths(k *spec.Kernel, errs *diag.List) {
	CheckFlatShape(k, errs)
	if len(*errs) == 0 && !slices.ContainsFunc(k.Args, HasOwnArray) {
		errs.Addf(k.Op.Pos, "nothing gives the width of a row; add an argument such as in [][N]T")
	}
	for _, slot := range SlotsOf(k, IsArray) {
		if arg := k.Args[slot]; len(arg.Dims) > 1 {
			errs.Addf(arg.Pos, "in op: %s an array has one extent, the width of a row; multiply the extents, or use lookup", k.Op.Text)
		}
	}
}

// WidthGiver is the array that says how wide a row is: the first that is ragged, else the first input, else the first.
func WidthGiver(k *spec.Kernel) spec.Arg {
	i := slices.IndexFunc(k.Args, func(arg spec.Arg) bool { return arg.Ragged })
	if i < 0 {
		i = slices.IndexFunc(k.Args, func(arg spec.Arg) bool { return IsArray(arg) && arg.Reads() })
	}
	if i < 0 {
		i = slices.IndexFunc(k.Args, HasOwnArray)
	}
	return k.Args[i]
}

// RowWidth counts the elements of a row.
func RowWidth(v *plan.Variant) *formula.Formula { return v.Length(WidthGiver(v.Kernel)) }

// HasRowWidth reports whether an array is as long as a row.
func HasRowWidth(v *plan.Variant, arg spec.Arg) bool {
	return arg.Ragged == v.Kernel.IsRagged() && v.Length(arg).String() == RowWidth(v).String()
}

// CheckSameWidth reports the arrays of some kind that are not as long as a row.
func CheckSameWidth(v *plan.Variant, kind func(spec.Arg) bool) {
	width := RowWidth(v).String()
	if v.Kernel.IsRagged() {
		width = "any number of"
	}
	for _, arg := range v.Kernel.Args {
		if IsArray(arg) && kind(arg) && !HasRowWidth(v, arg) {
			v.Errorf(arg.Pos, "a row has %s elements, and this array %s; for a table of another length use lookup", width, v.Length(arg))
		}
	}
}

// RowElement is where the twin finds an element.
func RowElement(_ *plan.Variant, _ *ir.Func, arg spec.Arg) string {
	switch {
	case IsByRow(arg):
		return "rowTmp"
	case !arg.PerItem():
		return "columnTmp"
	}
	return "startTmp+columnTmp"
}
