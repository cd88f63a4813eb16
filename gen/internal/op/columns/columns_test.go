package columns_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, `
		op: columns, args: {x: "in [][4]int32", s: @out int32}, body: s = sum(x)
		op: columns writes a result for each column, as out [N]T, or an element, as out [][N]T
		op: columns, args: {x: "in [][4]int32", s: @"out []int32"}, body: s = sum(x)
		op: columns writes a result for each column, as out [N]T, or an element, as out [][N]T
		op: columns, args: {x: "in [][4]int32", y: "out [][4]int32"}, body: @y = x - sum(x)
			y belongs to one item, which cannot see a total in the same pass; use a second kernel, or op: rows
		op: columns, args: {x: "in [][4]int32", s: "out [4]int32"}, body: @s = sum(x) + int32(coord(0))
			s has one value for all the items that are combined, but this differs between them; combine it, as with sum
		op: columns, args: {n: int, m: int, x: "in [][n]int32", s: @"out [m]int32"}, body: s = sum(x)
			a row has n elements, and this array m; for a table of another length use lookup`)
}

func TestPlans(t *testing.T) {
	const kernel = `op: columns, type: [float32, uint8, float64], args: {n: int, x: "in [][n]T", s: "out [n]T"}, body: s = sum(x)`
	plantest.Chooses(t, kernel, map[string]string{"sm_90 n=4 $items=1000000": "tiles finish", "sm_90 n=1000000 $items=0,100": "tiles", "cpu n=0 $items=9": ""})
	plantest.Holds(t, kernel, "n=1,3,129,100000000 $items=0,1,1000,10000000",
		"$strips * $ACROSS * $VECTOR >= n && tiles == $strips * $parts", "$BLOCK % $ACROSS == 0 && $parts * $each * ($BLOCK / $ACROSS) >= $items",
		"$parts == 1 || finish * $BLOCK >= n && scratch >= $parts * n * bytes", "$BLOCK * $VECTOR * bytes <= $maxShared")
}
