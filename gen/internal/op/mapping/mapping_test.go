package mapping_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: map, args: {x: @"window [3]int32", y: "out []int32"}, body: y = x
			a window needs op: stencil
		op: map, boundary: @wrap, args: {y: "out []int32"}, body: y = 1
			boundary needs op: stencil
		op: map, args: {x: "in []int32", s: @"out [2]int32"}, body: "s[0] = x"
			out [2]int32 is a result of op: reduce, columns, scan or stencil; an item's own output is out [][2]int32
		op: map, args: {n: int, x: @"inout [][n]int32"}, body: "x[0]++"
			the body sees this array whole, so n must be known when it is compiled; give it a range under sizes
		op: map, args: {x: "inout []int32"}, body: "x = @dot(x, x)"
			dot needs op: matmul or attention`)
}

// A block stages only the records of which the body uses every sector.
func TestRecords(t *testing.T) {
	const kernel = `op: map, args: {w: "in []Wide", y: "out []int32"}, body: `
	plantest.Chooses(t, kernel+`"y = w.ends()"`, map[string]string{"sm_90 $items=9": "loop"})
	plantest.Chooses(t, kernel+`"y = int32(w.Middle[w.A])"`, map[string]string{"sm_90 $items=9": "staged"})
}

func TestPlans(t *testing.T) {
	const plain = `op: map, type: [float32, uint8, float64], args: {x: "inout []T"}, body: x += x`
	plantest.Chooses(t, plain, map[string]string{"sm_90 $items=1,100000": "tiles", "opencl $items=1": "tiles BLOCK=256", "cpu $items=9": "loop BLOCK=1"})
	plantest.Holds(t, plain, "$items=0,1,2048,2049,8589934593",
		"tiles * $TILE >= $items && (tiles - 1) * $TILE < $items", "loop * $TILE >= $items", "$TILE * bytes == 16 * $BLOCK * $UNROLL")

	const arrays = `op: map, type: [float32, uint8], sizes: {N: {min: 1, max: 100000}}, args: {x: "inout [][N]T"}, body: "x[index()%N]++"`
	plantest.Chooses(t, arrays, map[string]string{"sm_90 N=1,200 $items=9": "staged", "sm_90 N=100000 $items=9": "loop LANES=32"})
	plantest.Holds(t, arrays, "N=1,3,16,200,500,100000 $items=1,1000000",
		"staged * $TILE >= $items", "$STAGED >= N * bytes && $TILE * $STAGED <= $maxShared",
		"$FRAME >= N * bytes && scratch >= loop * $BLOCK * $FRAME")
}
