package suite

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// sortedRows sorts a copy of each row, with NaN first and -0 before 0.
func sortedRows[T number](x []T, n int) []T {
	x = slices.Clone(x)
	for row := range slices.Chunk(x, n) {
		slices.SortFunc(row, func(a, b T) int {
			if order := cmp.Compare(a, b); order != 0 {
				return order
			}
			return cmp.Compare(math.Copysign(1, float64(a)), math.Copysign(1, float64(b)))
		})
	}
	return x
}

// The sizes reach each plan: staged rows, padded or not, then scratch.
func TestSortRows(t *testing.T) {
	t.Parallel()
	for _, n := range []int{1, 3, 16, 100, 171, 1024} {
		t.Run(fmt.Sprint("float32/", n), func(t *testing.T) { testSortRows(t, n, floatEdges[float32]()) })
	}
	t.Run("int32/7", func(t *testing.T) { testSortRows(t, 7, integerEdges[int32]()) })
}

func testSortRows[T float32 | int32](t *testing.T, n int, edges []T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, rows := range []int{0, 1, 300, 40000 / n} {
			x := withEdges(rows*n, edges)
			want := sortedRows(x, n)
			for _, offset := range gputest.Offsets {
				in, out := gputest.View(t, dev, x, offset), gputest.Output[T](t, dev, len(x), 0)
				gputest.Must(t, SortRows(dev, n, in, out))
				gputest.Equal(t, out, want)
				gputest.Equal(t, in, x)
				gputest.Must(t, SortRows(dev, n, in, in))
				gputest.Equal(t, in, want)
			}
		}
	})
}

func TestEvaluate(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		items := 1024
		if gputest.IsGPU(dev) {
			items = 100000
		}
		// The source sums to just under 100,000, and each unit of change adds 50,000.
		source := gputest.Make(50000, func(i int) float32 { return float32(i % 5) })
		source[49999] = 3
		change := gputest.Make(items, func(i int) int32 { return int32(i * 7 % 41) })
		shared, passes := gputest.Upload(t, dev, source), gputest.Output[bool](t, dev, items, 1)
		gputest.Must(t, Evaluate(dev, shared, gputest.Upload(t, dev, change), passes))
		gputest.Equal(t, passes, gputest.Make(items, func(i int) bool { return change[i] > 18 }))
		gputest.Equal(t, shared, source)
		gputest.Fails(t, Evaluate(dev, shared.Slice(1, 50000), gputest.Upload(t, dev, change), passes), gpu.ErrArgument, "source")
	})
}

func TestBatchSaxpy(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		var xs, ys []*gpu.Buffer[float32]
		var a []float32
		var want [][]float32
		eachView(func(n, offset int) {
			p := len(a)
			x, y := gputest.Random[float32](uint64(p), n), gputest.Random[float32](100, n)
			a = append(a, float32(int(1)<<p)) // exact products
			xs, ys = append(xs, gputest.View(t, dev, x, offset)), append(ys, gputest.Upload(t, dev, y))
			want = append(want, gputest.Make(n, func(i int) float32 { return y[i] + a[p]*x[i] }))
		})
		factors, x, y := gputest.Upload(t, dev, a), gputest.Batch(t, dev, xs...), gputest.Batch(t, dev, ys...)
		gputest.Must(t, BatchSaxpy(dev, factors, x, y))
		gputest.Must(t, BatchSaxpy(dev, factors, gputest.Batch[float32](t, dev), gputest.Batch[float32](t, dev)))
		gputest.Fails(t, BatchSaxpy(dev, factors, gputest.Batch(t, dev, xs[1:]...), y), gpu.ErrArgument)
		slices.Reverse(xs)
		gputest.Fails(t, BatchSaxpy(dev, factors, gputest.Batch(t, dev, xs...), y), gpu.ErrArgument)
		for p := range ys {
			gputest.Equal(t, ys[p], want[p])
		}
	})
}

func TestSolve(t *testing.T) {
	t.Parallel()
	for _, n := range []int{3, 6} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
				const items = 1001
				a, b, want := gputest.Systems[float32](items, n)
				for _, offset := range gputest.Offsets {
					x := gputest.Output[float32](t, dev, items*n, offset)
					gputest.Must(t, Solve(dev, n, gputest.View(t, dev, a, offset), gputest.Upload(t, dev, b), x))
					gputest.Near(t, x, want, gputest.Tolerance{Abs: 2e-6})
				}
			})
		})
	}
}
