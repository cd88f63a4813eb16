// Package op holds the operations. Each has one file, with its rules and its
// planner, and templates of the same name.
package op

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

var all = []*plan.Op{&mapOp, &reduceOp, &scanOp, &rowsOp, &columnsOp, &histogramOp, &stencilOp, &transposeOp, &matmulOp}

// All lists the operations that have a body.
func All() []*plan.Op { return slices.Clone(all) }

// Find returns a kernel's operation, or reports that there is none.
func Find(k *spec.Kernel, errs *diag.List) *plan.Op {
	var names []string
	for _, op := range all {
		if op.Name == k.Op.Text {
			return op
		}
		names = append(names, op.Name)
	}
	errs.Addf(k.Op.Pos, "unknown op %q%s", k.Op.Text, diag.Choices(k.Op.Text, append(names, spec.SourceOp)))
	return nil
}

// both joins a fact about the device to a condition that may be settled already.
func both(fact string, condition *formula.Formula) *formula.Formula {
	return plan.Both(ir.Formula("%s", fact), condition)
}

var (
	blockKnob  = plan.Knob{Name: "block", Min: 32, Max: 1024}
	unrollKnob = plan.Knob{Name: "unroll", Min: 1, Max: 16}
)

// A GPU sets local memory aside for every thread that it can hold, some 270,000
// on an H100, so a thread's own arrays must stay small.
const maxFrameBytes = 2048

// frameFits is the condition under which a thread has room for the body's
// arrays, in an operation that cannot move them to scratch memory.
func frameFits(v *plan.Variant) *formula.Formula {
	const limit = 2 * maxFrameBytes
	frame := plan.FrameBytes(v.Program)
	if bytes, _ := frame.Constant(); bytes > limit {
		v.Errorf(v.Kernel.Body.PosAt(0), "the body's arrays and structs take %d bytes, and the limit for op: %s is %d; op: map takes any size",
			bytes, v.Kernel.Op.Text, limit)
	}
	return ir.Formula("%s <= %d", frame, limit)
}

// forms says which of the special forms an operation takes. All take scalars,
// in, out and inout with a leading [], shared arrays, lookups, accum and scatter.
type forms struct {
	batch, result, window bool
	varying               bool // extents that name an argument
}

// check applies the rules that all operations share.
func (takes forms) check(k *spec.Kernel, errs *diag.List) {
	for _, arg := range k.Args {
		varies := slices.IndexFunc(arg.Dims, func(dim spec.Expr) bool { return k.Varies(dim.Formula) })
		switch {
		case arg.Batch && !takes.batch:
			errs.Addf(arg.Pos, "a batch needs op: map")
		case arg.Result() && !takes.result:
			errs.Addf(arg.Pos, "%s is a result of op: reduce, columns, scan or stencil; an item's own output is out []%s", arg.Form, strings.TrimPrefix(arg.Form, "out "))
		case arg.Mode == spec.Window && !takes.window:
			errs.Addf(arg.Pos, "a window needs op: stencil")
		case arg.PerItem() && !arg.Batch && k.HasBatch():
			errs.Addf(arg.Pos, "in a kernel with a batch, each per-item argument is a batch; for a value by page, use lookup and page()")
		case varies >= 0 && (!takes.varying || !isArray(arg)):
			errs.Addf(arg.Pos, "the body sees this array whole, so %s must be known when it is compiled; give it a range under sizes", arg.Dims[varies])
		case isAccum(arg):
			checkAccum(k, arg, errs)
		}
	}
	switch {
	case k.Boundary.Text != "" && !takes.window:
		errs.Addf(k.Boundary.Pos, "boundary needs op: stencil")
	case k.Shape != nil && k.HasBatch():
		errs.Addf(k.Shape[0].Pos, "a kernel with a batch has no shape, as each page has a length of its own")
	case len(*errs) > 0:
	case !slices.ContainsFunc(k.Args, spec.Arg.Writes):
		errs.Addf(k.Name.Pos, "the kernel writes nothing; give it an out or inout argument")
	case k.Shape == nil && !takes.window && !slices.ContainsFunc(k.Args, spec.Arg.PerItem):
		errs.Addf(k.Name.Pos, "nothing gives the item count; add a shape, or an argument such as in []T")
	}
}
