package sorting_test

import (
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: sort, args: {x: "inout []int32"}, body: "@x++"
			the body of a sort must call order; without that, use op: map
		op: map, args: {x: "inout []int32"}, body: "@order(x)"
			order needs op: sort, rows or matmul
		op: sort, args: {x: "inout []int32"}, body: "order(x); @order(-x)"
			order stands once in a body; give the one call all the keys
		op: sort, args: {x: "inout []int32"}, body: "if x > 0 { @order(x) }"
			order must stand outside loops and branches, as every item takes part; choose its operand with where
		op: sort, args: {x: "inout []int64"}, body: "order(x, x, @x > 0)"
			with this one the keys take 129 bits, and the limit is 128
		op: sort, args: {x: "inout []int32"}, body: "@order(two(x))"
			write out the operands of order
		op: sort, args: {x: "inout [][2]int64"}, body: "order(@x)"
			a key is a number or a boolean; list the parts of this one
		op: sort, args: {x: "inout []int32"}, body: "order(1 + @descending(x))"
			descending must be a whole key of order, as in order(descending(x))
		op: sort, args: {x: "inout []int32"}, body: "order(x); x = @sum(x)"
			sum needs op: reduce, columns, scan, rows or stencil
		op: sort, args: {x: "in []int32", y: "out [2]int32", z: @"out []int32"}, body: "order(x); y, z = x, x"
			y selects the first items, so this must be an out of the same length; or use a second kernel
		op: sort, args: {x: "in []int32", y: "out [2]int32", z: @"out [3]int32"}, body: "order(x); y, z = x, x"
			y selects the first items, so this must be an out of the same length; or use a second kernel
		op: sort, args: {x: "in []int32", y: @"out [2][3]int32"}, body: "order(x); y = x"
			a selection has one extent, as in out [K]T; for arrays, select int64(index()) and gather them
		op: sort, args: {k: int, x: "in []int32", y: @"out [k]int32"}, body: "order(x); y = x"
			the length of a selection is a size; give k a range under sizes
		op: sort, shape: [4], args: {x: "in []int32", y: @"out [5]int32"}, body: "order(x); y = x"
			y must be no longer than the shape
		op: @sort, args: {x: "in []int32", c: "accum [1]int32"}, body: "order(x); c[0]++"
			a sort needs an output to put in order, such as out []T`)
}

func TestSelectionPlans(t *testing.T) {
	const kernel = `op: sort, type: [bfloat16, float32, int64], args: {x: "in []T", y: "out [1000]T"}, body: "order(x); y = x"`
	// Its memory follows the selection, and only a small part of the items.
	plantest.Holds(t, kernel, "$items=1000,8193,100000000,10000000000 $scratchLimit=1000000000000",
		"scratch <= $items / 16 + 2000000 && $room >= 1000 && $room < 1 << 32 && $sifters >= 1 && $items / $sifters <= 1 << 30")
}

func TestPlans(t *testing.T) {
	const kernel = `op: sort, type: [bfloat16, uint8, float32, int64], args: {x: "in []T", at: "out []int64"}, body: "order(x); at = int64(index())"`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 $items=100000":                               "count starts sweep sweep PLACE=4",
		"sm_75 $items=100000":                               "count starts tally spread sweep tally spread sweep",
		"sm_90 $items=2147483646 $scratchLimit=80000000000": "count starts sweep sweep PLACE=4",
		"sm_90 $items=2147483647 $scratchLimit=80000000000": "count starts tally spread sweep tally spread sweep PLACE=8",
		"cpu $items=100000":                                 "count starts tally sweep tally sweep BLOCK=1",
		"opencl $items=1 $maxBlock=128":                     "count starts tally sweep tally sweep BLOCK=1",
		"sm_90 $items=1,2000":                               "alone",
		"sm_90 $items=0":                                    "",
	})
	plantest.Chooses(t, `op: sort, args: {x: "inout []uint64", y: "inout []uint16", z: "inout []uint16"}, body: "order(x); y++; z++"`, map[string]string{
		"sm_90 $items=16777216 $scratchLimit=8000000000": "count starts" + strings.Repeat(" sweep", 8) + " RESIDENT=1 UNROLL=19",
		"sm_90 $items=16777215 $scratchLimit=8000000000": "count starts" + strings.Repeat(" sweep", 8) + " RESIDENT=2 UNROLL=9",
	})
	plantest.Holds(t, kernel, "$items=1,8193,100000000,10000000000 $scratchLimit=1000000000000",
		"$spans * $span >= $items && $span <= 1 << 31 && scratch >= 2 * $items * (bytes + $PLACE)",
		"sweep * $TILE >= $items && ($chain == sweep * $DIGITS * 256 || "+
			"$chain == sweep * 256 && $span % $TILE == 0 && $TILE * (bytes + $PLACE) + 12288 <= $maxShared)")
}
