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

// RowWidth counts the elements of a row.
func RowWidth(v *plan.Variant) *formula.Formula {
	return v.Length(v.Kernel.Args[slices.IndexFunc(v.Kernel.Args, HasOwnArray)])
}

// CheckSameWidth reports the arrays that are not as long as a row.
func CheckSameWidth(v *plan.Variant) {
	for _, slot := range SlotsOf(v.Kernel, IsArray) {
		if arg := v.Kernel.Args[slot]; v.Length(arg).String() != RowWidth(v).String() {
			v.Errorf(arg.Pos, "a row has %s elements, and this array %s; for a table of another length use lookup", RowWidth(v), v.Length(arg))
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
