// Package plan expands a kernel into its variants, and holds what operations
// decide about each: tiles, launch geometry and which template to use.
//
// Build checks and lowers each Variant, and hands it to its Op, which adds the
// Plans. Describe then gives all of that to package launch as data.
package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/lower"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A Kernel is a checked kernel with all its variants planned.
type Kernel struct {
	*spec.Kernel
	Op       *Op
	SpecName string // the spec's base name, fit to stand in a comment
	Variants []*Variant
	Rules    []Rule
	Records  check.Records
	Sites    []int      // the lines that its code may report, in order
	Places   []diag.Pos // the same in Go files
	// FindsRaces gives it twins that fail where two rounds of a loop over threads race.
	FindsRaces bool
	// HandWritten is the descriptor, with the sources, of a kernel of op: source.
	HandWritten *launch.SourceKernel

	messages lower.Messages
}

// Build checks and plans a kernel. It returns nil if there are errors.
func Build(k *spec.Kernel, op *Op, library *check.Library, specName string) (*Kernel, diag.List) {
	records, errs := library.Records(k)
	if len(errs) > 0 {
		return nil, errs
	}
	op.Check(k, &errs)
	checkKnobs(k, op, &errs)
	checkTunings(k, op, &errs)
	bindings := expand(k, op, records, &errs)
	if len(errs) > 0 {
		return nil, errs
	}
	kernel := &Kernel{Kernel: k, Op: op, SpecName: specName, Records: records}
	if errs = kernel.build(bindings, library); errs == nil && kernel.messages.Prints != nil {
		// Only the variants know of the log, as no caller passes it.
		kernel.Variants, kernel.Rules = nil, nil
		errs = kernel.build(expand(k.WithLog(), op, records, &errs), library)
	}
	if errs != nil {
		return nil, errs
	}
	kernel.numberSites()
	return kernel, nil
}

func (k *Kernel) build(bindings []check.Binding, library *check.Library) (errs diag.List) {
	failures := map[diag.Pos]int{}
	for _, binding := range bindings {
		v := &Variant{Binding: binding, Parent: k}
		v.build(library)
		k.Variants = append(k.Variants, v)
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
	return errs
}

// Expand lists the variants of a kernel that has no body to plan.
func Expand(k *spec.Kernel, records check.Records, specName string, errs *diag.List) *Kernel {
	kernel := &Kernel{Kernel: k, Op: &Op{Name: k.Op.Text}, SpecName: specName, Records: records}
	checkTunings(k, kernel.Op, errs)
	for _, binding := range expand(k, kernel.Op, records, errs) {
		kernel.Variants = append(kernel.Variants, &Variant{Binding: binding, Parent: kernel})
	}
	return kernel
}

// HasRounds reports whether the body has loops over threads.
func (k *Kernel) HasRounds() bool { return k.Op.Flow.Allows(flow.Threads) }

// Watchful is the kernel with FindsRaces set, if it could have any.
func (k *Kernel) Watchful() *Kernel {
	watchful := *k
	watchful.FindsRaces = k.HasRounds()
	return &watchful
}

// IsScattered reports whether items touch other items' places in a buffer.
func (k *Kernel) IsScattered(arg spec.Arg) bool {
	slot := slices.IndexFunc(k.Args, func(other spec.Arg) bool { return other.Name == arg.Name })
	return slot >= 0 && k.Op.Scattered != nil && slices.ContainsFunc(k.Variants, func(v *Variant) bool { return k.Op.Scattered(v, slot) })
}

// Stores reports whether what a stage leaves in an argument is its final value.
func (k *Kernel) Stores(program *ir.Program, stage *ir.Func, arg spec.Arg) bool {
	if !arg.Writes() {
		return false
	}
	if k.Op.Flow.IsSharedOutput(arg) {
		return stage == program.Result
	}
	return stage == program.Work() || stage == program.Hasty
}
