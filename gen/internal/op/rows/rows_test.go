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
			the body sees this array whole, so n must be known when it is compiled; give it a range under sizes
		op: rows, args: {x: "in [][4]int32", y: @"out [][2]int32"}, body: y = sum(x)
			a row has 4 elements, and this array 2; for a table of another length use lookup
		op: rows, args: {x: "in [][4]int32", y: @"out [][5]int32"}, body: "order(x); y = x"
			y must be no longer than a row, of 4
		op: @rows, args: {x: "in [][4]int32", s: "out []int32"}, body: "order(x); s = sum(x)"
			order needs an output to put in order, such as out [][N]T
		op: rows, args: {s: @"offsets []uint32", x: "inout [][s]int32"}, body: x++
			offsets are written offsets []int32 or offsets []int64
		op: rows, args: {s: "offsets []int32", x: @"inout [][s+1]int32"}, body: x++
			s holds offsets, so it can only be the whole extent of a row, as in in [][s]T
		op: rows, args: {s: "offsets []int32", t: @"offsets []int32", x: "inout [][s]int32"}, body: x++
			a kernel has one argument of offsets, which all its rows share; for others use lookup
		op: rows, args: {s: @"offsets []int32", x: "inout [][4]int32"}, body: x++
			no array has these rows; add an argument such as in [][s]T
		op: rows, shape: [@4], args: {s: "offsets []int32", x: "inout [][s]int32"}, body: x++
			the offsets give the number of rows, so there is no shape
		op: rows, args: {s: "offsets []int32", x: "inout [][s]int32", w: @"in [1]int32"}, body: x += w
			a row has any number of elements, and this array 1; for a table of another length use lookup
		op: map, args: {s: @"offsets []int32", x: "inout []int32"}, body: x++
			offsets need op: rows`)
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

func TestScannedPlans(t *testing.T) {
	const rows = `type: [float32, float16, float64], op: rows, sizes: {N: {min: 1, max: 1000000000}, K: {min: 1, max: 1000000}}, `
	const scan, sort = rows + `args: {x: "inout [][N]T"}, body: x = cumsum(x)`, rows + `args: {x: "inout [][N]T"}, body: order(x)`
	const best = rows + `args: {x: "in [][N]T", y: "out [][K]T"}, body: "order(x); y = x"`
	const ragged = rows + `args: {s: "offsets []int64", x: "in [][s]T", y: "out [][K]T"}, body: "order(x); y = x - sum(x)"`
	plantest.Chooses(t, scan, map[string]string{
		"sm_90 K=1 N=1,3000 $items=1000": "tiles", "sm_90 K=1 N=50257 $items=4096": "items", "sm_90 K=1 N=50257 $items=2": "level0 items",
	})
	plantest.Chooses(t, sort, map[string]string{"sm_90 K=1 N=1000 $items=9": "tiles ROWS=1", "sm_90 K=1 N=9000 $items=9": "stage merge gather"})
	plantest.Chooses(t, best, map[string]string{
		"sm_90 K=50 N=50257 $items=4096": "sift BLOCK=128", "sm_90 K=5 N=1000,4000 $items=9000": "sift BLOCK=32",
		"sm_90 K=50,500 N=50257 $items=9": "sift choose", "cpu K=100 N=1000 $items=9": "sift", "cpu K=50 N=1000 $items=9": "walk",
		"sm_90 K=8 N=64 $items=9": "tiles", "sm_90 K=9000 N=10000 $items=9": "stage merge gather",
		"sm_90 K=2000 N=20000 $items=2000": "narrow stage choose", "sm_90 K=9000 N=500000 $items=9": "narrow stage merge choose",
	})
	const given = "N=1,37,1001,4353,50257,900000000 K=1 $items=1,1000 $scratchLimit=100000000000000"
	for _, kernel := range []string{scan, sort, best} {
		plantest.Holds(t, kernel, given, "$UNROLL % 2 == 1 && ($UNROLL < 32 || $BLOCK == 1)", "tiles * $ROWS >= $items && $ROWS * N <= $TILE",
			"$parts * $span >= N && $span % $TILE == 0 && $parts <= 1024")
	}
	plantest.Holds(t, ragged, "N=1 K=1,1000,100000 $items=0,1000 $elements=0,4000000000 $scratchLimit=100000000000000",
		"tiles * $STEP > $items + $elements && $STEP + $SLACK + $ALIGN - 1 <= $TILE && $ROOM >= $TILE && $ROOM * $WORDS * 4 < $maxShared", "sift > 0 && $ROOM >= 2 * K")
}
