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

// The sizes are the prebuilt one, and one that is compiled on first use.
func TestSortRows(t *testing.T) {
	t.Parallel()
	for _, n := range []int{16, 4096} {
		t.Run(fmt.Sprint("float32/", n), func(t *testing.T) { testSortRows(t, n, float32(math.NaN())) })
	}
	for _, n := range []int{16, 33} {
		t.Run(fmt.Sprint("int32/", n), func(t *testing.T) { testSortRows[int32](t, n, math.MinInt32) })
	}
}

func testSortRows[T float32 | int32](t *testing.T, n int, least T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		x := gputest.Random[T](1, (150000/n+1)*n)
		for i := 0; i < len(x); i += 23 {
			x[i] = least
		}
		in, y := gputest.Upload(t, dev, x), gputest.Output[T](t, dev, len(x), 0)
		gputest.Must(t, generated.SortRows(dev, n, in, y))
		for row := range slices.Chunk(x, n) {
			slices.Sort(row)
		}
		gputest.Equal(t, y, x)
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
		x := gputest.Output[T](t, dev, len(b), 0)
		gputest.Must(t, generated.Solve(dev, n, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), x))
		gputest.Near(t, x, want, gputest.Tolerance{Abs: tolerance})
	})
}

func TestBatchSaxpy(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a := gputest.Random[float32](1, len(gputest.Lengths))
		var xs, ys []*gpu.Buffer[float32]
		var want [][]float64
		for p, n := range gputest.Lengths {
			x, y := gputest.Random[float32](2, n), gputest.Random[float32](3, n)
			xs, ys = append(xs, gputest.Upload(t, dev, x)), append(ys, gputest.View(t, dev, y, p%2))
			want = append(want, gputest.Make(n, func(i int) float64 { return float64(a[p])*float64(x[i]) + float64(y[i]) }))
		}
		gputest.Must(t, generated.BatchSaxpy(dev, gputest.Upload(t, dev, a), gputest.Batch(t, dev, xs...), gputest.Batch(t, dev, ys...)))
		for p, y := range ys {
			gputest.Near(t, y, want[p], gputest.Tolerance{Abs: 0x1p-23})
		}
	})
}
