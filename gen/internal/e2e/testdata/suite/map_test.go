package suite

import (
	"math"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// eachView calls test for every awkward length, aligned and not.
func eachView(test func(n, offset int)) {
	for _, n := range gputest.Lengths {
		for _, offset := range gputest.Offsets {
			test(n, offset)
		}
	}
}

func TestSaxpy(t *testing.T) {
	t.Parallel()
	t.Run("float32", testSaxpy[float32])
	t.Run("float64", testSaxpy[float64])
}

func testSaxpy[T float32 | float64](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachView(func(n, offset int) {
			x, y := gputest.Random[T](1, n), gputest.Random[T](2, n)
			out := gputest.View(t, dev, y, offset)
			// Doubling is exact, so fusing changes nothing.
			gputest.Must(t, Saxpy(dev, 2, gputest.Upload(t, dev, x), out))
			gputest.Equal(t, out, gputest.Make(n, func(i int) T { return 2*x[i] + y[i] }))
		})
	})
}

func TestBiasGelu(t *testing.T) {
	t.Parallel()
	// Half a unit in the last place of the stored type, and a little for tanh.
	t.Run("float16", func(t *testing.T) { testBiasGelu[gpu.Float16](t, 0x1p-11) })
	t.Run("bfloat16", func(t *testing.T) { testBiasGelu[gpu.BFloat16](t, 0x1p-8) })
	t.Run("float32", func(t *testing.T) { testBiasGelu[float32](t, 0x1p-24) })
}

func testBiasGelu[T gpu.Float16 | gpu.BFloat16 | float32](t *testing.T, rounding float64) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachView(func(n, offset int) {
			x, b, y := gputest.Random[T](1, n), gputest.Random[T](2, n), gputest.Output[T](t, dev, n, 0)
			gputest.Must(t, BiasGelu(dev, gputest.View(t, dev, x, offset), gputest.Upload(t, dev, b), y))
			gputest.Near(t, y, gputest.Make(n, func(i int) float64 {
				v := gputest.ToFloat(x[i]) + gputest.ToFloat(b[i])
				return v / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(v+0.044715*v*v*v)))
			}), gputest.Tolerance{Abs: 1e-6, Rel: rounding})
		})
	})
}

func TestBlend(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachView(func(n, offset int) {
			x, y, z := gputest.Random[uint8](1, n), gputest.Random[uint8](2, n), gputest.Output[uint8](t, dev, n, 8*offset)
			gputest.Must(t, Blend(dev, gputest.Upload(t, dev, x), gputest.Upload(t, dev, y), z))
			gputest.Equal(t, z, gputest.Make(n, func(i int) uint8 { return uint8((3*int(x[i]) + int(y[i])) / 4) }))
		})
	})
}

func TestVec(t *testing.T) {
	t.Parallel()
	t.Run("int32", testVec[int32])
	t.Run("float32", testVec[float32])
}

func testVec[T int32 | float32](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a, c := gputest.Upload(t, dev, []T{1, 4, 9}), gputest.Output[T](t, dev, 3, 0)
		gputest.Must(t, VecAdd(dev, a, a, c))
		gputest.Equal(t, c, []T{2, 8, 18})
		gputest.Must(t, VecMul(dev, a, c, c))
		gputest.Equal(t, c, []T{2, 32, 162})
		long := gputest.Output[T](t, dev, 12, 0)
		gputest.Fails(t, VecAdd(dev, long, long, long), gpu.ErrArgument)
	})
}

// At 4100 the last indexes are past what a float32 can count.
func TestPositions(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, dim := range []int{0, 1, 3, 33, 4100} {
			pos := gputest.Output[int64](t, dev, dim*dim, 0)
			gputest.Must(t, Positions(dev, dim, pos))
			for i, got := range gputest.Download(t, pos) {
				if got != int64(i) {
					t.Fatalf("dim %d: element %d is %d", dim, i, got)
				}
			}
		}
		nine := gputest.Output[int64](t, dev, 9, 0)
		for _, dim := range []int{2, 4, -3, 1 << 32} {
			gputest.Fails(t, Positions(dev, dim, nine), gpu.ErrArgument)
		}
	})
}

func TestInPlace(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		buf := gputest.Upload(t, dev, []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
		gputest.Must(t, Saxpy(dev, 1, buf.Slice(1, 8), buf.Slice(1, 8)))
		gputest.Fails(t, Saxpy(dev, 1, buf.Slice(0, 7), buf.Slice(1, 8)), gpu.ErrArgument, "overlap")
		gputest.Equal(t, buf, []float32{0, 2, 4, 6, 8, 10, 12, 14, 8, 9})
		gputest.Must(t, Saxpy(dev, 1, buf.Slice(0, 5), buf.Slice(5, 10)))
		gputest.Equal(t, buf, []float32{0, 2, 4, 6, 8, 10, 14, 18, 14, 17})
	})
}
