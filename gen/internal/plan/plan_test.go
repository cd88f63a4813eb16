package plan_test

import (
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

const kernel = `op: map, args: {y: "out []int32"}, body: y = 1, `

func TestVariants(t *testing.T) {
	for keys, want := range map[string][]string{
		"sizes: {N: 4}": {""},
		"type: [int8, float32], sizes: {N: [2, 4]}": {"_int8_2", "_int8_4", "_float32_2", "_float32_4"},
		"sizes: {M: [1, 2], N: {min: 1, max: 9}}":   {"_1_any", "_2_any"},
	} {
		var got []string
		for _, v := range plantest.Plan(t, kernel+keys).Variants {
			got = append(got, v.Suffix())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}

func TestAPinnedKnobKeepsToTheDevice(t *testing.T) {
	plantest.Chooses(t, kernel+"tune: {block: 1024}", map[string]string{"sm_90 $items=9": "tiles BLOCK=1024", "opencl $items=9": "tiles BLOCK=256"})
}

func TestPlansThatNoDeviceReachesAreDropped(t *testing.T) {
	v := plantest.Plan(t, kernel).Variants[0]
	v.Plans = nil
	large, warps := v.AddPlan("", v.Program, device.MaxBlock.Gt(256)), v.AddPlan("", v.Program, device.Shuffles)
	shadowed, rest := v.AddPlan("", v.Program, device.Shuffles, device.Progress), v.AddPlan("", v.Program)
	if shadowed != nil || !slices.Equal(v.PlansFor(device.Kind{Shuffles: true}), []*plan.Plan{large, warps}) || !slices.Equal(v.PlansFor(device.Kind{}), []*plan.Plan{large, rest}) {
		t.Errorf("the plans are %v", v.Plans)
	}
}
