package gputest

// A Grid is the planes, rows and columns of row-major data.
type Grid [3]int

// Len is the number of items.
func (g Grid) Len() int { return g[0] * g[1] * g[2] }

// Place returns the plane, row and column of item i.
func (g Grid) Place(i int) (z, y, x int) { return i / g[2] / g[1], i / g[2] % g[1], i % g[2] }

// Source returns the item that a transpose moves to place i.
func (g Grid) Source(i int) int {
	z, x, y := Grid{g[0], g[2], g[1]}.Place(i)
	return (z*g[1]+y)*g[2] + x
}

// Neighbour returns the element so far from item i, under a spec's boundary.
func Neighbour[T any](data []T, g Grid, boundary string, i, dz, dy, dx int) (v T) {
	z, y, x := g.Place(i)
	index := 0
	for axis, at := range [3]int{z + dz, y + dy, x + dx} {
		n := g[axis]
		for at < 0 || at >= n {
			switch {
			case boundary == "zero":
				return v
			case boundary == "clamp" || n == 1:
				at = min(max(at, 0), n-1)
			case boundary == "wrap" && at < 0:
				at += n
			case boundary == "wrap":
				at -= n
			case at < 0:
				at = -at
			default:
				at = 2*(n-1) - at
			}
		}
		index = index*n + at
	}
	return data[index]
}

// Products multiplies count pairs of matrices, m by k and k by n. The functions give
// an operand's element from its flat index, counted over all the pairs.
func Products[T uint8 | int32 | float64](count, m, k, n int, left, right func(i int) T) []T {
	a, b, c := Make(count*m*k, left), Make(count*k*n, right), make([]T, count*m*n)
	for row := range count * m {
		sums := c[row*n:][:n]
		for inner, factor := range a[row*k:][:k] {
			for col, v := range b[(row/m*k+inner)*n:][:n] {
				sums[col] += T(factor * v) //nolint:unconvert // it keeps Go from fusing
			}
		}
	}
	return c
}

// Whole returns n whole numbers from -4 to 4 as floats, whose sums are exact in any order.
func Whole[T float32 | float64](seed uint64, n int) []T {
	bits := Random[uint16](seed, n)
	return Make(n, func(i int) T { return T(bits[i]%9) - 4 })
}
