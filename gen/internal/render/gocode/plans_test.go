package gocode

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kerngen/kerngen/gen/gpu/launch"
)

func TestVariantsSharePlans(t *testing.T) {
	type plans = []launch.Plan
	k := &launch.Kernel{Variants: []launch.Variant{
		{Plans: plans{{When: "$cpu", Scratch: "$n2 * 4 + 1"}, {Constants: []string{"A = 1"}}}},
		{Plans: plans{{When: "$cpu", Scratch: "$n2 * 8 + 1"}, {Constants: []string{"B = 1"}}}},
		{Plans: plans{{When: "$cpu", Scratch: "$n2 * 4 + 1"}, {Constants: []string{"A = N"}}}},
	}}
	sharePlans(k)
	if diff := cmp.Diff(k.Plans, plans{
		{When: "$cpu", Scratch: "$n2 * {4; 8; 4} + 1"},
		{Variants: []int{1}, Constants: []string{"B = 1"}},
		{Variants: []int{0, 2}, Constants: []string{"A = {1; N}"}},
	}); diff != "" {
		t.Error(diff)
	}
}
