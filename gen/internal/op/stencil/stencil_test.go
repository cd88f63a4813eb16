package stencil_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: stencil, shape: [8, 8], args: {x: @"window [3][4]int32", y: "out []int32"}, body: y = 1
			a window is centred on its item, so its extents are odd, not 4
		op: stencil, sizes: {K: [3, 4]}, args: {x: @"window [K]int32", y: "out []int32"}, body: y = 1
			a window is centred on its item, so its extents are odd, not 4 (with K = 4)
		op: stencil, sizes: {K: {min: 3, max: 9}}, args: {x: @"window [K]int32", y: "out []int32"}, body: y = 1
			a window's extents are odd, and K can be 4; make the size a radius, as in [2*R+1]
		op: stencil, sizes: {K: {min: 2, max: 9}}, args: {x: @"window [K/2]int32", y: "out []int32"}, body: y = 1
			a window's extents are odd, and K / 2 can be 2; make the size a radius, as in [2*R+1]
		op: stencil, sizes: {A: {min: 2, max: 9}, B: {min: 2, max: 9}}, args: {x: @"window [A*B+1]int32", y: "out []int32"}, body: y = 1
			a window's extents are odd, and A * B + 1 can be 10; make the size a radius, as in [2*R+1]
		op: stencil, shape: [8, 8], args: {x: @"window [3]int32", y: "out []int32"}, body: y = 1
			the shape is 2-D and the window 1-D; they must agree, and an extent may be 1
		op: stencil, args: {x: @"window [3][3]int32", y: "out []int32"}, body: y = 1
			a window of 2 extents needs a shape of as many
		op: @stencil, args: {x: "in []int32", y: "out []int32"}, body: y = x
			a stencil needs an argument such as window [3][3]T; without one, use op: map
		op: stencil, args: {x: "window [3]int32", y: "out []int32"}, body: "@x[1] = y"
			x is read-only, as other items see it too; change a copy
		op: stencil, args: {x: "window [3]int32", y: "out []int32"}, body: "y = x[@-1]"
			invalid argument: index -1 (constant of type int) must not be negative
		op: stencil, args: {x: "window [3]int32", y: "out []int32"}, body: "@y = sum(x[0])"
			y belongs to one item, which cannot see a total in the same pass; use a second kernel, or op: rows
		op: stencil, args: {x: "window [3]int32", d: "scatter []int32"}, body: "@d[0] = sum(x[0])"
			each item writes to d by itself, and cannot see a total in the same pass; use a second kernel`)
}

func TestOnlyOrderedBytesGoInPairs(t *testing.T) {
	const kernel = `op: stencil, shape: [500, 500], args: {k: uint8, x: "window [3][3]uint8", y: "out []uint8"}, body: `
	for body, width := range map[string]string{
		`"y = max(x[0][0], x[2][2], 9)"`: "256", `"y = sorted(x[1])[1]"`: "256",
		`"y = x[0][0] + x[2][2]"`: "128", `"y = max(x[0][0], k)"`: "128", `"y = x[index()%3][0]"`: "128",
		`"if x[0][0] > 9 { y = x[1][1] }"`: "128", `"y = x[0][x[1][1]%3]"`: "128",
	} {
		plantest.Chooses(t, kernel+body, map[string]string{"sm_90": "tiles WIDTH=" + width, "sm_80": "tiles WIDTH=128"})
	}
}

func TestPlans(t *testing.T) {
	const kernel = `op: stencil, type: [float32, uint8, float64], sizes: {R: {min: 1, max: 100}}, shape: [h, w], ` +
		`args: {h: int, w: int, x: "window [2*R+1][2*R+1]T", y: "out []T"}, body: "y = x[0][0] + x[R][R]"`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 R=1,10 h=9 w=9": "tiles", "sm_90 R=100 h=9 w=9": "lines", "cpu R=1 h=9 w=9": "lines BLOCK=1",
		"sm_90 R=1 h=9 w=100001": "tiles HEIGHT=8", "sm_90 R=1 h=100000 w=20": "tiles WIDTH=16",
		"sm_90 R=1 h=3 w=100001": "points", "sm_90 R=1 h=100000 w=3": "points", "sm_90 R=10 h=3 w=100000": "tiles", "sm_90 R=1 h=3 w=1000000000": "tiles",
	})
	plantest.Holds(t, kernel, "R=1,4,5,20,100 h=0,1,3,9,1001 w=1,129,100000",
		"tiles >= ceildiv(h, $HEIGHT) * ceildiv(w, $WIDTH) && $WIDTH * $HEIGHT % ($BLOCK * $UNROLL) == 0",
		"$WIDTH * $HEIGHT == $BLOCK * $UNROLL * $VECTOR && w % $VECTOR == 0",
		"$LEFT_2 >= R && $PITCH_2 >= $WIDTH + 2*R && $ROWS_2 >= $HEIGHT + 2*R && $PITCH_2 * $ROWS_2 * bytes <= $maxShared",
		"lines * $each >= h * ceildiv(w, $TILE) && scratch >= lines * $BLOCK * (2*R+1) * (2*R+1) * bytes")
}

func TestOnlyWordsGoInVectors(t *testing.T) {
	const kernel = `op: stencil, sizes: {R: {min: 1, max: 9}}, shape: [h, w], body: "y = x[0][0] + x[1][2]", args: {h: int, w: int, `
	plantest.Chooses(t, kernel+`x: "window [2*R+1][2*R+1]float32", y: "out []float32"}`, map[string]string{
		"sm_90 R=1,2 h=999 w=1000": "tiles VECTOR=4 FLAT=0 UNROLL=4", "sm_90 R=3,4 h=999 w=1000": "tiles VECTOR=4 UNROLL=8",
		"sm_90 R=1 h=2,4 w=100000": "tiles FLAT=1 HEIGHT=4", "sm_90 R=1 h=5,24 w=100000": "tiles FLAT=1 HEIGHT=8",
		"sm_90 R=1 h=1 w=100000": "points", "sm_90 R=1 h=999 w=1001": "tiles HEIGHT=32", "sm_90 R=5 h=999 w=1000": "tiles HEIGHT=32",
	})
	plantest.Chooses(t, kernel+`x: "window [2*R+1][2*R+1]int16", y: "out []int16"}`, map[string]string{"sm_90 R=1 h=999 w=1000": "tiles HEIGHT=32"})
	plantest.Chooses(t, `op: stencil, shape: [999, 1000], args: {x: "window [1][25]int32", y: "out []int32"}, body: "y = sorted(x[0])[12]"`,
		map[string]string{"sm_90": "tiles HEIGHT=8"})
}
