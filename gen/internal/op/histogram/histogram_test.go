package histogram_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: @histogram, args: {x: "inout []int32"}, body: x++
			a histogram needs an argument such as accum [256]uint32; without one, use op: map
		op: histogram, args: {x: "in []int32", c: @"accum [4]uint16"}, body: "c[x]++"
			accum takes integers and floats of 32 or 64 bits, not uint16`)
}

func TestPlans(t *testing.T) {
	const kernel = `op: histogram, type: [uint32, float64], sizes: {N: {min: 1, max: 1000000}}, args: {x: "in []int32", c: "accum [N]T"}, body: "c[x]++"`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 N=256 $items=9": "tiles ROOM_1=8192", "sm_90 N=12000 $items=9": "tiles ROOM_1=12000", "sm_90 N=1000000 $items=9": "tiles ROOM_1=1",
		"cpu N=256 $items=9": "runs ROOM_1=256",
	})
	plantest.Holds(t, kernel, "N=1,255,4097,8192,12288,1000000 $items=1,8589934593",
		"$ROOM_1 * bytes <= $maxShared", "$ROOM_1 == 1 || $ROOM_1 % N == 0", "tiles >= 1 && tiles * $BLOCK <= $units * 2048", "runs * $TILE >= $items")
}
