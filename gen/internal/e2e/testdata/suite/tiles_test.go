package suite

import (
	"math"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestConvolve(t *testing.T) {
	eachSize(t, 1, []int{5, 3}, func(t *testing.T, dev *gpu.Device, k int) {
		eachShape(t, planes(dev), func(t *testing.T, g gputest.Grid, offset int) {
			x, w, y := gputest.Whole[float32](1, g.Len()), gputest.Whole[float32](2, k*k), gputest.Output[float32](t, dev, g.Len(), offset)
			gputest.Must(t, Convolve(dev, k, g[1], g[2], gputest.View(t, dev, x, offset), gputest.View(t, dev, w, offset), y))
			gputest.Equal(t, y, gputest.Make(len(x), func(i int) (sum float32) {
				for j, weight := range w {
					sum += weight * gputest.Neighbour(x, g, "clamp", i, 0, j/k-k/2, j%k-k/2)
				}
				return sum
			}))
		})
	})
}

func TestTranspose(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		// The thin ones would pass the limit on a launch's second axis.
		grids := append(planes(dev), gputest.Grid{1, 2100000, 1}, gputest.Grid{1, 1, 2100000})
		if gputest.IsGPU(dev) {
			grids = append(grids, gputest.Grid{1, 66000, 67}) // more than one band of tiles
		}
		eachShape(t, grids, func(t *testing.T, g gputest.Grid, offset int) {
			x, y := gputest.Random[float32](1, g.Len()), gputest.Output[float32](t, dev, g.Len(), offset)
			gputest.Must(t, Transpose(dev, g[1], g[2], gputest.View(t, dev, x, offset), y))
			gputest.Equal(t, y, gputest.Make(len(x), func(i int) float32 { return x[g.Source(i)] }))
		})
	})
}

func TestBatchMatmul(t *testing.T) {
	eachSize(t, 2, []int{4, 16}, func(t *testing.T, dev *gpu.Device, n int) {
		for i, count := range []int{0, 1, 7, 8, 9, 127, 128, 129, 1001} {
			offset := gputest.Offsets[i%2]
			a, b := gputest.Whole[float32](1, count*n*n), gputest.Whole[float32](2, count*n*n)
			c := gputest.Output[float32](t, dev, len(a), offset)
			gputest.Must(t, BatchMatmul(dev, n, gputest.View(t, dev, a, offset), gputest.View(t, dev, b, i%3), c))
			gputest.Near(t, c, gputest.Products(count, n, n, n,
				func(i int) float64 { return float64(a[i]) }, func(i int) float64 { return float64(b[i]) }), gputest.Tolerance{})
		}
	})
}

func TestDenseRelu(t *testing.T) {
	eachSize(t, 1, []string{"float16", "float32"}, func(t *testing.T, dev *gpu.Device, name string) {
		if name == "float16" {
			testDenseRelu[gpu.Float16](t, dev)
		} else {
			testDenseRelu[float32](t, dev)
		}
	})
}

func testDenseRelu[T gpu.Float16 | float32](t *testing.T, dev *gpu.Device) {
	const m, k, n = 128, 784, 100
	view := func(values []float64, offset int) *gpu.Buffer[T] {
		return gputest.View(t, dev, gputest.Make(len(values), func(i int) T { return gputest.FromFloat[T](values[i]) }), offset)
	}
	counts := []int{0, 1, 2}
	if gputest.IsGPU(dev) {
		counts = append(counts, 3, 171) // enough for the large tiles, which PoCL is slow to compile
	}
	for i, count := range counts {
		x, w, bias := gputest.Whole[float64](1, count*m*k), gputest.Whole[float64](2, k*n), gputest.Whole[float64](3, n)
		if count > 0 {
			x[k-1] = math.Inf(1)
		}
		y := gputest.Output[T](t, dev, count*m*n, i%2)
		gputest.Must(t, DenseRelu(dev, view(x, i%2), view(w, 0), view(bias, 1), y))
		sums := gputest.Products(1, count*m, k, n, func(i int) float64 { return x[i] }, func(i int) float64 { return w[i] })
		gputest.Equal(t, y, gputest.Make(len(sums), func(i int) T { return gputest.FromFloat[T](max(sums[i]+bias[i%n], 0)) }))
	}
}

func TestTileArguments(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		data := gputest.Random[float32](1, 200)
		all := gputest.Upload(t, dev, data)
		x, y, w, none := all.Slice(0, 48), all.Slice(48, 96), all.Slice(100, 109), all.Slice(0, 0)
		refused := func(err error, cause string) {
			t.Helper()
			gputest.Fails(t, err, gpu.ErrArgument, cause)
		}
		for _, launch := range []func(rows, cols int, x, y *gpu.Buffer[float32]) error{
			func(rows, cols int, x, y *gpu.Buffer[float32]) error { return Convolve(dev, 3, rows, cols, x, w, y) },
			func(rows, cols int, x, y *gpu.Buffer[float32]) error { return Transpose(dev, rows, cols, x, y) },
		} {
			refused(launch(6, 8, x.Slice(1, 48), y), "x has 47 elements, want 48")
			refused(launch(6, 8, x, y.Slice(1, 48)), "y has 47 elements, want 48")
			refused(launch(-6, -8, x, y), "want at least 0")
			refused(launch(0, -1, none, none), "want at least 0")
			refused(launch(1<<32, 1<<32, none, none), "overflows")
			refused(launch(1<<62+12, 4, x, y), "overflows")
			refused(launch(6, 8, x, x), "y overlaps x")
			refused(launch(6, 8, x, all.Slice(47, 95)), "y overlaps x")
			gputest.Must(t, launch(0, math.MaxInt64, none, none))
			gputest.Must(t, launch(math.MaxInt64, 0, none, none))
		}
		refused(Convolve(dev, 4, 6, 8, x, w, y), "K is 4")
		refused(Convolve(dev, 5, 6, 8, x, w, y), "w has 9 elements, want 25")
		refused(Convolve(dev, 3, 6, 8, x, y.Slice(0, 9), y), "y overlaps w")
		c := all.Slice(100, 148)
		refused(BatchMatmul(dev, 4, x.Slice(1, 48), y, c), "want a multiple of 16")
		refused(BatchMatmul(dev, 4, x, y.Slice(0, 32), c), "b has 32 elements, want 48")
		refused(BatchMatmul(dev, 4, x, y, c.Slice(0, 16)), "c has 16 elements, want 48")
		refused(BatchMatmul(dev, 4, x, y, x), "c overlaps a")
		refused(BatchMatmul(dev, 4, x, y, y), "c overlaps b")
		refused(BatchMatmul(dev, -4, x, y, c), "N is -4")
		gputest.Equal(t, all, data)
	})
}
