package library

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

func TestCholesky(t *testing.T) { gputest.BothFloats(t, testCholesky[float32], testCholesky[float64]) }

// The last matrix is not positive definite.
func testCholesky[T float](t *testing.T) {
	unit, _, _ := gputest.Limits[T]()
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{1, 13, 64} {
			const count = 11
			a := gputest.Random[T](1, count*n*n)
			for i := range count * n {
				a[i*n+i%n] += T(n + 1)
			}
			a[len(a)-n*n] = -1
			onDevice := gputest.View(t, dev, a, 1)
			gputest.Must(t, generated.Cholesky(dev, n, onDevice))
			want := gputest.Make(len(a), func(i int) float64 { return float64(a[i]) })
			for l := range slices.Chunk(want[:len(a)-n*n], n*n) {
				for i := range n {
					for j := range i + 1 {
						for k := range j {
							l[i*n+j] -= l[i*n+k] * l[j*n+k]
						}
						if i == j {
							l[i*n+i] = math.Sqrt(l[i*n+i])
						} else {
							l[i*n+j] /= l[j*n+j]
						}
					}
				}
			}
			gputest.Near(t, onDevice.Slice(0, len(a)-n*n), want[:len(a)-n*n], gputest.Tolerance{Abs: 4 * unit, Rel: 16 * unit})
			if last := gputest.Download(t, onDevice)[len(a)-1]; !math.IsNaN(float64(last)) {
				t.Errorf("N = %d: a matrix that has no factor ends in %v", n, last)
			}
		}
	})
}

func TestLU(t *testing.T) { gputest.BothFloats(t, testLU[float32], testLU[float64]) }

// The first matrix is singular, as its first column is zero.
func testLU[T float](t *testing.T) {
	unit, _, _ := gputest.Limits[T]()
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{1, 13, 64} {
			const count = 11
			a := gputest.Random[T](2, count*n*n)
			for i := range n {
				a[i*n] = 0
			}
			factors, pivots := gputest.View(t, dev, a, 1), gputest.Output[int32](t, dev, count*n, 0)
			gputest.Must(t, generated.LU(dev, n, factors, pivots))
			got, swaps := gputest.Download(t, factors), gputest.Download(t, pivots)
			for m := range count {
				rows, lu := slices.Collect(slices.Chunk(a[m*n*n:][:n*n], n)), got[m*n*n:]
				for k, row := range swaps[m*n:][:n] {
					rows[k], rows[row] = rows[row], rows[k]
				}
				for at := range n * n {
					i, j := at/n, at%n
					var product, size float64
					for k := range min(i, j) + 1 {
						term := float64(lu[k*n+j])
						if k < i {
							term *= float64(lu[i*n+k])
						}
						product, size = product+term, size+math.Abs(term)
					}
					// Partial pivoting keeps L within 1.
					if !(math.Abs(product-float64(rows[i][j])) <= float64(n+1)*unit*size) || j < i && math.Abs(float64(lu[at])) > 1 {
						t.Fatalf("N = %d, matrix %d, at %d, %d: the factors have %v and give %v, want %v", n, m, i, j, lu[at], product, rows[i][j])
					}
				}
			}
		}
	})
}

func TestLUOfHugeValues(t *testing.T) {
	gputest.BothFloats(t, testLUOfHugeValues[float32], testLUOfHugeValues[float64])
}

// Two elements of the last column overflow on the way, and their rows are swapped meanwhile.
func testLUOfHugeValues[T float](t *testing.T) {
	_, least, greatest := gputest.Limits[T]()
	_, exponent := math.Frexp(greatest)
	huge, tiny := T(math.Ldexp(0.75, exponent)), T(least)
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a := gputest.Upload(t, dev, []T{
			1, 0, 0, 0, huge,
			-0.5, 0.75, 1, 0, huge,
			-1, 0.5, 0.5, 1, huge,
			0, 1, 0, 0, huge,
			0, 0, 0, 0, tiny,
		})
		gputest.Must(t, generated.LU(dev, 5, a, gputest.Expect(t, dev, []int32{0, 3, 3, 3, 4}, 0)))
		gputest.Equal(t, a, []T{
			1, 0, 0, 0, huge,
			0, 1, 0, 0, huge,
			-0.5, 0.75, 1, 0, 0.75 * huge,
			-1, 0.5, 0.5, 1, 1.125 * huge,
			0, 0, 0, 0, tiny,
		})
	})
}

func TestLUOfUnevenRows(t *testing.T) {
	gputest.BothFloats(t, testLUOfUnevenRows[float32], testLUOfUnevenRows[float64])
}

// The rows span the whole type, out of order. So most of L is too small for it, and yet changes U.
// The first steps meet only a band of ordinary rows.
func testLUOfUnevenRows[T float](t *testing.T) {
	_, least, greatest := gputest.Limits[T]()
	const n = 13
	for _, ordinary := range []int{0, 3} {
		a := gputest.Make(n*n, func(at int) T {
			i, j := at/n, at%n
			exponent := 0
			if i >= ordinary {
				i = ordinary + n - 1 - i
				exponent = math.Ilogb(greatest) - 7 - i*(math.Ilogb(greatest)-math.Ilogb(least)-9)/(n-1)
			}
			if j < ordinary && i >= ordinary {
				return 0
			}
			return T(math.Ldexp(float64(1+i*j%3+map[bool]int{true: 60}[i == j]), exponent))
		})
		want, swaps := eliminated(a, n)
		t.Run(fmt.Sprint(ordinary), func(t *testing.T) {
			gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
				factors := gputest.Upload(t, dev, a)
				gputest.Must(t, generated.LU(dev, n, factors, gputest.Expect(t, dev, swaps, 0)))
				audit(t, "LU", factors, n, want...)
			})
		})
	}
}

func eliminated[T float](a []T, n int) (factors []wanted, swaps []int32) {
	rows := slices.Collect(slices.Chunk(gputest.Make(n*n, func(i int) wanted { return itself(exactly(a[i])) }), n))
	for k := range n {
		pivot := k
		for i := k; i < n; i++ {
			if rows[i][k].value.abs().Cmp(rows[pivot][k].value.abs().Float) > 0 {
				pivot = i
			}
		}
		rows[k], rows[pivot], swaps = rows[pivot], rows[k], append(swaps, int32(pivot))
		for _, row := range rows[k+1:] {
			row[k] = wanted{row[k].value.over(rows[k][k].value), row[k].size.over(rows[k][k].value.abs())}
			for j := k + 1; j < n; j++ {
				row[j] = row[j].add(zero.value.minus(row[k].value.times(rows[k][j].value)))
			}
		}
	}
	return slices.Concat(rows...), swaps
}
