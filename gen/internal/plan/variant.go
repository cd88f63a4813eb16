package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/lower"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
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
	Twin   *ir.Program // the body for Go, with large arrays in scratch memory
	// Program is the body for a device, with all arrays in variables.
	Program *ir.Program
	// Narrow is Program without the scaled copies of a scan's float sums.
	Narrow *ir.Program
	Plans  []*Plan
	// SameCUDAAs is the variant of another hand-written kernel whose CUDA file serves this one too.
	SameCUDAAs *Variant

	unit     *check.Unit
	steps    []exact.Step
	spilled  *ir.Program
	errs     diag.List
	wideSums bool
}

func (v *Variant) build(library *check.Library) {
	defer ReportLongFormula(v.Kernel, &v.errs)
	if checkExtents := v.Parent.Op.CheckExtents; checkExtents != nil {
		if checkExtents(v); len(v.errs) > 0 {
			return
		}
	}
	if v.unit, v.errs = library.Check(v.Binding); v.unit == nil {
		return
	}
	if v.Twin = v.lower(twinSpillsAbove, false); v.Twin == nil {
		return
	}
	v.Program = v.Twin
	if v.Kernel.NoChecks || v.spills() {
		v.Program = v.lower(0, v.Kernel.NoChecks)
	}
	if v.Narrow = v.Program; v.Parent.Op.Flow.WideSums && v.Program != nil && HasFloats(v.Program.Levels[0].State) {
		v.wideSums = true
		v.Twin, v.Program = v.lower(twinSpillsAbove, false), v.lower(0, v.Kernel.NoChecks)
	}
	v.steps = v.unit.Steps()
	v.checkLengths()
	if len(v.errs) == 0 {
		v.Parent.Op.Plan(v)
	}
}

// HasFloats reports whether a state is or holds any.
func HasFloats(state *ir.Type) bool {
	return state.Kind == ir.Float || state.Elem != nil && HasFloats(state.Elem) ||
		slices.ContainsFunc(state.Fields, func(f ir.Field) bool { return HasFloats(f.Type) })
}

// checkLengths refuses the extents and arrays that no launch could have.
func (v *Variant) checkLengths() {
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
	if _, fits := ScratchBytes(v.Twin).Fold(v.Largest()).Constant(); !fits {
		v.Errorf(v.Kernel.Body.PosAt(0), "at the largest sizes, the bytes of the body's arrays overflow 64 bits; narrow a range")
	}
}

// Largest gives each size, and each derived constant, its value at the end of the ranges.
func (v *Variant) Largest() map[string]int64 {
	largest := map[string]int64{}
	for _, size := range v.Kernel.Sizes {
		largest[size.Name.Text] = slices.Max(append([]int64{size.Max}, size.Values...))
	}
	for _, derived := range v.DerivedAt(largest) {
		largest[derived.Name], _ = derived.Value.Constant()
	}
	return largest
}

// spills reports whether lowering without scratch memory could give another program.
func (v *Variant) spills() bool {
	return len(Scratches(v.Twin)) > 0 || v.Parent.HasRounds() || slices.ContainsFunc(v.Kernel.Args, func(a spec.Arg) bool {
		return a.PerItem() && a.Dims != nil || v.Stored(a).Bytes > twinSpillsAbove
	})
}

func (v *Variant) lower(spillAbove int64, noChecks bool) *ir.Program {
	op := v.Parent.Op
	options := lower.Options{SpillAbove: spillAbove, NoChecks: noChecks, WideSums: v.wideSums, Selects: v.Selected() != nil, Flow: op.Flow, Axes: op.Axes}
	options.Messages = &v.Parent.messages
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

// Length counts the elements of an argument's array; it is 1 if there is none.
func (v *Variant) Length(arg spec.Arg) *formula.Formula { return Product(arg.Dims).Fold(v.Sizes) }

// Bytes is the size of an argument's array, or of its element if there is none.
func (v *Variant) Bytes(arg spec.Arg) *formula.Formula {
	return v.Length(arg).Mul(v.Stored(arg).Bytes)
}

// HasWideRecords reports whether no single access can move an element of an argument.
func (v *Variant) HasWideRecords(arg spec.Arg) bool { return v.Stored(arg).IsWide() }

// Items is the item count, which a fixed shape settles.
func (v *Variant) Items() Value {
	if v.Kernel.Shape == nil {
		return given("items")
	}
	return settled("items", Product(v.Kernel.Shape).Fold(v.Sizes))
}

// Elements is how many the shortest of the buffers with ragged rows has.
func (v *Variant) Elements() Value { return given("elements") }

// Extent is that of the shape along an axis.
func (v *Variant) Extent(axis int) Value {
	if v.Kernel.Shape == nil {
		return given(fmt.Sprint("extent", axis))
	}
	return settled(fmt.Sprint("extent", axis), v.Kernel.Shape[axis].Fold(v.Sizes))
}

// Axes is how many coordinates some stages need worked out; 0 if they need none.
func (v *Variant) Axes(stages ...*ir.Func) int {
	if len(v.Kernel.Shape) < 2 || !slices.ContainsFunc(stages, func(f *ir.Func) bool { return Param(f, ir.Coord, AnySlot) != nil }) {
		return 0
	}
	return len(v.Kernel.Shape)
}

// HasCarries reports whether an argument is a float32 accum that adds, and so keeps what its additions round away.
func (v *Variant) HasCarries(slot int) bool {
	arg := v.Kernel.Args[slot]
	return arg.Mode == spec.Accum && v.Stored(arg) == ir.Float32 && v.Merge(slot) == ir.Add
}

// Faults reports whether the device code has fault checks.
func (v *Variant) Faults() bool {
	return v.Kernel.IsRagged() || slices.ContainsFunc(v.Plans, func(p *Plan) bool { return p.Program.Faults() })
}

// Title names a variant with all that was put into it.
func (v *Variant) Title() string {
	var bound []string
	if v.Type != "" {
		bound = append(bound, "T = "+v.Type)
	}
	for _, size := range v.Kernel.Sizes {
		if value, ok := v.Sizes[size.Name.Text]; ok {
			bound = append(bound, fmt.Sprintf("%s = %d", size.Name.Text, value))
		} else {
			bound = append(bound, "any "+size.Name.Text)
		}
	}
	if bound == nil {
		return v.Kernel.Name.Text
	}
	return v.Kernel.Name.Text + " for " + strings.Join(bound, ", ")
}

// label tells a variant from the others of its kernel, as in "T = float32, N = 16".
func (v *Variant) label() string {
	var parts []string
	if len(v.Kernel.Types) > 1 {
		parts = append(parts, "T = "+v.Type)
	}
	for _, size := range v.Kernel.OpenSizes() {
		if value, ok := v.Sizes[size.Name.Text]; ok {
			parts = append(parts, fmt.Sprintf("%s = %d", size.Name.Text, value))
		} else {
			parts = append(parts, fmt.Sprintf("%s from %d to %d", size.Name.Text, size.Min, size.Max))
		}
	}
	return strings.Join(parts, ", ")
}

// Suffix is label for the end of a file or function name, as in "_float32_16".
func (v *Variant) Suffix() string {
	suffix := ""
	if v.Type != "" {
		suffix = "_" + strings.ReplaceAll(v.Type, ".", "_")
	}
	for _, size := range v.Kernel.OpenSizes() {
		if value, ok := v.Sizes[size.Name.Text]; ok {
			suffix += fmt.Sprint("_", value)
		} else {
			suffix += "_any"
		}
	}
	return suffix
}
