package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/check"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/lower"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

const (
	// Arrays above these sizes go to scratch memory: always in a twin, whose
	// variables live on a goroutine's stack, and on a device in plans that spill.
	twinSpillsAbove   = 4096
	deviceSpillsAbove = 256
)

// A Variant is a kernel for one element type and set of sizes.
type Variant struct {
	check.Binding
	Parent *Kernel
	Twin   *ir.Program
	// Program is the body for a device, with all arrays in variables.
	Program *ir.Program
	Plans   []*Plan

	unit    *check.Unit
	spilled *ir.Program
	errs    diag.List
}

func (v *Variant) build(library *check.Library) {
	if v.unit, v.errs = library.Check(v.Binding); v.unit == nil {
		return
	}
	if v.Twin = v.lower(twinSpillsAbove, false); v.Twin == nil {
		return
	}
	v.Program = v.Twin
	if v.Kernel.NoChecks || spills(v.Twin, v.Kernel) {
		v.Program = v.lower(0, v.Kernel.NoChecks)
	}
	for _, extent := range v.Kernel.Shape {
		folded := extent.Fold(v.Sizes)
		if n, ok := folded.Constant(); n < 0 || !ok && len(folded.Names()) == 0 {
			v.Errorf(extent.Pos, "extent %s is %s, and must be 0 or more", extent, folded)
		}
	}
	for _, arg := range v.Kernel.Args {
		if bytes := v.Bytes(arg); len(bytes.Names()) == 0 {
			if n, ok := bytes.Constant(); !ok || n > 1<<40 {
				v.Errorf(arg.Pos, "the array is larger than 1 TiB")
			}
		}
	}
	largest := map[string]int64{}
	for _, name := range v.OpenSizes() {
		largest[name] = v.Kernel.Size(name).Max
	}
	if _, fits := ScratchBytes(v.Twin).Fold(largest).Constant(); !fits {
		v.Errorf(v.Kernel.Body.PosAt(0), "at the largest sizes, the bytes of the body's arrays overflow 64 bits; narrow a range")
	}
	if len(v.errs) == 0 {
		v.Parent.Op.Plan(v)
	}
}

// spills reports whether lowering without scratch memory could give another program.
func spills(program *ir.Program, k *spec.Kernel) bool {
	return len(Scratches(program)) > 0 || slices.ContainsFunc(k.Args, func(a spec.Arg) bool { return a.PerItem() && a.Dims != nil })
}

func (v *Variant) lower(spillAbove int64, noChecks bool) *ir.Program {
	op := v.Parent.Op
	options := lower.Options{SpillAbove: spillAbove, NoChecks: noChecks, Flow: op.Flow, Axes: op.Axes}
	if op.Axes == 0 {
		options.Axes = max(1, len(v.Kernel.Shape))
	}
	program, errs := lower.Lower(v.unit, options)
	v.errs = append(v.errs, errs...)
	return program
}

// Spilled is the body for a device, with large arrays in scratch memory. It is
// nil after an error.
func (v *Variant) Spilled() *ir.Program {
	if v.spilled == nil {
		v.spilled = v.lower(deviceSpillsAbove, v.Kernel.NoChecks)
	}
	return v.spilled
}

// Errorf reports what keeps this variant from being planned.
func (v *Variant) Errorf(pos diag.Pos, format string, args ...any) { v.errs.Addf(pos, format, args...) }

// OpenSizes names the sizes whose values this variant leaves to its first use.
func (v *Variant) OpenSizes() []string {
	var names []string
	for _, size := range v.Kernel.Sizes {
		if _, ok := v.Sizes[size.Name.Text]; !ok {
			names = append(names, size.Name.Text)
		}
	}
	return names
}

// Product multiplies extents.
func Product(extents []spec.Expr) *formula.Formula {
	product := ir.Formula("1")
	for _, extent := range extents {
		product = ir.Formula("(%s) * (%s)", product, extent)
	}
	return product
}

// Length counts the elements of an argument's array; it is 1 if there is none.
func (v *Variant) Length(arg spec.Arg) *formula.Formula { return Product(arg.Dims).Fold(v.Sizes) }

// Bytes is the size of an argument's array, or of its element if there is none.
func (v *Variant) Bytes(arg spec.Arg) *formula.Formula {
	return ir.Formula("(%s) * %d", v.Length(arg), v.Stored(arg).Bytes)
}

// Uses reports whether a program has a parameter in a role; a negative slot stands for any.
func Uses(program *ir.Program, role ir.Role, slot int) bool {
	return slices.ContainsFunc(program.Stages(), func(stage *ir.Func) bool { return Param(stage, role, slot) != nil })
}

// Param finds a stage's parameter; a negative slot stands for any.
func Param(stage *ir.Func, role ir.Role, slot int) *ir.Var {
	for _, param := range stage.Params {
		if param.Role == role && (slot < 0 || param.Slot == slot) {
			return param
		}
	}
	return nil
}

// Scratches lists a program's scratch memories, the widest elements first so
// that they pack without padding.
func Scratches(program *ir.Program) []*ir.Var {
	var all []*ir.Var
	for _, stage := range program.Stages() {
		for _, param := range stage.Params {
			if param.Role == ir.Scratch && !slices.Contains(all, param) {
				all = append(all, param)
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
		sizes = append(sizes, ir.Formula("(%s) * %d", memory.Len, memory.Of.Bytes))
	}
	return Sum(sizes)
}

// FrameBytes is what a thread's arrays and structs take if none shares space with another.
func FrameBytes(program *ir.Program) *formula.Formula {
	var sizes []*formula.Formula
	for _, f := range append(program.Stages(), program.Funcs()...) {
		vars := slices.Concat(f.Params, f.Results)
		ir.Walk(f.Body, func(s ir.Stmt) {
			if declare, ok := s.(*ir.Declare); ok {
				vars = append(vars, declare.Var)
			}
		})
		for _, v := range vars {
			if !v.Of.IsScalar() {
				sizes = append(sizes, v.Of.Size())
			}
		}
	}
	return Sum(sizes)
}

// Sum adds formulas, with like terms gathered.
func Sum(terms []*formula.Formula) *formula.Formula {
	var order []string
	counts, fixed := map[string]int{}, ir.Formula("0")
	for _, term := range terms {
		if len(term.Names()) == 0 {
			fixed = ir.Formula("%s + %s", fixed, term)
		} else if counts[term.String()]++; counts[term.String()] == 1 {
			order = append(order, term.String())
		}
	}
	sum := ir.Formula("0")
	for _, term := range order {
		sum = ir.Formula("%s + (%s) * %d", sum, term, counts[term])
	}
	return ir.Formula("%s + %s", sum, fixed)
}

// Faults reports whether the device code has fault checks.
func (v *Variant) Faults() bool {
	return slices.ContainsFunc(v.Plans, func(p *Plan) bool { return p.Program.Faults() })
}

func (v *Variant) describe() launch.Variant {
	described := launch.Variant{Type: v.Type, Faults: v.Faults()}
	for _, size := range v.Kernel.OpenSizes() {
		described.Sizes = append(described.Sizes, int(v.Sizes[size.Name.Text]))
	}
	for _, p := range v.Plans {
		described.Plans = append(described.Plans, p.describe())
	}
	return described
}
