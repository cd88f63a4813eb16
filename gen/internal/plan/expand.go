package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// maxVariants bounds the product of a kernel's types and listed sizes.
const maxVariants = 1024

const maxFileVariants = 4 * maxVariants

// FitsLimit reports whether a spec's kernels have few enough variants to be planned.
func FitsLimit(kernels []*spec.Kernel, errs *diag.List) bool {
	total := 0
	for _, k := range kernels {
		count := len(expand(k, &Op{}, nil, new(diag.List)))
		if total += cmp.Or(count, maxVariants); total > maxFileVariants { // Build refuses a kernel that has too many
			errs.Addf(k.Name.Pos, "the spec has more than %d variants in all; split it, or give sizes as ranges", maxFileVariants)
			return false
		}
	}
	return true
}

// open stands in a list of a size's values for any value of its range.
const open = 0

// expand lists the variants, those with all sizes given first.
func expand(k *spec.Kernel, op *Op, records check.Records, errs *diag.List) []check.Binding {
	// A range stays open if it has no prebuilt values, and once more for all other values.
	sets := combinations(k.Sizes, func(s spec.Size) []int64 {
		if len(s.Values) == 0 {
			return []int64{open}
		}
		return s.Values
	})
	if slices.ContainsFunc(k.Sizes, func(s spec.Size) bool { return s.Max > 0 && len(s.Values) > 0 }) {
		sets = append(sets, combinations(k.Sizes, func(s spec.Size) []int64 {
			if s.Max > 0 {
				return []int64{open}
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
			bindings = append(bindings, check.Binding{Kernel: k, Type: t, Sizes: sizes, Records: records, ByElement: op.ByElement, Selects: op.Flow.Allows(flow.Order)})
		}
	}
	return bindings
}

// combinations lists each way to pick a value for every size. It stops just past maxVariants.
func combinations(sizes []spec.Size, choices func(spec.Size) []int64) []map[string]int64 {
	sets := []map[string]int64{{}}
	for _, size := range sizes {
		var grown []map[string]int64
		for _, set := range sets {
			for _, value := range choices(size) {
				if len(grown) > maxVariants {
					break
				}
				next := maps.Clone(set)
				if value != open {
					next[size.Name.Text] = value
				}
				grown = append(grown, next)
			}
		}
		sets = grown
	}
	return sets
}
