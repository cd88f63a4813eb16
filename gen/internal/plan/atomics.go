package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// Merge is the way in which the body updates an accum argument.
func (v *Variant) Merge(slot int) ir.Merge {
	for _, stage := range v.Twin.Stages() {
		if bins := Param(stage, ir.Argument, slot); bins != nil {
			return bins.Merge
		}
	}
	return ir.Add
}

// atomicCalls lists those on an argument.
func (v *Variant) atomicCalls(slot int) (calls []*ir.Atomic) {
	for _, stage := range v.Twin.Stages() {
		ir.Walk(stage.Body, func(s ir.Stmt) {
			if call, ok := s.(*ir.Atomic); ok && call.On.Memory.Slot == slot {
				calls = append(calls, call)
			}
		})
	}
	return calls
}

// IsCounters reports whether an argument is atomic, and has only constants for indexes.
func (v *Variant) IsCounters(slot int) bool {
	return v.Kernel.Args[slot].Mode == spec.Atomic && !slices.ContainsFunc(v.atomicCalls(slot), func(call *ir.Atomic) bool {
		_, constant := ir.IntValue(call.On.At)
		return !constant
	})
}

// Racy finds, by slot, the outputs that atomic calls may make depend on the order of the items.
func (k *Kernel) Racy() map[int]bool {
	slots := map[int]bool{}
	for _, v := range k.Variants {
		if v.Twin == nil {
			break
		}
		v.followAtomics(slots)
		for slot := range k.Args {
			if !commute(v.atomicCalls(slot)) {
				slots[slot] = true
			}
		}
	}
	delete(slots, len(k.Args)) // the log
	return slots
}

// followAtomics adds the outputs that depend on the results of calls.
func (v *Variant) followAtomics(slots map[int]bool) {
	var combined *ir.Atomic // a call on which the operand of a collective call depends
	for _, stage := range v.Twin.Stages() {
		racy := ir.NewRacy()
		for _, param := range stage.Params {
			if param.Role == ir.Combined && combined != nil {
				racy.Vars[param] = combined
			}
		}
		racy.Follow(stage.Body...)
		for variable, call := range racy.Vars {
			if variable.Role == ir.Share {
				combined = call
			} else if variable.Role == ir.Argument && variable.Written {
				slots[variable.Slot] = true
			}
		}
	}
}

// commute reports whether calls leave the same values in any order, given the same operands.
func commute(calls []*ir.Atomic) bool {
	calls = slices.DeleteFunc(calls, func(call *ir.Atomic) bool { return !call.Changes() })
	sameConstant := func(a, b ir.Expr) bool {
		x, xKnown := a.(*ir.Const)
		y, yKnown := b.(*ir.Const)
		return xKnown && yKnown && x.Text() == y.Text()
	}
	return !slices.ContainsFunc(calls, func(call *ir.Atomic) bool {
		anyOperands := call.Op == "Add" || call.Op == "And" || call.Op == "Or"
		return call.Op != calls[0].Op || !anyOperands && !slices.EqualFunc(call.Args, calls[0].Args, sameConstant)
	})
}
