package plain

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A rowShape has the extents that differ between kernels.
type rowShape struct {
	width int
	kept  [3]int // the length of x, y and digest in each row, or 0 for all of it
}

// A layout says which elements each run of the body reads and writes.
type layout struct {
	runs   int
	groups []int // where each group of runs starts that collective calls combine, and where the last ends
	rows   []int // the same for the outputs that order moves among each other
	places func(run int) (a, b, c, out int)
}

var grid = gputest.Grid{1, 19, 37}

func inOrder(i int) (a, b, c, out int) { return i, i, i, i }

func evenStarts(count, length int) []int {
	return gputest.Make(count+1, func(i int) int { return i * length })
}

func even(groups, length int, places func(run int) (a, b, c, out int)) layout {
	starts := evenStarts(groups, length)
	return layout{groups * length, starts, starts, places}
}

func (s *subject) layout(seed uint64) layout {
	switch n := s.shape.width; s.op {
	case "stencil":
		return even(grid.Len(), 1, inOrder)
	case "group":
		return even(5, 1, inOrder)
	case "scan":
		return even(1, 4099, inOrder)
	case "sort":
		return even(1, 9001, inOrder)
	case "selection":
		return even(1, n, inOrder)
	case "reduce":
		return even(1, 4099, func(i int) (a, b, c, out int) { return i, i, i, 0 })
	case "rows":
		return evenRows(19, 37)
	case "scanned":
		return evenRows(9000/n+2, n)
	case "ragged":
		return raggedRows(rand.New(rand.NewPCG(seed, 2)))
	case "columns":
		return even(37, 131, func(i int) (a, b, c, out int) { return i%131*37 + i/131, i / 131, i % 131, i / 131 })
	case "transpose":
		return even(grid.Len(), 1, func(i int) (a, b, c, out int) { return grid.Source(i), grid.Source(i), grid.Source(i), i })
	case "matmul":
		return products(9*5, 7, false)
	case "quantized":
		return products(9*5, 7, true)
	case "ranked":
		return products(2*5, n, false)
	}
	return even(1031, 1, inOrder)
}

func evenRows(rows, n int) layout {
	return even(rows, n, func(i int) (a, b, c, out int) { return i, i % n, i / n, i })
}

func products(rows, n int, transposed bool) layout {
	const k = packedRow
	l := even(rows*n, k, func(i int) (a, b, c, out int) {
		row, column, inner := i/k/n, i/k%n, i%k
		return row*k + inner, where(transposed, column*k+inner, inner*n+column), column, i / k
	})
	l.rows = evenStarts(rows, n)
	return l
}

// raggedRows come in runs of like widths, from empty to several tiles. Elements may lie before and after them.
func raggedRows(r *rand.Rand) layout {
	starts := []int{oneOf(r, 0, 0, 1, r.IntN(9000))}
	for end := starts[0]; end-starts[0] < 15000 && len(starts) < 6000; {
		widest := oneOf(r, 0, 1, 4, 40, 600, 5000, 13000)
		for range 1 + r.IntN(1+oneOf(r, 3, 5000/(widest+1))) {
			end += r.IntN(widest + 1)
			starts = append(starts, end)
		}
	}
	last := starts[len(starts)-1]
	starts = append(starts, slices.Repeat([]int{last}, oneOf(r, 0, 0, 1, 50))...)
	return layout{max(last, 1) + oneOf(r, 0, 0, 1, 5000), starts, starts, func(i int) (a, b, c, out int) {
		return i, i, sort.Search(len(starts)-2, func(row int) bool { return starts[row+1] > i }), i
	}}
}
