package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// AnySlot matches every slot in Uses and Param.
const AnySlot = -1

// Uses reports whether a program has a parameter in a role.
func Uses(program *ir.Program, role ir.Role, slot int) bool {
	return slices.ContainsFunc(program.Stages(), func(stage *ir.Func) bool { return Param(stage, role, slot) != nil })
}

// Param finds a stage's parameter, or returns nil.
func Param(stage *ir.Func, role ir.Role, slot int) *ir.Var {
	for _, param := range stage.Params {
		if param.Role == role && (slot == AnySlot || param.Slot == slot) {
			return param
		}
	}
	return nil
}

// Scratches lists a program's scratch memories, the widest elements first so
// that they pack without padding.
func Scratches(program *ir.Program) []*ir.Var {
	var all []*ir.Var
	seen := map[*ir.Var]bool{}
	for _, stage := range program.Stages() {
		for _, param := range stage.Params {
			if param.Role == ir.Scratch && !seen[param] {
				all, seen[param] = append(all, param), true
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *ir.Var) int { return int(b.Of.Bytes - a.Of.Bytes) })
	return all
}

// ScratchBytes is the scratch memory that one thread needs.
func ScratchBytes(program *ir.Program) *formula.Formula {
	var sizes []*formula.Formula
	for _, memory := range Scratches(program) {
		sizes = append(sizes, memory.Len.Mul(memory.Of.Bytes))
	}
	return Sum(sizes)
}

// FrameBytes is what a thread's arrays and structs take if none shares space with another.
func FrameBytes(program *ir.Program) *formula.Formula { return frameBytes(program, ir.Walk, nil) }

// UsualFrameBytes is FrameBytes without what only unlikely branches use.
func UsualFrameBytes(program *ir.Program) *formula.Formula {
	return frameBytes(program, ir.WalkUsual, program.Cold())
}

func frameBytes(program *ir.Program, walk func([]ir.Stmt, func(ir.Stmt)), skipped map[*ir.Func]bool) *formula.Formula {
	var sizes []*formula.Formula
	for _, f := range append(program.Stages(), program.Funcs()...) {
		vars := slices.Concat(f.Params, f.Results)
		walk(f.Body, func(s ir.Stmt) {
			if declare, ok := s.(*ir.Declare); ok {
				vars = append(vars, declare.Var)
			}
		})
		for _, v := range vars {
			if !v.Of.IsScalar() && !skipped[f] {
				sizes = append(sizes, v.Of.Size())
			}
		}
	}
	return Sum(sizes)
}
