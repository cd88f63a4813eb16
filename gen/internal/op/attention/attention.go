// Package attention weighs values by the softmax of their keys' scores, which it never stores.
package attention

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Op is op: attention.
var Op = plan.Op{
	Name:        "attention",
	Flow:        flow.Flow{Calls: flow.Products | flow.Attention, SeesTotals: true, ManyPasses: true},
	ByElement:   true,
	Axes:        4,
	Check:       checkAttention,
	Scattered:   isShared,
	TwinData:    func(v *plan.Variant) any { return extentsOf(v, v.Twin) },
	TwinElement: twinElement,
	Plan:        planAttention,
}

func checkAttention(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Varying: true}.Check(k, errs)
	kit.CheckFlatShape(k, errs)
	if len(*errs) > 0 {
		return
	}
	for _, arg := range k.Args {
		switch {
		case arg.Shared():
			errs.Addf(arg.Pos, "in an attention, an array that all items share is a lookup, as in lookup []T")
		case arg.PerItem() && len(arg.Dims) != 3 && (arg.Dims != nil || arg.Writes()):
			errs.Addf(arg.Pos, "queries and outputs are [][m][H][D]T, keys and values are [][n][G][D]T, and a value for each item is in []T")
		}
	}
	if len(*errs) == 0 && !slices.ContainsFunc(k.Args, isOutput) {
		errs.Addf(k.Op.Pos, "an attention needs an output, such as out [][m][H][D]T")
	}
}

func isOutput(arg spec.Arg) bool { return kit.HasOwnArray(arg) && arg.Writes() }

// The axes of coord, after the item.
const (
	queryAxis = 1 + iota
	headAxis
	keyAxis
)

// extents are m, n, H, G, and the D of the queries and of the values.
type extents struct{ Queries, Keys, Heads, Groups, Inner, Wide *formula.Formula }

// arraysOf lists the arrays that a stage uses.
func arraysOf(k *spec.Kernel, stage *ir.Func) []int {
	return slices.DeleteFunc(kit.SlotsOf(k, kit.HasOwnArray), func(slot int) bool { return plan.Param(stage, ir.Argument, slot) == nil })
}

// operandsOf are the stages of the query, the key and the value.
func operandsOf(program *ir.Program) []*ir.Func {
	return []*ir.Func{program.Lefts[0].Stage, program.Rights[0].Stage, program.Attention.Value}
}

// extentsOf goes by each operand's first array.
func extentsOf(v *plan.Variant, program *ir.Program) extents {
	of := func(operand, axis int) *formula.Formula {
		return v.Kernel.Args[arraysOf(v.Kernel, operandsOf(program)[operand])[0]].Dims[axis].Fold(v.Sizes)
	}
	return extents{Queries: of(0, 0), Keys: of(1, 0), Heads: of(0, 1), Groups: of(1, 1), Inner: of(0, 2), Wide: of(2, 2)}
}

// checkArrays holds each array to the part that it plays, and reports whether all fit.
func checkArrays(v *plan.Variant) (ok bool) {
	k, program := v.Kernel, v.Program
	if slices.ContainsFunc(operandsOf(program), func(stage *ir.Func) bool { return len(arraysOf(k, stage)) == 0 }) {
		v.Errorf(k.Body.PosAt(0), "both operands of dot, and the value of attend, must each use an element of an array")
		return false
	}
	ok = true
	refuse := func(slot int, format string, values ...any) {
		v.Errorf(k.Args[slot].Pos, "%s "+format, append([]any{k.Args[slot].Name.Text}, values...)...)
		ok = false
	}
	expect := func(slots []int, part string, want ...*formula.Formula) {
		for _, slot := range slots {
			got, wanted := "", ""
			for axis, extent := range want {
				got, wanted = got+"["+k.Args[slot].Dims[axis].Fold(v.Sizes).String()+"]", wanted+"["+extent.String()+"]"
			}
			if got != wanted {
				refuse(slot, "is %s, but in this attention %s are %s", got, part, wanted)
			}
		}
	}
	e, operands := extentsOf(v, program), operandsOf(program)
	expect(arraysOf(k, operands[0]), "queries", e.Queries, e.Heads, e.Inner)
	expect(arraysOf(k, operands[1]), "keys", e.Keys, e.Groups, e.Inner)
	expect(arraysOf(k, operands[2]), "values", e.Keys, e.Groups, e.Wide)
	expect(append(kit.SlotsOf(k, isOutput), arraysOf(k, program.Item)...), "outputs, and the arrays used beside attend,", e.Queries, e.Heads, e.Wide)
	for _, slot := range append(arraysOf(k, program.Attention.Score), arraysOf(k, program.Attention.Visible)...) {
		refuse(slot, "has many elements for one query and key, so the score can use it only through dot, and the visibility not at all")
	}
	for _, slot := range kit.SlotsOf(k, isOutput) {
		if isShared(v, slot) {
			refuse(slot, "is an operand, which serves many elements, so it cannot be an output")
		}
	}
	if ok {
		holds := formula.All(e.Groups.Gt(0), e.Heads.Mod(e.Groups.AtLeast(1)).Eq(0))
		v.AddRule(k.Args[arraysOf(k, operands[1])[0]].Pos, holds, "the groups, %s, must divide the heads, %s",
			k.Args[arraysOf(k, operands[1])[0]].Dims[1], k.Args[arraysOf(k, operands[0])[0]].Dims[1])
	}
	return ok
}

// isShared reports whether several elements of the output read one of an argument.
func isShared(v *plan.Variant, slot int) bool {
	reads := func(stage *ir.Func) bool { return plan.Param(stage, ir.Argument, slot) != nil }
	arg := v.Kernel.Args[slot]
	return kit.IsByRow(arg) || arg.PerItem() && slices.ContainsFunc(operandsOf(v.Program), reads)
}

func twinElement(v *plan.Variant, stage *ir.Func, arg spec.Arg) string {
	if arg.Dims == nil {
		return "coordTmp[0]"
	}
	places := []string{"lineTmp*wideTmp+columnTmp", "lineTmp*innerTmp+dTmp", "entryTmp*innerTmp+dTmp", "entryTmp*wideTmp+columnTmp"}
	return places[1+slices.Index(operandsOf(v.Twin), stage)]
}
