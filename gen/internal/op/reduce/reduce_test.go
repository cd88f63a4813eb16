package reduce_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: reduce, args: {x: "in []int32", c: "accum [4]int32"}, body: "@c[0] += sum(x)"
			each item writes to c by itself, and cannot see a total in the same pass; use a second kernel
		op: reduce, args: {x: "in []int32", s: out int32}, body: "@var seen [50000]int32; seen[x] = 1; s = sum(seen[x/2])"
			a thread's arrays and structs, arguments and copies included, take 200000 bytes, and the limit for op: reduce is 4096; op: map takes any size`)
}

func TestPlans(t *testing.T) {
	const kernel = `op: reduce, type: [float32, uint8, float64], args: {x: "in []T", s: out T}, body: s = sum(x)`
	plantest.Chooses(t, kernel, map[string]string{"sm_90 $items=0,1000": "tiles", "opencl $items=1000000": "tiles finish", "cpu $items=0,9": "runs finish"})
	plantest.Holds(t, kernel, "$items=0,1,8193,268435456,8589934593",
		"tiles >= 1 && tiles * $rounds * $TILE >= $items", "runs >= 1 && runs * $TILE >= $items",
		"scratch >= $count * bytes", "$count == 1 || finish == 1", "$BLOCK * bytes <= $maxShared")
}
