package library

import (
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

func rounded[T gpu.Element](values []float64) []T {
	return gputest.Make(len(values), func(i int) T { return gputest.FromFloat[T](values[i]) })
}

func TestTranspose(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for i, g := range []gputest.Grid{{2, 128, 192}, {3, 67, 131}, {100, 3, 5}, {0, 1, 1}} {
			x, y := gputest.Random[gpu.Float16](1, g.Len()), gputest.Output[gpu.Float16](t, dev, g.Len(), i%2)
			gputest.Must(t, generated.Transpose(dev, g[0], g[1], g[2], gputest.View(t, dev, x, i%2), y))
			gputest.Equal(t, y, gputest.Make(len(x), func(i int) gpu.Float16 { return x[g.Source(i)] }))
		}
	})
}

// A sum held in float16 would stop at 2048.
func TestMatmulSumsInFloat32(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		ones, c := gputest.Upload(t, dev, slices.Repeat([]gpu.Float16{gpu.ToFloat16(1)}, 4096)), gputest.Output[gpu.Float16](t, dev, 1, 0)
		gputest.Must(t, generated.Matmul(dev, 1, 4096, 1, ones, ones, c))
		gputest.Equal(t, c, []gpu.Float16{gpu.ToFloat16(4096)})
	})
}

// checkMatmul tries aligned views, and then a at offset 1 with c at another.
func checkMatmul[T gpu.Float16 | float32 | float64](t *testing.T, dev *gpu.Device, count, m, k, n, offsetOfC int) {
	a, b := gputest.Whole[float64](1, count*m*k), gputest.Whole[float64](2, count*k*n)
	want := gputest.Products(count, m, k, n, func(i int) float64 { return a[i] }, func(i int) float64 { return b[i] })
	for _, offset := range gputest.Offsets {
		c := gputest.Expect(t, dev, rounded[T](want), offset*offsetOfC)
		gputest.Must(t, generated.Matmul(dev, m, k, n, gputest.View(t, dev, rounded[T](a), offset), gputest.Upload(t, dev, rounded[T](b)), c))
	}
}

func TestMatmul(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		count := 1
		if gputest.IsGPU(dev) {
			count = 150                                        // enough for the large tiles
			checkMatmul[float32](t, dev, 70, 132, 516, 136, 1) // of which an H100 splits only the last
			checkMatmul[float32](t, dev, 70, 131, 515, 133, 0)
			checkMatmul[float64](t, dev, 5, 61, 63, 57, 1)
		}
		checkMatmul[float32](t, dev, count, 132, 52, 136, 1)
	})
}

// Matrices of an odd length start at every offset within 16 bytes.
func TestManyOddProducts(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) { checkMatmul[gpu.Float16](t, dev, 19, 37, 33, 39, 2) })
}

func TestLinear(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const k, n = 300, 72
		w, bias := gputest.Whole[float64](1, k*n), gputest.Whole[float64](2, n)
		for i, rows := range []int{1, 8, 70, 0} {
			x, y := gputest.Whole[float64](3, rows*k), gputest.Output[gpu.Float16](t, dev, rows*n, i%2)
			gputest.Must(t, generated.Linear(dev, k, n, gputest.Upload(t, dev, rounded[gpu.Float16](x)),
				gputest.View(t, dev, rounded[gpu.Float16](w), i%2), gputest.Upload(t, dev, rounded[gpu.Float16](bias)), y))
			sums := gputest.Products(1, rows, k, n, func(i int) float64 { return x[i] }, func(i int) float64 { return w[i] })
			gputest.Equal(t, y, rounded[gpu.Float16](gputest.Make(len(sums), func(i int) float64 { return sums[i] + bias[i%n] })))
		}
	})
}

func TestGemm(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const count, m, k, n = 2, 37, 44, 20
		a, b := gputest.Whole[float64](1, count*m*k), gputest.Whole[float64](2, count*k*n)
		c := gputest.Expect(t, dev, rounded[gpu.BFloat16](gputest.Products(count, m, k, n, func(i int) float64 { return a[i] }, func(i int) float64 { return b[i] })), 0)
		gputest.Must(t, generated.Gemm(dev, m, k, n, gputest.Upload(t, dev, rounded[gpu.BFloat16](a)), gputest.View(t, dev, rounded[gpu.BFloat16](b), 1), c))
	})
}

// The tiles fill five sixths of an H100's wave, so each leaves the end of its sums to the idle slots.
func TestGemmWithUnevenParts(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.NeedGPU(t, dev, 1<<30)
		const m, k, n, period = 220*128 - 5, 1203, 121, 7 // rows that repeat keep the expected values quick
		a, b := gputest.Whole[float32](1, period*k), gputest.Whole[float32](2, k*n)
		sums := gputest.Products(1, period, k, n, func(i int) float64 { return float64(a[i]) }, func(i int) float64 { return float64(b[i]) })
		c := gputest.Expect(t, dev, gputest.Make(m*n, func(i int) float32 { return float32(sums[i%len(sums)]) }), 0)
		gputest.Must(t, generated.Gemm(dev, m, k, n, gputest.Upload(t, dev, slices.Repeat(a, m/period+1)[:m*k]), gputest.Upload(t, dev, b), c))
	})
}

func TestGemmTF32(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const m, k, n = 37, 44, 20
		a, b := gputest.Whole[float64](1, m*k), gputest.Whole[float64](2, k*n)
		c := gputest.Expect(t, dev, rounded[float32](gputest.Products(1, m, k, n, func(i int) float64 { return a[i] }, func(i int) float64 { return b[i] })), 0)
		nearly := gputest.Make(len(a), func(i int) float32 { return float32(a[i]) * (1 - 0x1p-14) }) // which rounds back to a
		gputest.Must(t, generated.GemmTF32(dev, m, k, n, gputest.Upload(t, dev, nearly), gputest.View(t, dev, rounded[float32](b), 1), c))
	})
}

// Each row has one value, which a matrix of ones passes on.
func TestGemmTF32RoundsToNearestEven(t *testing.T) {
	cases := [][2]uint32{
		{0x3f801000, 0x3f800000}, {0x3f803000, 0x3f804000}, {0x3f801001, 0x3f802000}, {0xbf802fff, 0xbf802000},
		{0x3ffff000, 0x40000000}, {0x7f7fefff, 0x7f7fe000}, {0x7f7ff000, 0x7f800000}, {0xff800000, 0xff800000},
		{0x00003000, 0x00004000}, {0x007ff000, 0x00800000}, {0x7f800001, 0x7fc00000}, {0xffffffff, 0x7fc00000},
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		m, k, n := 37, 44, 20
		if gputest.IsGPU(dev) {
			m, n = 2100, 320 // so that a tensor map rounds the aligned view
		}
		a, ones := make([]float32, m*k), gputest.Upload(t, dev, slices.Repeat([]float32{1}, k*n))
		for row := range m {
			a[row*k+row%k] = math.Float32frombits(cases[row%len(cases)][0])
		}
		want := gputest.Make(m*n, func(i int) float32 { return math.Float32frombits(cases[i/n%len(cases)][1]) })
		for _, offset := range gputest.Offsets {
			gputest.Must(t, generated.GemmTF32(dev, m, k, n, gputest.View(t, dev, a, offset), ones, gputest.Expect(t, dev, want, 0)))
		}
	})
}

func TestSwiGLU(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const rows, k, n = 70, 40, 72
		x, gate, up := gputest.Whole[float64](1, rows*k), gputest.Whole[float64](2, n*k), gputest.Whole[float64](3, n*k)
		times := func(w []float64) []float64 {
			return gputest.Products(1, rows, k, n, func(i int) float64 { return x[i] }, func(i int) float64 { return w[i%n*k+i/n] })
		}
		upload := func(values []float64) *gpu.Buffer[gpu.BFloat16] {
			return gputest.Upload(t, dev, rounded[gpu.BFloat16](values))
		}
		g, u, y := times(gate), times(up), gputest.Output[gpu.BFloat16](t, dev, rows*n, 0)
		gputest.Must(t, generated.SwiGLU(dev, k, n, upload(x), upload(gate), upload(up), y))
		want := gputest.Make(rows*n, func(i int) float64 { return g[i] / (1 + math.Exp(-g[i])) * u[i] })
		gputest.Near(t, y, want, gputest.Tolerance{Rel: 0x1p-8 + 1e-5, Abs: 1e-35})
	})
}

func TestLinearInt8(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const rows, k, n = 70, 40, 7
		x, w := gputest.Random[int8](1, rows*k), gputest.Random[int8](2, n*k)
		xScale, wScale, bias := gputest.Whole[float32](5, rows), gputest.Whole[float32](3, n), gputest.Whole[float32](4, n)
		sums := gputest.Products(1, rows, k, n, func(i int) int32 { return int32(x[i]) }, func(i int) int32 { return int32(w[i%n*k+i/n]) })
		y := gputest.Expect(t, dev, gputest.Make(rows*n, func(i int) float32 { return float32(sums[i])*xScale[i/n]*wScale[i%n] + bias[i%n] }), 0)
		gputest.Must(t, generated.LinearInt8(dev, k, n, gputest.Upload(t, dev, x), gputest.Upload(t, dev, xScale),
			gputest.Upload(t, dev, w), gputest.Upload(t, dev, wScale), gputest.Upload(t, dev, bias), y))
	})
}

// The scales have 8 significant bits, so most weights are rounded.
func checkLinearInt4(t *testing.T, dev *gpu.Device, rows, k, n, g, offset int) {
	x, bias, w := gputest.Whole[float64](1, rows*k), gputest.Whole[float64](3, n), gputest.Random[uint8](4, n*k/2)
	scale := gputest.Make(n*k/g, func(i int) float64 { return 1 + float64(i*37%128)/128 })
	sums := gputest.Products(1, rows, k, n, func(i int) float64 { return x[i] }, func(i int) float64 {
		at := i%n*k + i/n
		return gputest.ToFloat(gputest.FromFloat[gpu.BFloat16](float64(int(w[at/2]>>(at%2*4)&15^8)-8) * scale[at/g]))
	})
	view := func(values []float64) *gpu.Buffer[gpu.BFloat16] {
		return gputest.View(t, dev, rounded[gpu.BFloat16](values), offset)
	}
	y := gputest.Expect(t, dev, rounded[gpu.BFloat16](gputest.Make(rows*n, func(i int) float64 { return sums[i] + bias[i%n] })), offset)
	gputest.Must(t, generated.LinearInt4(dev, k, n, g, view(x), gputest.View(t, dev, w, offset), view(scale), view(bias), y))
}

func TestLinearInt4(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		checkLinearInt4(t, dev, 3, 48, 7, 16, 0)
		if !gputest.IsGPU(dev) {
			return
		}
		for _, offset := range gputest.Offsets {
			for _, rows := range []int{0, 1, 8, 9} {
				checkLinearInt4(t, dev, rows, 8320, 77, 64, offset)
			}
			checkLinearInt4(t, dev, 3, 384, 100, 32, offset)
		}
	})
}
