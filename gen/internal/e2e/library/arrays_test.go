package library

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// The sizes reach each plan: staged rows, padded or not, then scratch.
func TestSortRows(t *testing.T) {
	t.Parallel()
	inf := float32(math.Inf(1))
	edges := []float32{inf - inf, -inf, inf, 0, -1 / inf, math.MaxFloat32, math.SmallestNonzeroFloat32}
	for _, n := range []int{1, 3, 16, 100, 171, 4096} {
		t.Run(fmt.Sprint("float32/", n), func(t *testing.T) { testSortRows(t, n, edges...) })
	}
	for _, n := range []int{16, 33} {
		t.Run(fmt.Sprint("int32/", n), func(t *testing.T) { testSortRows[int32](t, n, math.MinInt32, math.MaxInt32, 0, -1) })
	}
}

func testSortRows[T float32 | int32](t *testing.T, n int, edges ...T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, rows := range []int{0, 1, 150000/n + 1} {
			x := gputest.Random[T](1, rows*n)
			for i, pick := range gputest.Random[uint16](2, len(x)) {
				if pick%4 == 0 {
					x[i] = edges[int(pick/4)%len(edges)]
				}
			}
			want := gputest.SortedRows(x, n)
			for _, offset := range gputest.Offsets {
				in := gputest.View(t, dev, x, offset)
				gputest.Must(t, generated.SortRows(dev, n, in, gputest.Expect(t, dev, want, 0)))
				gputest.Equal(t, in, x)
				gputest.Must(t, generated.SortRows(dev, n, in, in))
				gputest.Equal(t, in, want)
			}
		}
	})
}

func TestSolve(t *testing.T) {
	t.Parallel()
	// A solution's elements are at most 1, and elimination rounds about n times on the way to each.
	for _, n := range []int{6, 32} {
		t.Run(fmt.Sprint("float32/", n), func(t *testing.T) { testSolve[float32](t, n, float64(n)*0x1p-23) })
	}
	for _, n := range []int{2, 6} {
		t.Run(fmt.Sprint("float64/", n), func(t *testing.T) { testSolve[float64](t, n, float64(n)*0x1p-52) })
	}
}

func testSolve[T float32 | float64](t *testing.T, n int, tolerance float64) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a, b, want := gputest.Systems[T](301, n)
		for _, offset := range gputest.Offsets {
			x := gputest.Output[T](t, dev, len(b), offset)
			gputest.Must(t, generated.Solve(dev, n, gputest.View(t, dev, a, offset), gputest.Upload(t, dev, b), x))
			gputest.Near(t, x, want, gputest.Tolerance{Abs: tolerance})
		}
	})
}

func TestBatchSaxpy(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a := gputest.Random[float32](1, len(gputest.Lengths))
		var xs, ys []*gpu.Buffer[float32]
		var want [][]float64
		for p, n := range gputest.Lengths {
			x, y := gputest.Random[float32](2, n), gputest.Random[float32](3, n)
			xs, ys = append(xs, gputest.View(t, dev, x, p/2%2)), append(ys, gputest.View(t, dev, y, p%2))
			want = append(want, gputest.Make(n, func(i int) float64 { return float64(a[p])*float64(x[i]) + float64(y[i]) }))
		}
		saxpy := func(xs, ys []*gpu.Buffer[float32]) error {
			return generated.BatchSaxpy(dev, gputest.Upload(t, dev, a), gputest.Batch(t, dev, xs...), gputest.Batch(t, dev, ys...))
		}
		gputest.Must(t, cmp.Or(saxpy(xs, ys), saxpy(nil, nil)))
		gputest.Fails(t, saxpy(xs[1:], ys), gpu.ErrArgument)
		slices.Reverse(xs)
		gputest.Fails(t, saxpy(xs, ys), gpu.ErrArgument)
		for p, y := range ys {
			gputest.Near(t, y, want[p], gputest.Tolerance{Abs: 0x1p-23})
		}
	})
}
