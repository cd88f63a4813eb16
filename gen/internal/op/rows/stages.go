package rows

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// stages tells the twin, and the plans for scans, order and ragged rows, what the stages of a body need.
type stages struct {
	Width, Selected *formula.Formula
	Lengths         []*formula.Formula // of each argument's array
	// These are slots. The Outputs are those of order, and each is either Whole or Short.
	Offsets, Outputs, InOuts, Whole, Short []int

	Running, Totalled []bool  // for each level, whether a stage needs its running values, and whether its total is needed
	Sweeps            []sweep // for each level's shares, and then for all else that an element does
	ItemSweep         sweep
	ResultSweep       sweep

	Selects    bool
	Streams    bool  // whether a plan selects as it reads, and then runs only the selected elements
	Narrows    bool  // whether it finds few candidates by their leading bits, and sorts those
	Walks      bool  // whether it walks along the ragged rows that are not cut, as suits a CPU
	Gathers    bool  // whether ragged rows look values up, which the cache should keep rather than the rows
	Owners     bool  // whether an element needs to know its row
	Updates    bool  // whether a row's own value is read and then written
	OrderBytes int64 // that the twin needs for each element of a row
}

// A sweep along a row needs the totals of some levels, and works out the running values of some.
type sweep struct {
	Totals, Scans []int
	funcs         []*ir.Func // that it runs for every element
}

// Reads reports whether the sweep takes every element of the argument in a slot.
func (s sweep) Reads(slot int) bool {
	return hasParam(s.funcs, func(p *ir.Var) bool { return p.Role == ir.Argument && p.Slot == slot })
}

func stagesOf(v *plan.Variant, program *ir.Program) stages {
	k := v.Kernel
	s := stages{Width: kit.RowWidth(v), Offsets: kit.SlotsOf(k, isOffsets)}
	perElement := []*ir.Func{program.Item}
	if order := program.Order; order != nil {
		s.addOutputs(v)
		keyBytes, _ := order.Type.Size().Constant()
		if s.Selected = selectedOf(v); s.Selected == nil {
			s.OrderBytes += 2 * (keyBytes + kit.Alignment)
		} else {
			s.Selects, s.OrderBytes = true, 0
		}
		perElement = append(perElement, order.Key, order.Effects)
	}
	all := slices.Clone(perElement)
	for number, level := range program.Levels {
		running := plan.Uses(program, ir.Through, number) || plan.Uses(program, ir.Before, number)
		s.Running, s.Totalled = append(s.Running, running), append(s.Totalled, !running || plan.Uses(program, ir.Combined, number))
		s.Sweeps, all = append(s.Sweeps, sweepOf(program, level.Share)), append(all, level.Share)
	}
	s.Sweeps = append(s.Sweeps, sweepOf(program, perElement...))
	s.ItemSweep, s.ResultSweep = sweepOf(program, program.Item), sweepOf(program, program.Result)
	for _, number := range s.ItemSweep.Scans {
		if program.Order != nil {
			s.OrderBytes += 2 * kit.StateBytes(program.Levels[number])
		}
	}
	s.Updates = slices.ContainsFunc(k.Args, func(arg spec.Arg) bool { return kit.IsByRow(arg) && arg.Mode == spec.InOut })
	s.Owners = program.Order != nil || hasParam(all, func(p *ir.Var) bool {
		return p.Role == ir.Coord || p.Role == ir.Combined || p.Role == ir.Before || p.Role == ir.Argument && kit.IsByRow(k.Args[p.Slot])
	})
	return s
}

func (s *stages) addOutputs(v *plan.Variant) {
	for slot, arg := range v.Kernel.Args {
		if s.Lengths = append(s.Lengths, v.Length(arg)); !isOutput(arg) {
			continue
		}
		s.Outputs, s.OrderBytes = append(s.Outputs, slot), s.OrderBytes+v.Stored(arg).Bytes
		if arg.Reads() {
			s.InOuts = append(s.InOuts, slot)
		}
		if kit.HasRowWidth(v, arg) {
			s.Whole = append(s.Whole, slot)
		} else {
			s.Short = append(s.Short, slot)
		}
	}
}

func hasParam(funcs []*ir.Func, is func(*ir.Var) bool) bool {
	return slices.ContainsFunc(funcs, func(f *ir.Func) bool { return f != nil && slices.ContainsFunc(f.Params, is) })
}

func sweepOf(program *ir.Program, funcs ...*ir.Func) (s sweep) {
	for number, level := range slices.Backward(program.Levels) {
		if hasParam(funcs, func(p *ir.Var) bool { return p.Role == ir.Combined && p.Slot == number }) {
			s.Totals = slices.Insert(s.Totals, 0, number)
		}
		if hasParam(funcs, func(p *ir.Var) bool { return (p.Role == ir.Through || p.Role == ir.Before) && p.Slot == number }) {
			s.Scans, funcs = slices.Insert(s.Scans, 0, number), append(slices.Clip(funcs), level.Share)
		}
	}
	// With order, the rest of the body may run for only a few elements.
	s.funcs = slices.DeleteFunc(slices.Clone(funcs), func(f *ir.Func) bool { return f == program.Item && program.Order != nil })
	return s
}

// twinElement has order's outputs staged, in the order that it has found.
func twinElement(v *plan.Variant, stage *ir.Func, arg spec.Arg) string {
	if v.Twin.Order != nil && stage == v.Twin.Item && isOutput(arg) {
		return "placeTmp"
	}
	return kit.RowElement(v, stage, arg)
}
