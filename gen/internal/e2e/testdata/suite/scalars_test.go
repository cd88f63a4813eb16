package suite

import (
	"math"
	"math/big"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/suite/plain"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestIntegers(t *testing.T) {
	t.Parallel()
	t.Run("int8", testIntegers[int8])
	t.Run("int16", testIntegers[int16])
	t.Run("int32", testIntegers[int32])
	t.Run("int64", testIntegers[int64])
	t.Run("uint8", testIntegers[uint8])
	t.Run("uint16", testIntegers[uint16])
	t.Run("uint32", testIntegers[uint32])
	t.Run("uint64", testIntegers[uint64])
}

func testIntegers[T integer](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a, b := pairs(append(integerEdges[T](), T(100)+T(100)))
		r := gputest.Output[int64](t, dev, len(a)*len(plain.Integers(0, 0)), 0)
		gputest.Must(t, Integers(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), r))
		checkCases(t, r, len(a), func(i int) (any, []int64) {
			want := plain.Integers(a[i], b[i])
			return []T{a[i], b[i]}, want[:]
		})
	})
}

func TestFloats(t *testing.T) { gputest.BothFloats(t, testFloats[float32], testFloats[float64]) }

func testFloats[T float](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a, b := pairs(append(floatEdges[T](), gputest.Random[T](1, 30)...))
		r, whole := gputest.Output[T](t, dev, len(a)*len(plain.Floats(0.0, 0)), 0), gputest.Output[int64](t, dev, len(a)*10, 0)
		gputest.Must(t, Floats(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), r, whole))
		checkCases(t, r, len(a), func(i int) (any, []T) {
			want := plain.Floats(a[i], b[i])
			return []T{a[i], b[i]}, want[:]
		})
		checkCases(t, whole, len(a), func(i int) (_ any, want []int64) {
			for _, signed := range []bool{true, false} {
				for _, bits := range []int{8, 16, 32, 64, 64} {
					want = append(want, saturated(float64(a[i]), bits, signed))
				}
			}
			return a[i], want
		})
	})
}

// saturated converts x to an integer type, and that to int64.
func saturated(x float64, bits int, signed bool) int64 {
	if math.IsNaN(x) {
		return 0
	}
	lo, end := 0.0, math.Ldexp(1, bits)
	if signed {
		lo, end = -end/2, end/2
	}
	n, _ := big.NewFloat(min(max(x, lo), end)).Int(nil)
	if x >= end {
		n.Sub(n, big.NewInt(1))
	}
	if signed {
		return n.Int64()
	}
	return int64(n.Uint64())
}

func functionsOf(a, b float64) []float64 {
	return []float64{
		math.Sqrt(a), 1 / math.Sqrt(a), math.Exp(a), math.Exp2(a), math.Log(a), math.Log2(a),
		math.Sin(a), math.Cos(a), math.Tan(a), math.Tanh(a), math.Erf(a), math.Pow(a, b), math.Atan2(a, b),
	}
}

func TestFunctions(t *testing.T) {
	t.Parallel()
	// OpenCL allows 16 units in the last place. Near a zero of log2 or a sine,
	// package math is itself accurate only in absolute terms.
	t.Run("float32", func(t *testing.T) {
		testFunctions[float32](t, gputest.Tolerance{Rel: 16 * 0x1p-23, Abs: 16 * 0x1p-149})
	})
	t.Run("float64", func(t *testing.T) { testFunctions[float64](t, gputest.Tolerance{Rel: 16 * 0x1p-52, Abs: 0x1p-52}) })
}

func testFunctions[T float](t *testing.T, tolerance gputest.Tolerance) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		values := append(gputest.Random[T](1, 20), 0, 1e-20, 0.5, 1, 2, 3, 7.25, 10, T(math.Inf(1)), T(math.NaN()))
		for _, v := range values {
			values = append(values, -v)
		}
		a, b := pairs(values)
		a, b = append(a, 100, -100, 1e4, -1e4, 1e30), append(b, 2, 3, 0.5, -1, 2)
		r := gputest.Output[T](t, dev, len(a)*len(functionsOf(0, 0)), 0)
		gputest.Must(t, Functions(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), r))
		checkFunctions(t, a, b, r, tolerance)
	})
}

func checkFunctions[T float](t *testing.T, a, b []T, r *gpu.Buffer[T], tolerance gputest.Tolerance) {
	t.Helper()
	got := gputest.Download(t, r)
	checkCases(t, r, len(a), func(i int) (_ any, row []T) {
		exact := functionsOf(float64(a[i]), float64(b[i]))
		for k, want := range exact {
			// Zeros keep their sign, so they must be the same, as must NaN and what overflows.
			if near := got[i*len(exact)+k]; want != 0 && tolerance.Within(float64(near), want) {
				want = float64(near)
			}
			row = append(row, T(want))
		}
		return []T{a[i], b[i]}, row
	})
}

func TestFastMath(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 1000
		a, b := gputest.Make(n, func(i int) float32 { return 0.01 + float32(i)/700 }), gputest.Random[float32](1, n)
		r, q := gputest.Output[float32](t, dev, n*len(functionsOf(0, 0)), 0), gputest.Output[float32](t, dev, n, 0)
		gputest.Must(t, FastFunctions(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), r, q))
		// The roughest is NVIDIA's tanh, at 2^-11.
		tolerance := gputest.Tolerance{Rel: 0x1p-10, Abs: 0x1p-20}
		checkFunctions(t, a, b, r, tolerance)
		gputest.Near(t, q, gputest.Make(n, func(i int) float64 { return float64(b[i]) / float64(a[i]) }), tolerance)
	})
}

func TestExactMath(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 5000
		a, b := gputest.Random[float32](1, n), gputest.Random[float64](2, n)
		narrow := gputest.Expect(t, dev, gputest.Make(n, func(i int) float32 { return float32(a[i]*a[i]) - 0.25 }), 0)
		wide := gputest.Expect(t, dev, gputest.Make(n, func(i int) float64 { return 0.25 - float64(b[i]*b[i]) }), 0)
		gputest.Must(t, Unfused(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), narrow, wide))
	})
}

func TestConstants(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		f, n := gputest.Output[float32](t, dev, 16, 0), gputest.Output[int64](t, dev, 16, 0)
		gputest.Must(t, Constants(dev, gputest.Upload(t, dev, []float32{9, 1}), f, n))
		gputest.Equal(t, f, []float32{
			float32(math.Sqrt2) * 9, 1, 0.5, 4.5, 4.5, 0.5, 3, 0.900000036,
			math.Sqrt2, 0, 0, 0.5, 0.5, 0.5, 3, 0.1,
		})
		gputest.Equal(t, n, []int64{
			44, 1 << 40, 4, 18, 4, 97, math.MinInt64, 10,
			100, -1 << 40, 0, 4, 4, 97, math.MinInt64, 2,
		})
	})
}

// changed uploads random values, and checks after the test that each has gone through f.
func changed[T gpu.Element](t *testing.T, dev *gpu.Device, offset int, f func(T) T) *gpu.Buffer[T] {
	x := gputest.Random[T](1, 5001)
	buffer := gputest.View(t, dev, x, offset)
	t.Cleanup(func() { gputest.Equal(t, buffer, gputest.Make(len(x), func(i int) T { return f(x[i]) })) })
	return buffer
}

func plus[T number](d T) func(T) T { return func(v T) T { return v + d } }

func TestEveryType(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, at := range gputest.Offsets {
			gputest.Must(t, EveryType(dev, true, -100, -30000, -2e9, -9e18, 200, 60000, 4e9, 18e18,
				gpu.ToFloat16(1.5), gpu.ToBFloat16(-2.5), 0.1, 0.1,
				changed(t, dev, at, func(v bool) bool { return !v }),
				changed(t, dev, at, plus[int8](-100)), changed(t, dev, at, plus[int16](-30000)),
				changed(t, dev, at, plus[int32](-2e9)), changed(t, dev, at, plus[int64](-9e18)),
				changed(t, dev, at, plus[uint8](200)), changed(t, dev, at, plus[uint16](60000)),
				changed(t, dev, at, plus[uint32](4e9)), changed(t, dev, at, plus[uint64](18e18)),
				changed(t, dev, at, func(v gpu.Float16) gpu.Float16 { return gpu.ToFloat16(v.Float32() + 1.5) }),
				changed(t, dev, at, func(v gpu.BFloat16) gpu.BFloat16 { return gpu.ToBFloat16(v.Float32() - 2.5) }),
				changed(t, dev, at, plus[float32](0.1)), changed(t, dev, at, plus(0.1))))
		}
	})
}

// The values are every 16-bit float, every tie between two, and the neighbours of those.
func TestHalves(t *testing.T) {
	var x []float32
	for i := range uint32(1 << 20) {
		if bits := i << 12; bits&0x7fff == 0 || bits>>23&0xff > 100 && bits>>23&0xff < 145 {
			x = append(x, math.Float32frombits(bits-1), math.Float32frombits(bits), math.Float32frombits(bits+1))
		}
	}
	n := len(x)
	h := gputest.Make(n, func(i int) gpu.Float16 { return gpu.ToFloat16(x[i]) })
	b := gputest.Make(n, func(i int) gpu.BFloat16 { return gpu.ToBFloat16(x[i]) })
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		in, hs, bs := gputest.Upload(t, dev, x), gputest.Expect(t, dev, h, 0), gputest.Expect(t, dev, b, 0)
		wasH := gputest.Expect(t, dev, widened(h), 0)
		wasB := gputest.Expect(t, dev, gputest.Make(n, func(i int) float32 { return b[i].Float32() }), 0)
		for range 2 {
			gputest.Must(t, Halves(dev, in, hs, bs, wasH, wasB))
		}
	})
}
