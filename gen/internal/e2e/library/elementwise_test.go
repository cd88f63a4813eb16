package library

import (
	"math"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// eachView runs test on every device for every awkward length, aligned and not.
func eachView(t *testing.T, test func(t *testing.T, dev *gpu.Device, n, offset int)) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range gputest.Lengths {
			for _, offset := range gputest.Offsets {
				test(t, dev, n, offset)
			}
		}
	})
}

func TestSaxpy(t *testing.T) { gputest.BothFloats(t, testSaxpy[float32], testSaxpy[float64]) }

func testSaxpy[T float32 | float64](t *testing.T) {
	unit, _, _ := gputest.Limits[T]()
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		x, y := gputest.Random[T](1, n), gputest.Random[T](2, n)
		out := gputest.View(t, dev, y, offset)
		gputest.Must(t, generated.Saxpy(dev, 0.75, gputest.Upload(t, dev, x), out))
		want := gputest.Make(n, func(i int) float64 { return 0.75*float64(x[i]) + float64(y[i]) })
		gputest.Near(t, out, want, gputest.Tolerance{Abs: 2 * unit})
	})
}

func TestInPlace(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		buf := gputest.Upload(t, dev, []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
		gputest.Must(t, generated.Saxpy(dev, 1, buf.Slice(1, 8), buf.Slice(1, 8)))
		gputest.Fails(t, generated.Saxpy(dev, 1, buf.Slice(0, 7), buf.Slice(1, 8)), gpu.ErrArgument, "overlap")
		gputest.Equal(t, buf, []float32{0, 2, 4, 6, 8, 10, 12, 14, 8, 9})
		gputest.Must(t, generated.Saxpy(dev, 1, buf.Slice(0, 5), buf.Slice(5, 10)))
		gputest.Equal(t, buf, []float32{0, 2, 4, 6, 8, 10, 14, 18, 14, 17})
	})
}

func TestVector(t *testing.T) {
	t.Parallel()
	t.Run("float32", testVector[float32])
	t.Run("int32", testVector[int32])
}

func testVector[T float32 | int32](t *testing.T) {
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		x, y := gputest.Random[T](1, n), gputest.Random[T](2, n)
		a, b, z := gputest.Upload(t, dev, x), gputest.View(t, dev, y, offset), gputest.Output[T](t, dev, n, 0)
		gputest.Must(t, generated.VectorAdd(dev, a, b, z))
		gputest.Equal(t, z, gputest.Make(n, func(i int) T { return x[i] + y[i] }))
		gputest.Must(t, generated.VectorMul(dev, a, b, a))
		gputest.Equal(t, a, gputest.Make(n, func(i int) T { return x[i] * y[i] }))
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
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		x, b, y := gputest.Random[T](1, n), gputest.Random[T](2, n), gputest.Output[T](t, dev, n, offset)
		gputest.Must(t, generated.BiasGelu(dev, gputest.Upload(t, dev, x), gputest.Upload(t, dev, b), y))
		gputest.Near(t, y, gputest.Make(n, func(i int) float64 {
			v := gputest.ToFloat(x[i]) + gputest.ToFloat(b[i])
			return v / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(v+0.044715*v*v*v)))
		}), gputest.Tolerance{Abs: 1e-6, Rel: rounding})
	})
}

func TestBlend(t *testing.T) {
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		x, y := gputest.Random[uint8](1, n), gputest.Random[uint8](2, n)
		want := gputest.Make(n, func(i int) uint8 { return uint8((3*int(x[i]) + int(y[i])) / 4) })
		gputest.Must(t, generated.Blend(dev, gputest.View(t, dev, x, offset), gputest.Upload(t, dev, y), gputest.Expect(t, dev, want, 0)))
		halfAVectorOff := gputest.Expect(t, dev, want, 8*offset)
		gputest.Must(t, generated.Blend(dev, gputest.Upload(t, dev, x), gputest.Upload(t, dev, y), halfAVectorOff))
	})
}

func TestGather(t *testing.T) {
	t.Parallel()
	t.Run("float32", testGather[float32])
	t.Run("int32", testGather[int32])
}

func testGather[T float32 | int32](t *testing.T) {
	const entries = 1000
	values := gputest.Random[T](1, entries)
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		at := gputest.Make(n, func(i int) int64 { return int64(i * 37 % entries) })
		table, y := gputest.View(t, dev, values, offset), gputest.Output[T](t, dev, n, offset)
		gputest.Must(t, generated.Gather(dev, table, gputest.Upload(t, dev, at), y))
		gputest.Equal(t, y, gputest.Make(n, func(i int) T { return values[at[i]] }))
		if n == 0 {
			return
		}
		at[n-1] = entries
		gputest.Must(t, generated.Gather(dev, table, gputest.Upload(t, dev, at), y))
		_, err := y.Download()
		gputest.Fails(t, err, gpu.ErrFault, "gather (elementwise.yaml:", "index out of range")
	})
}
