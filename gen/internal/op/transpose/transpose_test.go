package transpose_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: @transpose, shape: [8], args: {x: "in []int32", y: "out []int32"}, body: y = x
			a transpose needs a shape of two extents, or of three for many matrices
		op: @transpose, args: {x: "in []int32", y: "out []int32"}, body: y = x
			a transpose needs a shape of two extents, or of three for many matrices`)
}

func TestPlans(t *testing.T) {
	const kernel = `op: transpose, type: [float32, uint8, float64], shape: [n, h, w], args: {n: int, h: int, w: int, x: "in []T", y: "out []T"}, body: y = x`
	plantest.Chooses(t, kernel, map[string]string{"sm_90 n=1 h=1000 w=1000": "tiles", "opencl n=9 h=3,1000 w=3": "slabs", "cpu n=1 h=1000 w=3,1000": "loop"})
	plantest.Holds(t, kernel, "n=0,1,1000 h=1,3,65,1000 w=1,33,10000",
		"tiles >= n * ceildiv(h, $SIDE) * ceildiv(w, $SIDE) && $PITCH_3 > $SIDE && $SIDE * $PITCH_3 * bytes <= $maxShared",
		"slabs >= ceildiv(n, $depth) * ceildiv(h, $height) * ceildiv(w, $width) && $depth * $height * $width <= $AREA && $AREA * bytes <= $maxShared",
		"loop >= n * ceildiv(h, $SIDE) * ceildiv(w, $SIDE)")
}
