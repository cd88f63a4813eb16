package scan_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
	"github.com/kerngen/kerngen/gen/internal/render/ccode"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: scan, args: {x: @"inout batch []int32"}, body: x = cumsum(x)
			a batch needs op: map
		op: scan, args: {x: "inout []int32"}, body: x = @cumsum(cumsum(x))
			the operand of cumsum needs the result of another such call, but op: scan makes one pass; use two kernels`)
}

func TestPlans(t *testing.T) {
	// Only a device that guarantees progress may look back.
	const kernel = `op: scan, type: [float32, uint8, float64], args: {x: "inout []T"}, body: x = cumsum(x)`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 $items=0,1000": "scan", "sm_75 $items=1000000": "clear scan", "opencl $items=1000000": "totals starts scan",
		"cpu $items=1000000": "runs starts scan", "cpu $items=9": "scan", "cpu $items=1000000 $units=1": "scan",
	})
	plantest.Holds(t, kernel, "$items=0,1,8193,268435456,8589934593",
		"scan >= 1", "$progress && $words > $count * $WORDS && scratch >= 8 * $words", "$count * $TILE >= $items && (clear * $BLOCK >= $words || $count == 1)",
		"$span % $TILE == 0 && scan * $span >= $items", "runs == 0 && scan == 1 || runs == scan && runs * $TILE >= $items", "$BLOCK * $UNROLL * bytes <= $maxShared")
}

// CUDA may start blocks in any order, so one that took its tile from blockIdx could wait for ever for one that has not started.
// GPUs do start them in order, so no run shows that.
func TestLookBackDrawsTickets(t *testing.T) {
	drawn := regexp.MustCompile(`(?s)ticket = [^;]*kg_add_global_u32\(\(u32 \*\)scratch, 1\);.* group = ticket;.* tile = group;`)
	for _, kernel := range []string{
		`op: scan, args: {x: "inout []int32"}, body: x = cumsum(x)`,
		`op: scan, args: {x: "inout []float32"}, body: x = cumsum(x)`,
		`op: scan, args: {x: "inout []int32"}, body: "x = cumsum(where[int32](x > 0, 1, 0))"`,
	} {
		source, err := ccode.Source(plantest.Plan(t, kernel), cuda.Dialect, func(string) string { return "" })
		if err != nil {
			t.Fatal(err)
		}
		found := false
		for _, function := range strings.Split(source, "\n}\n") {
			if strings.Contains(function, "__global__") && strings.Contains(function, "kg_gather") {
				if found = true; !drawn.MatchString(function) || strings.Contains(function, "blockIdx") {
					t.Errorf("%s: the tile does not come from the counter alone in\n%s", kernel, function)
				}
			}
		}
		if !found {
			t.Errorf("%s: no kernel looks back", kernel)
		}
	}
}
