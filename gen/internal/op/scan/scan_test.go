package scan_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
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
