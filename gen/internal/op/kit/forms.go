package kit

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// SlotsOf lists the arguments of some kind.
func SlotsOf(k *spec.Kernel, kind func(spec.Arg) bool) []int {
	var slots []int
	for slot, arg := range k.Args {
		if kind(arg) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// CountOf counts the arguments of some kind, as a divisor: it is at least 1.
func CountOf(k *spec.Kernel, kind func(spec.Arg) bool) int64 {
	return int64(max(1, len(SlotsOf(k, kind))))
}

// HasOwnArray is true of a [][N]T.
func HasOwnArray(arg spec.Arg) bool { return arg.PerItem() && arg.Dims != nil }

// IsArray is true of the arguments of which op: rows, columns and matmul show a body one element.
func IsArray(arg spec.Arg) bool {
	return HasOwnArray(arg) || arg.Shared() || arg.Result() && arg.Dims != nil
}

// IsItemInput is true of an argument of which each item reads a part of its own.
func IsItemInput(arg spec.Arg) bool { return arg.PerItem() && arg.Reads() }

// IsByRow is true of a []T, which in those operations has one value for a whole row or matrix.
func IsByRow(arg spec.Arg) bool { return arg.PerItem() && arg.Dims == nil }

// IsAccum is true of bins.
func IsAccum(arg spec.Arg) bool { return arg.Mode == spec.Accum }

// Forms says which of the special forms an operation takes. All take scalars,
// in, out and inout with a leading [], shared arrays, lookups, accum, scatter and atomic.
type Forms struct {
	Batch, Result, Window bool
	Varying               bool // extents that name an argument
	Packed                bool // 4-bit elements
	Offsets               bool
}

// Check applies the rules that all operations share.
func (takes Forms) Check(k *spec.Kernel, errs *diag.List) {
	for _, arg := range k.Args {
		varies := slices.IndexFunc(arg.Dims, func(dim spec.Expr) bool { return k.Varies(dim.Formula) })
		switch {
		case arg.Nibbles != nil && !takes.Packed:
			errs.Addf(arg.Pos, "%s%s; in op: %s use uint8 and shifts", arg.Elem, spec.PackedUse, k.Op.Text)
		case arg.Offsets && !takes.Offsets:
			errs.Addf(arg.Pos, "offsets need op: rows")
		case arg.Batch && !takes.Batch:
			errs.Addf(arg.Pos, "a batch needs op: map")
		case arg.Result() && !takes.Result:
			errs.Addf(arg.Pos, "%s is a result of op: reduce, columns, scan or stencil; an item's own output is out []%s", arg.Form, strings.TrimPrefix(arg.Form, "out "))
		case arg.Mode == spec.Window && !takes.Window:
			errs.Addf(arg.Pos, "a window needs op: stencil")
		case arg.PerItem() && !arg.Batch && k.HasBatch():
			errs.Addf(arg.Pos, "in a kernel with a batch, each per-item argument is a batch; for a value by page, use lookup and page()")
		case varies >= 0 && (!takes.Varying || !IsArray(arg)):
			errs.Addf(arg.Pos, "the body sees this array whole, so %s must be known when it is compiled; give it a range under sizes", arg.Dims[varies])
		case arg.Contended():
			checkContended(k, arg, errs)
		}
	}
	switch {
	case k.Boundary.Text != "" && !takes.Window:
		errs.Addf(k.Boundary.Pos, "boundary needs op: stencil")
	case k.Shape != nil && k.HasBatch():
		errs.Addf(k.Shape[0].Pos, "a kernel with a batch has no shape, as each page has a length of its own")
	case len(*errs) > 0:
	case !slices.ContainsFunc(k.Args, spec.Arg.Writes):
		errs.Addf(k.Name.Pos, "the kernel writes nothing; give it an out or inout argument")
	case k.Shape == nil && !takes.Window && !k.IsRagged() && !slices.ContainsFunc(k.Args, spec.Arg.PerItem):
		errs.Addf(k.Name.Pos, "nothing gives the item count; add a shape, or an argument such as in []T")
	}
}

func checkContended(k *spec.Kernel, arg spec.Arg, errs *diag.List) {
	types := k.Types
	if arg.Elem != "T" {
		types = []string{arg.Elem}
	}
	for _, name := range types {
		switch t := ir.Scalar(name); {
		case t == nil && arg.Mode != spec.Scatter:
			errs.Addf(arg.Pos, "items update an %s argument one built-in number at a time, so it cannot hold %s; use a form such as %[1]s []int32, or %[1]s [][2]int32 for the parts of a struct", arg.Mode, name)
		case t == nil:
			continue
		case IsAccum(arg) && t.Bytes < 4:
			errs.Addf(arg.Pos, "accum takes integers and floats of 32 or 64 bits, not %s", name)
		case arg.Mode == spec.Atomic && (t.Bytes < 4 || !t.IsInteger()):
			errs.Addf(arg.Pos, "atomic takes integers of 32 or 64 bits, not %s", name)
		default:
			continue
		}
		return
	}
}

// CheckFlatShape is for operations in which coord counts the output's own axes.
func CheckFlatShape(k *spec.Kernel, errs *diag.List) {
	if len(k.Shape) > 1 {
		errs.Addf(k.Shape[1].Pos, "the shape of op: %s has one extent; multiply these", k.Op.Text)
	}
}
