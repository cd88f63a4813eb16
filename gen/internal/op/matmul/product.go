package matmul

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A product is a matmul's extents, and the part that each array plays in it.
type product struct {
	M, N, K     *formula.Formula
	Left, Right operand
	// These are slots: the matrices that are as the output, and all arrays.
	Own, Arrays []int
	// Stacked says that all items have one right operand, so that their rows can form one tall matrix.
	Stacked bool
	// Split says that a tile may take only a part of the inner extent.
	Split bool
	// Shrink is the literal whose square scales a sum that has overflowed into range. It is empty if none can overflow.
	Shrink string
	// Redoes says that the code has a place for that, as this variant or another that shares it needs one.
	Redoes bool
	// Where one operand has few rows or columns, it is held while the other streams past.
	Streamed, Held operand
}

// An operand is one side of dot. Its outer extent is the one that the output has too.
type operand struct {
	Name, Outer string // "left" and "ROWS", or "right" and "COLS"
	Stage       *ir.Func
	Slots       []int // of its matrices
	AlongInner  bool  // whether neighbours in memory differ in the inner index
}

// Vector names how many of its elements a tile loads at once.
func (o operand) Vector() string {
	if o.Name == "left" {
		return "LEFT_VECTOR"
	}
	return "VECTOR"
}

// At is the C expression for the place of an element in a matrix.
func (o operand) At(outer, inner string) string {
	if o.AlongInner {
		return outer + " * INNER + " + inner
	}
	return inner + " * " + o.Outer + " + " + outer
}

// extents returns those of its matrices, given the outer and the inner one.
func (o operand) extents(outer, inner *formula.Formula) []*formula.Formula {
	if o.AlongInner {
		return []*formula.Formula{outer, inner}
	}
	return []*formula.Formula{inner, outer}
}

// Operands are the matrices of both operands.
func (pr product) Operands() []int { return slices.Concat(pr.Left.Slots, pr.Right.Slots) }

// productOf returns false if it has reported that the extents disagree.
func productOf(v *plan.Variant) (pr product, ok bool) {
	args := v.Kernel.Args
	dim := func(slot, axis int) *formula.Formula { return args[slot].Dims[axis].Fold(v.Sizes) }
	usedBy := func(stage *ir.Func) []int {
		return slices.DeleteFunc(kit.SlotsOf(v.Kernel, kit.IsArray), func(slot int) bool {
			return plan.Param(stage, ir.Argument, slot) == nil && (stage != v.Program.Item || !args[slot].Writes())
		})
	}
	ok = true
	refuse := func(pos diag.Pos, format string, values ...any) {
		v.Errorf(pos, format, values...)
		ok = false
	}
	pr.Left = operand{"left", "ROWS", v.Program.Left, usedBy(v.Program.Left), !v.Program.Transposed[0]}
	pr.Right = operand{"right", "COLS", v.Program.Right, usedBy(v.Program.Right), v.Program.Transposed[1]}
	for _, slot := range pr.Operands() {
		if arg := args[slot]; arg.Writes() {
			refuse(arg.Pos, "%s is an operand of dot, which other items read too, so it cannot be an output", arg.Name.Text)
		} else if len(arg.Dims) != 2 {
			refuse(arg.Pos, "%s is an operand of dot, so it has two extents; for a vector, make one of them 1", arg.Name.Text)
		}
	}
	if len(pr.Left.Slots) == 0 || len(pr.Right.Slots) == 0 {
		refuse(v.Kernel.Body.PosAt(0), "each operand of dot must use an element of a matrix")
	}
	if !ok {
		return pr, false
	}
	pr.M, pr.K, pr.N = dim(pr.Left.Slots[0], 0), dim(pr.Left.Slots[0], 1), dim(pr.Right.Slots[0], 1)
	if !pr.Left.AlongInner {
		pr.M, pr.K = pr.K, pr.M
	}
	if pr.Right.AlongInner {
		pr.N = dim(pr.Right.Slots[0], 0)
	}
	if output := slices.IndexFunc(args, func(arg spec.Arg) bool { return arg.PerItem() && arg.Writes() }); output >= 0 {
		pr.M, pr.N = dim(output, 0), dim(output, 1)
	}
	if v.Kernel.Varies(pr.N) || v.Kernel.Varies(pr.K) {
		refuse(args[pr.Right.Slots[0]].Pos, "only the rows of a product can be an argument; give its other extents a range under sizes, or use op: columns")
	}
	expect := func(slot int, part string, want ...*formula.Formula) {
		got, wanted := "", ""
		for axis, extent := range want {
			got, wanted = got+"["+dim(slot, axis).String()+"]", wanted+"["+extent.String()+"]"
		}
		if got != wanted {
			refuse(args[slot].Pos, "%s is %s, but in this product %s is %s", args[slot].Name.Text, got, part, wanted)
		}
	}
	for _, slot := range pr.Left.Slots {
		expect(slot, "the left operand", pr.Left.extents(pr.M, pr.K)...)
	}
	for _, slot := range pr.Right.Slots {
		expect(slot, "the right operand", pr.Right.extents(pr.N, pr.K)...)
	}
	for _, slot := range usedBy(v.Program.Item) {
		if len(args[slot].Dims) == 1 {
			expect(slot, "a value by column", pr.N)
		} else {
			expect(slot, "a matrix outside dot", pr.M, pr.N)
			pr.Own = append(pr.Own, slot)
		}
	}
	pr.Arrays = slices.Compact(slices.Sorted(slices.Values(slices.Concat(pr.Operands(), usedBy(v.Program.Item)))))
	pr.Stacked = pr.stacks(args)
	if !isSmall(v, pr.Left) || !isSmall(v, pr.Right) {
		pr.Shrink = map[*ir.Type]string{ir.Float32: "5.169879e-26f", ir.Float64: "2.778448436856347e-163"}[v.Program.Levels[0].State] // 2⁻⁸⁴, 2⁻⁵⁴⁰
	}
	pr.Redoes = pr.Shrink != "" || len(v.Kernel.Types) > 1 && v.Program.Levels[0].State.Kind == ir.Float
	return pr, ok
}

// isSmall reports whether an operand is a float16 as loaded, or an integer of up to 32 bits.
func isSmall(v *plan.Variant, o operand) bool {
	switch value := o.Stage.Body[len(o.Stage.Body)-1].(*ir.Assign).Value.(type) {
	case *ir.Var:
		return value.Role == ir.Argument && v.Stored(v.Kernel.Args[value.Slot]) == ir.Float16
	case *ir.Convert:
		return value.X.Type().IsInteger() && value.X.Type().Bytes <= 4
	}
	return false
}

// stacks reports whether the arguments that differ by item are just those whose rows are the output's.
func (pr product) stacks(args []spec.Arg) bool {
	for slot, arg := range args {
		tall := slices.Contains(pr.Left.Slots, slot) || slices.Contains(pr.Own, slot)
		if tall != arg.PerItem() || tall && slices.Contains(pr.Right.Slots, slot) {
			return false
		}
	}
	return pr.Left.AlongInner
}

// isSharedInProduct reports whether several elements of the output read one of an argument.
func isSharedInProduct(v *plan.Variant, slot int) bool {
	arg := v.Kernel.Args[slot]
	return arg.PerItem() && (len(arg.Dims) < 2 ||
		plan.Param(v.Program.Left, ir.Argument, slot) != nil || plan.Param(v.Program.Right, ir.Argument, slot) != nil)
}

// productElement is where the twin finds an element, with batchTmp, mTmp, nTmp and kTmp.
func productElement(v *plan.Variant, stage *ir.Func, arg spec.Arg) string {
	line, lines, within := "mTmp", "rowsTmp", "*colsTmp+nTmp"
	switch {
	case arg.Dims == nil:
		return "batchTmp"
	case len(arg.Dims) == 1 && arg.PerItem():
		return "batchTmp" + within
	case len(arg.Dims) == 1:
		return "nTmp"
	case stage == v.Twin.Left && v.Twin.Transposed[0]:
		line, lines, within = "kTmp", "innerTmp", "*rowsTmp+mTmp"
	case stage == v.Twin.Right && v.Twin.Transposed[1]:
		line, lines, within = "nTmp", "colsTmp", "*innerTmp+kTmp"
	case stage == v.Twin.Left:
		within = "*innerTmp+kTmp"
	case stage == v.Twin.Right:
		line, lines = "kTmp", "innerTmp"
	}
	if arg.PerItem() {
		line = "(batchTmp*" + lines + "+" + line + ")"
	}
	return line + within
}
