package rows_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: @rows, args: {x: "in []int32", s: "out []int32"}, body: s = sum(x)
			nothing gives the width of a row; add an argument such as in [][N]T
		op: rows, args: {x: "in [][4]int32", w: @"in [5]int32", s: "out []int32"}, body: s = sum(x * w)
			a row has 4 elements, and this array 5; for a table of another length use lookup
		op: rows, args: {x: @"in [][4][4]int32", s: "out []int32"}, body: s = sum(x)
			in op: rows an array has one extent, the width of a row; multiply the extents, or use lookup
		op: rows, args: {x: "in [][4]int32", s: @out int32}, body: s = sum(x)
			out int32 is a result of op: reduce, columns, scan or stencil; an item's own output is out []int32
		op: rows, args: {n: int, x: "inout [][n]int32", t: @"lookup [][n]int32"}, body: "x = sum(t[0][0])"
			the body sees this array whole, so n must be known when it is compiled; give it a range under sizes`)
}

func TestPlans(t *testing.T) {
	const body = `type: [float32, float16, float64], body: x -= sum(x), op: rows, `
	const fixed, varying = body + `sizes: {N: {min: 1, max: 10000000}}, args: {x: "inout [][N]T"}`, body + `args: {x: "inout [][N]T", N: int}`
	plantest.Chooses(t, fixed, map[string]string{
		"sm_90 N=3 $items=1000": "held TEAM=1", "sm_90 N=4096 $items=1000": "held", "sm_90 N=65536 $items=1000": "cluster CLUSTER=8",
		"sm_75 N=200000 $items=1000": "loop", "sm_90 N=1000000 $items=2": "level0 items", "cpu N=3,1000000 $items=2": "runs",
	})
	for _, kernel := range []string{fixed, varying} {
		plantest.Holds(t, kernel, "N=1,3,37,128,1001,4096,50257,65536,3000000 $items=1,1000",
			"held * $TILE >= $items && $TEAM <= $BLOCK && $TEAM * $UNROLL * 16 >= N * bytes", "$PITCH_0 >= N && $TILE * $PITCH_0 * bytes <= $maxShared",
			"cluster == $items * $CLUSTER && $CLUSTER <= $maxCluster && $CLUSTER * $BLOCK == $TEAM",
			"$parts * $span >= N && $parts <= $BLOCK && items == $items * $parts", "runs * $TILE >= $items")
	}
}
