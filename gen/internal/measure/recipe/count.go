package recipe

import (
	"fmt"
	"maps"
	"math"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A CountError says that what is given leaves a kernel no way to have the item count that was asked for.
type CountError struct{ asked, settled int64 }

func (e CountError) Error() string {
	return fmt.Sprintf("%d items were asked for, but the inputs and the shape give %d", e.asked, e.settled)
}

// approach moves some guessed arguments, to bring a grid as near to a count as it
// can get while it stays roughly square.
func (in *Inputs) approach(grid []spec.Expr, guessed []string, items int64) {
	if len(guessed) == 0 {
		return
	}
	start, best, least := maps.Clone(in.integers), maps.Clone(in.integers), in.miss(grid, items)
	mostSteps := map[int]int64{2: 1024, 3: 16}[len(guessed)] // a few thousand tries in all
	var try func(names []string)
	try = func(names []string) {
		if len(names) == 1 {
			delete(in.integers, names[0])
			in.solveUpTo(max(items, math.MaxInt32), plan.Product(grid), items) // in n-2 or n/4, n exceeds the count
			if miss := in.miss(grid, items); miss < least {
				best, least = maps.Clone(in.integers), miss
			}
			return
		}
		side := start[names[0]]
		for step := int64(0); least > 0 && step <= min(max(side, 16), mostSteps); step++ {
			for _, wish := range []int64{max(side-step, side/2), side + step} {
				in.guess(names[0], wish)
				try(names[1:])
			}
		}
	}
	try(guessed)
	in.integers = best
}

// miss is how far a grid is from a count. One that is empty or impossible is farthest.
func (in *Inputs) miss(grid []spec.Expr, items int64) int64 {
	var extents []int64
	for _, extent := range grid {
		n, known := extent.Fold(in.integers).Constant()
		if !known || n <= 0 {
			return math.MaxInt64
		}
		extents = append(extents, n)
	}
	return max(product(extents)-items, items-product(extents))
}
