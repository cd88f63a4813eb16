package matmul

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A product is a matmul's extents, and the part that each array plays in it.
type product struct {
	M, N, K       *formula.Formula
	Dots          []dot
	Lefts, Rights operands
	// These are slots: the matrices that are as the output, and all arrays.
	Own, Arrays []int
	// Groups holds the Group of each matrix that has one, by slot.
	Groups map[int]*formula.Formula
	// SumBytes is the size of the widest sum.
	SumBytes int64
	// Stacked says that all items have the same right operands, so that their rows can form one tall matrix.
	Stacked bool
	// Long says that a tile has a second set of sums, which keeps it accurate over any inner extent.
	Long bool
	// Where one side has few rows or columns, it is held while the other streams past.
	Streamed, Held operands
	// Tensor is for the plans on tensor cores.
	Tensor tensorProduct
	// Selection is for a body that calls order.
	Selection selection

	args []spec.Arg
}

// A dot is one of the program's products.
type dot struct {
	Level       int    // its number there, and that of its level
	ID          string // ends the names of its variables; it is empty for the first
	Left, Right *operand
	// Shrink is the literal whose square scales a sum that has overflowed into range. It is empty if none can overflow.
	Shrink string
	// Redoes says that the code has a place for that, as this variant or another that shares it needs one.
	Redoes bool
	// UsesScaled says that the rest of the body uses its dotScaled.
	UsesScaled bool
	// Partners are the other such dots, if it is one. A large sum of theirs may make up for its underflow.
	Partners []dot
	// Alarm is the literal by which a large sum overflows.
	Alarm string
}

// Sides are the operands of both sides.
func (pr product) Sides() operands { return slices.Concat(pr.Lefts, pr.Rights) }

// Lifts reports whether a term can be subnormal. Those are the products that can overflow too.
func (pr product) Lifts() bool {
	return slices.ContainsFunc(pr.Dots, func(d dot) bool { return d.Shrink != "" })
}

// AllAlongInner reports whether every operand lies so.
func (pr product) AllAlongInner() bool { return pr.Sides().lie(true) }

// Operands are the slots of their matrices.
func (pr product) Operands() []int { return pr.Sides().Slots() }

// arraysOf lists the arrays that a stage reads or must write.
func arraysOf(v *plan.Variant, program *ir.Program, stage *ir.Func) []int {
	return slices.DeleteFunc(kit.SlotsOf(v.Kernel, kit.IsArray), func(slot int) bool {
		return stage == nil || plan.Param(stage, ir.Argument, slot) == nil && (stage != program.Item || !v.Kernel.Args[slot].Writes())
	})
}

// productOf describes the variant's program for devices or for Go. It returns false if it has reported that the extents disagree.
func productOf(v *plan.Variant, program *ir.Program) (pr product, ok bool) {
	side := func(list []ir.Operand, name, outer string) (all operands) {
		for i, given := range list {
			o := &operand{Operand: given, Side: name, Outer: outer, ID: id(i), AlongInner: given.Transposed == (name == "right")}
			for _, slot := range arraysOf(v, program, o.Stage) {
				o.Matrices = append(o.Matrices, matrix{Slot: slot, Packed: v.Stored(v.Kernel.Args[slot]).Packed, outer: outer, alongInner: o.AlongInner})
			}
			all = append(all, o)
		}
		return all
	}
	pr.Lefts, pr.Rights = side(program.Lefts, "left", "ROWS"), side(program.Rights, "right", "COLS")
	for level, p := range program.Products {
		d := dot{Level: level, ID: id(level), Left: pr.Lefts[p.Left], Right: pr.Rights[p.Right]}
		d.Left.Level, d.Right.Level = level, level
		state := program.Levels[level].State
		pr.SumBytes = max(pr.SumBytes, state.Bytes)
		if !isSmall(v, d.Left) || !isSmall(v, d.Right) {
			d.Shrink = map[*ir.Type]string{ir.Float32: "5.169879e-26f", ir.Float64: "2.778448436856347e-163"}[state] // 2⁻⁸⁴, 2⁻⁵⁴⁰
		}
		d.Redoes = d.Shrink != "" || len(v.Kernel.Types) > 1 && state.Kind == ir.Float
		d.UsesScaled = plan.Param(program.Item, ir.Scaled, level) != nil
		d.Alarm = map[*ir.Type]string{ir.Float32: "1.0384594e+34f", ir.Float64: "5.486124068793689e+303"}[state] // 2¹¹³, 2¹⁰⁰⁹
		pr.Dots = append(pr.Dots, d)
	}
	for _, o := range pr.Sides() {
		o.MayLift = program.Levels[o.Level].State.Kind == ir.Float && slices.ContainsFunc(pr.Dots, func(d dot) bool { return d.Redoes })
	}
	grows := func(d dot) bool { return d.UsesScaled && program.Products[d.Level].Grows }
	for i, d := range pr.Dots {
		pr.Dots[i].Partners = slices.DeleteFunc(slices.Clone(pr.Dots), func(other dot) bool {
			return other.Level == d.Level || !grows(other) || !grows(d) || !other.Redoes
		})
	}
	outside := arraysOf(v, program, program.Item)
	if order := program.Order; order != nil {
		outside = slices.Compact(slices.Sorted(slices.Values(slices.Concat(outside, arraysOf(v, program, order.Key), arraysOf(v, program, order.Effects)))))
	}
	pr.Arrays = slices.Compact(slices.Sorted(slices.Values(slices.Concat(pr.Operands(), outside))))
	pr.Own = slices.DeleteFunc(slices.Clone(outside), func(slot int) bool { return len(v.Kernel.Args[slot].Dims) == 1 })
	pr.args = v.Kernel.Args
	pr.Stacked = pr.stacks()
	ok = pr.settleExtents(v, program, outside)
	return pr, ok
}

// isCutIntoLines reports whether the twin reads a matrix through a slice of one line, which spares it the bounds checks.
func (x matrix) isCutIntoLines() bool { return x.outer == "COLS" && x.alongInner && x.Plain() }

// Lines holds, by slot, where the twin finds an element of each of an operand's matrices that it cuts into lines.
func (pr product) Lines(o *operand) map[int]string {
	lines := map[int]string{}
	for _, x := range o.Matrices {
		if x.isCutIntoLines() {
			lines[x.Slot] = x.twinIndex(pr.args[x.Slot].PerItem())
		}
	}
	return lines
}

// isSmall reports whether an operand fits a float16, or an integer of up to 32 bits.
func isSmall(v *plan.Variant, o *operand) bool {
	switch value := o.Value().(type) {
	case *ir.Var:
		return value.Role == ir.Argument && v.Stored(v.Kernel.Args[value.Slot]) == ir.Float16
	case *ir.Builtin:
		return value.Name == "toFloat16"
	case *ir.Convert:
		return value.X.Type().IsInteger() && value.X.Type().Bytes <= 4
	}
	return false
}

// stacks reports whether the arguments that differ by item are just those whose rows are the output's,
// and single values that no operand uses.
func (pr product) stacks() bool {
	for slot, arg := range pr.args {
		uses := func(o *operand) bool { return plan.Param(o.Stage, ir.Argument, slot) != nil }
		if kit.IsByRow(arg) && !slices.ContainsFunc(pr.Sides(), uses) {
			continue
		}
		tall := slices.Contains(pr.Lefts.Slots(), slot) || slices.Contains(pr.Own, slot)
		if tall != arg.PerItem() || tall && slices.Contains(pr.Rights.Slots(), slot) {
			return false
		}
	}
	return pr.Lefts.lie(true)
}

// isSharedInProduct reports whether several elements of the output read one of an argument, or order moves it.
func isSharedInProduct(v *plan.Variant, slot int) bool {
	arg := v.Kernel.Args[slot]
	reads := func(o ir.Operand) bool { return plan.Param(o.Stage, ir.Argument, slot) != nil }
	moved := v.Program.Order != nil && arg.Writes()
	return arg.PerItem() && (moved || len(arg.Dims) < 2 || slices.ContainsFunc(slices.Concat(v.Program.Lefts, v.Program.Rights), reads))
}

// productElement is where the twin finds an element, with batchTmp, mTmp, nTmp, kTmp and, within a line, iTmp.
func productElement(v *plan.Variant, stage *ir.Func, arg spec.Arg) string {
	switch {
	case arg.Dims == nil:
		return "batchTmp"
	case len(arg.Dims) == 1 && arg.PerItem():
		return "batchTmp*colsTmp+nTmp"
	case len(arg.Dims) == 1:
		return "nTmp"
	case arg.Writes() && v.Twin.Order != nil:
		return "lineTmp*keptTmp+placeTmp"
	}
	pr, _ := productOf(v, v.Twin)
	for _, o := range pr.Sides() {
		for _, x := range o.Matrices {
			if o.Stage == stage && v.Kernel.Args[x.Slot].Name == arg.Name {
				if x.isCutIntoLines() {
					return "iTmp"
				}
				return x.twinIndex(arg.PerItem())
			}
		}
	}
	if arg.PerItem() {
		return "(batchTmp*rowsTmp+mTmp)*colsTmp+nTmp"
	}
	return "mTmp*colsTmp+nTmp"
}
