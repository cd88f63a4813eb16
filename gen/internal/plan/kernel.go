// Package plan expands a kernel into its variants, and holds what operations
// decide about each: tiles, launch geometry and which template to use.
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/check"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/lower"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// maxVariants bounds the product of a kernel's types and listed sizes.
const maxVariants = 1024

const maxFileVariants = 4 * maxVariants

// An Op is an operation: its rules and its planner.
type Op struct {
	Name      string
	Flow      lower.Flow
	ByElement bool // see check.Binding
	Axes      int  // how many coord() knows; 0 for as many as the shape has
	Knobs     []Knob
	Tallies   bool   // whether the twin gets its accum arguments from launch.Bins
	Twin      string // the twin's template
	// TwinData, if set, gives that template what it needs of the operation.
	TwinData func(v *Variant) any
	// Check reports the forms and keys that the operation cannot take.
	Check func(k *spec.Kernel, errs *diag.List)
	// Scattered reports whether items touch other items' places in a buffer. It may be nil.
	Scattered func(v *Variant, slot int) bool
	// Element, if set, gives TwinIndex for the arguments that are no results.
	Element func(v *Variant, stage *ir.Func, arg spec.Arg) string
	// Plan adds the ways to run a variant, the preferred first.
	Plan func(v *Variant)
}

// A Knob is a value that tune can pin: a power of two in a range.
type Knob struct {
	Name     string
	Min, Max int64
}

func (k Knob) refuses(value int64) bool {
	return value < k.Min || value > k.Max || value&(value-1) != 0
}

// A Kernel is a checked kernel with all its variants planned.
type Kernel struct {
	*spec.Kernel
	Op       *Op
	SpecName string // the spec's base name, fit to stand in a comment
	Variants []*Variant
	// HandWritten is the descriptor, with the sources, of a kernel of op: source.
	HandWritten *launch.SourceKernel
}

// Build checks and plans a kernel. It returns nil if there are errors.
func Build(k *spec.Kernel, op *Op, library *check.Library, specName string) (*Kernel, diag.List) {
	var errs diag.List
	op.Check(k, &errs)
	checkKnobs(k, op, &errs)
	checkTunings(k, op, &errs)
	bindings := expand(k, op, &errs)
	if len(errs) > 0 {
		return nil, errs
	}
	kernel := &Kernel{Kernel: k, Op: op, SpecName: specName}
	failures := map[diag.Pos]int{}
	for _, binding := range bindings {
		v := &Variant{Binding: binding, Parent: kernel}
		v.build(library)
		kernel.Variants = append(kernel.Variants, v)
		// Variants word one mistake differently, so only the first to meet it speaks.
		for _, e := range v.errs {
			if !slices.ContainsFunc(errs, func(old diag.Error) bool { return old.Pos == e.Pos && old.Variant != v.label() }) {
				e.Variant = v.label()
				errs = append(errs, e)
			}
			failures[e.Pos]++
		}
	}
	for i, e := range errs {
		if failures[e.Pos] >= len(bindings) {
			errs[i].Variant = ""
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	return kernel, nil
}

// Expand lists the variants of a kernel that has no body to plan.
func Expand(k *spec.Kernel, specName string, errs *diag.List) *Kernel {
	kernel := &Kernel{Kernel: k, Op: &Op{Name: k.Op.Text}, SpecName: specName}
	checkTunings(k, kernel.Op, errs)
	for _, binding := range expand(k, kernel.Op, errs) {
		kernel.Variants = append(kernel.Variants, &Variant{Binding: binding, Parent: kernel})
	}
	return kernel
}

// FitsLimit reports whether a spec's kernels have few enough variants to be planned.
func FitsLimit(kernels []*spec.Kernel, errs *diag.List) bool {
	total := 0
	for _, k := range kernels {
		count := len(expand(k, &Op{}, new(diag.List)))
		if total += cmp.Or(count, maxVariants); total > maxFileVariants { // Build refuses a kernel that has too many
			errs.Addf(k.Name.Pos, "the spec has more than %d variants in all; split it, or give sizes as ranges", maxFileVariants)
			return false
		}
	}
	return true
}

func checkKnobs(k *spec.Kernel, op *Op, errs *diag.List) {
	var names []string
	for _, knob := range op.Knobs {
		names = append(names, knob.Name)
	}
	for _, pin := range k.Tune {
		i := slices.Index(names, pin.Name.Text)
		if i < 0 {
			errs.Addf(pin.Name.Pos, "unknown key %q in tune for op: %s%s", pin.Name.Text, op.Name, diag.Choices(pin.Name.Text, names))
		} else if knob := op.Knobs[i]; knob.refuses(pin.Value) || slices.ContainsFunc(pin.Choices, knob.refuses) {
			errs.Addf(pin.Pos, "%s must be a power of two from %d to %d", knob.Name, knob.Min, knob.Max)
		}
	}
}

// expand lists the variants, those with all sizes given first.
func expand(k *spec.Kernel, op *Op, errs *diag.List) []check.Binding {
	combinations := func(choices func(spec.Size) []int64) []map[string]int64 {
		sets := []map[string]int64{{}}
		for _, size := range k.Sizes {
			var grown []map[string]int64
			for _, set := range sets {
				for _, value := range choices(size) {
					if len(grown) <= maxVariants {
						set := maps.Clone(set)
						if value != 0 {
							set[size.Name.Text] = value
						}
						grown = append(grown, set)
					}
				}
			}
			sets = grown
		}
		return sets
	}
	// A range stays open if it has no prebuilt values, and once more for all other values.
	sets := combinations(func(s spec.Size) []int64 {
		if len(s.Values) == 0 {
			return []int64{0}
		}
		return s.Values
	})
	if slices.ContainsFunc(k.Sizes, func(s spec.Size) bool { return s.Max > 0 && len(s.Values) > 0 }) {
		sets = append(sets, combinations(func(s spec.Size) []int64 {
			if s.Max > 0 {
				return []int64{0}
			}
			return s.Values
		})...)
	}
	types := k.Types
	if types == nil {
		types = []string{""}
	}
	if len(types)*len(sets) > maxVariants {
		errs.Addf(k.Name.Pos, "the kernel has more than %d variants; give a size as a range, which is compiled on first use", maxVariants)
		return nil
	}
	var bindings []check.Binding
	for _, t := range types {
		for _, sizes := range sets {
			bindings = append(bindings, check.Binding{Kernel: k, Type: t, Sizes: sizes, ByElement: op.ByElement})
		}
	}
	return bindings
}

// Describe returns what the launcher needs to know, but for sources and twins.
func (k *Kernel) Describe() *launch.Kernel {
	described := &launch.Kernel{Name: k.Name.Text, Spec: k.SpecName, Line: k.Name.Pos.Line, Devices: k.Devices()}
	fixed := map[string]int64{}
	for _, size := range k.Sizes {
		if !size.Open {
			fixed[size.Name.Text] = size.Values[0]
			continue
		}
		open := launch.Size{Name: size.Name.Text, Min: int(size.Min), Max: int(size.Max)}
		for _, value := range size.Values {
			if size.Max == 0 {
				open.Values = append(open.Values, int(value))
			}
		}
		described.Sizes = append(described.Sizes, open)
	}
	for _, arg := range k.Args {
		described.Params = append(described.Params, k.param(arg, fixed))
	}
	for _, extent := range k.Shape {
		described.Shape = append(described.Shape, extent.Fold(fixed).String())
	}
	for _, v := range k.Variants {
		described.Variants = append(described.Variants, v.describe())
	}
	return described
}

// IsScattered reports whether items touch other items' places in a buffer.
func (k *Kernel) IsScattered(arg spec.Arg) bool {
	slot := slices.IndexFunc(k.Args, func(other spec.Arg) bool { return other.Name == arg.Name })
	return k.Op.Scattered != nil && slices.ContainsFunc(k.Variants, func(v *Variant) bool { return k.Op.Scattered(v, slot) })
}

// Stores reports whether what a stage leaves in an argument is its final value.
func (k *Kernel) Stores(program *ir.Program, stage *ir.Func, arg spec.Arg) bool {
	if !arg.Writes() {
		return false
	}
	if k.Op.Flow.IsSharedOutput(arg) {
		return stage == program.Result
	}
	return stage == program.Work()
}

// TwinIndex is where a twin's loop finds an argument's element, or the number of its array.
func (op *Op) TwinIndex(v *Variant, stage *ir.Func, arg spec.Arg) string {
	switch {
	case arg.Result() && arg.Dims == nil:
		return "0"
	case op.Element != nil:
		return op.Element(v, stage, arg)
	}
	return "item"
}

func (k *Kernel) param(arg spec.Arg, fixed map[string]int64) launch.Param {
	param := launch.Param{Name: arg.Name.Text, Scattered: k.IsScattered(arg)}
	if length := Product(k.OwnDims(arg)).Fold(fixed).String(); length != "1" {
		param.Length = length
	}
	switch {
	case arg.Mode == spec.Scalar:
		return launch.Param{Name: param.Name}
	case arg.Batch:
		param.Form = launch.Paged
	case arg.PerItem() || arg.Mode == spec.Window:
		param.Form = launch.PerItem
	case arg.Slice:
		param.Form = launch.Table
	default:
		param.Form = launch.Fixed
	}
	if arg.Writes() {
		param.Access = launch.Write
		if arg.Reads() {
			param.Access = launch.Update
		}
	}
	return param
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
		suffix = "_" + v.Type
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
