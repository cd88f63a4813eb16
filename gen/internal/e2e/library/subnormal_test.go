package library

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// In these cases each term would round to 0, or to few digits, although the result has more.

func filled[T gpu.Element](t *testing.T, dev *gpu.Device, n int, value float64) *gpu.Buffer[T] {
	return gputest.Upload(t, dev, slices.Repeat([]T{gputest.FromFloat[T](value)}, n))
}

func expectAll[T gpu.Element](t *testing.T, dev *gpu.Device, n int, value float64) *gpu.Buffer[T] {
	return gputest.Expect(t, dev, slices.Repeat([]T{gputest.FromFloat[T](value)}, n), 0)
}

func TestProductsOfSubnormalTerms(t *testing.T) {
	gputest.BothFloats(t, productsOfSubnormalTerms[float32], productsOfSubnormalTerms[float64])
}

// Each term is an eighth of the least number.
func productsOfSubnormalTerms[T float](t *testing.T) {
	_, least, _ := gputest.Limits[T]()
	eachProductPlan(t, func(t *testing.T, dev *gpu.Device, m, k, n int) {
		a, b := filled[T](t, dev, m*k, least*0x1p57), filled[T](t, dev, k*n, 0x1p-60)
		want := func() *gpu.Buffer[T] { return expectAll[T](t, dev, m*n, float64(k)/8*least) }
		gputest.Must(t, generated.Matmul(dev, m, k, n, a, b, want()))
		if !gputest.IsGPU(dev) {
			return
		}
		gputest.Must(t, generated.Gemm(dev, m, k, n, a, b, want()))
		if narrow, ok := any(a).(*gpu.Buffer[float32]); ok {
			gputest.Must(t, generated.GemmTF32(dev, m, k, n, narrow, any(b).(*gpu.Buffer[float32]), any(want()).(*gpu.Buffer[float32])))
		}
	})
}

// It takes millions of such terms to make a bfloat16.
func TestLongProductOfSubnormalTerms(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const k = 1 << 22
		side := map[bool]int{false: 1, true: 136}[gputest.IsGPU(dev)]
		a := filled[gpu.BFloat16](t, dev, side*k, 0x1p-77)
		gputest.Must(t, generated.Gemm(dev, side, k, side, a, a, expectAll[gpu.BFloat16](t, dev, side*side, 0x1p-132)))
	})
}

func TestSwiGLUOfSubnormalTerms(t *testing.T) {
	beside := func(t *testing.T, dev *gpu.Device, rows, k, n int, partner float64) {
		fill := filled[gpu.BFloat16]
		x, tiny, large := fill(t, dev, rows*k, 0x1p-21), fill(t, dev, n*k, 0x1p-133), fill(t, dev, n*k, partner*0x1p21/float64(k))
		product := float64(k) * 0x1p-154 * partner
		gputest.Must(t, generated.SwiGLU(dev, k, n, x, tiny, large, expectAll[gpu.BFloat16](t, dev, rows*n, product/2)))
		gputest.Must(t, generated.SwiGLU(dev, k, n, x, large, tiny, expectAll[gpu.BFloat16](t, dev, rows*n, product)))
	}
	t.Run("large", func(t *testing.T) {
		eachLayer(t, 1, func(t *testing.T, dev *gpu.Device, rows, k, n int) { beside(t, dev, rows, k, n, 0x1p15) })
	})
	// Sums of this size leave a whole tile on its fast path.
	t.Run("moderate", func(t *testing.T) {
		gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
			side := map[bool]int{false: 2, true: 2048}[gputest.IsGPU(dev)]
			beside(t, dev, side, 8192, side, 0x1p10)
		})
	})
}

// The last row of base is the nearest.
func TestNeighboursOfSubnormalTerms(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		neighboursOfSubnormalTerms[float32](t, dev, 5, 256)
		if gputest.IsGPU(dev) {
			for _, shape := range [][2]int{{5, 256}, {150, 128}, {150, 512}} {
				neighboursOfSubnormalTerms[gpu.BFloat16](t, dev, shape[0], shape[1])
			}
		}
	})
}

func neighboursOfSubnormalTerms[T gpu.BFloat16 | float32](t *testing.T, dev *gpu.Device, m, d int) {
	const n = 300
	base := rounded[T](gputest.Make(n*d, func(i int) float64 { return 0x1p-78 * float64(1+i/d/(n-1)) }))
	gputest.Must(t, generated.NearestByProduct(dev, d, 1, n, filled[T](t, dev, m*d, 0x1p-77), gputest.Upload(t, dev, base),
		gputest.Expect(t, dev, slices.Repeat([]int64{n - 1}, m), 0), expectAll[float32](t, dev, m, float64(d)*0x1p-154)))
}

func TestMeanOfSubnormalPixels(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const rows, cols, pixel = 40, 300, 3 * 0x1p-149
		for _, radius := range []int{1, 5} {
			terms := (2*radius + 1) * (2*radius + 1)
			gputest.Must(t, generated.Convolve(dev, radius, rows, cols, filled[float32](t, dev, rows*cols, pixel),
				filled[float32](t, dev, terms, 1/float64(terms)), expectAll[float32](t, dev, rows*cols, pixel)))
		}
	})
}

// One key has a thousand times the weight of each other one.
func TestAttentionOfTinyValues(t *testing.T) {
	eachAttention(t, true, [][5]int{{5, 3000, 4, 2, 16}, {1, 3000, 4, 2, 16}, {40, 3000, 4, 2, 16}}, func(c attentionCase[float32]) {
		const value = 100 * 0x1p-149
		q, k, v, y := c.Lengths()
		keys := rounded[float32](gputest.Make(k, func(i int) float64 { return map[bool]float64{true: 1.75}[i/(c.G*c.D)%c.N == 0] }))
		gputest.Must(c.t, generated.Attention(c.dev, c.H, c.G, c.D, c.M, c.N, filled[float32](c.t, c.dev, q, 1), gputest.Upload(c.t, c.dev, keys),
			filled[float32](c.t, c.dev, v, value), expectAll[float32](c.t, c.dev, y, value)))
	})
}

// The first key has all the weight and no value. A float16 would round each other weight to 0.
func TestAttentionBesideASink(t *testing.T) {
	eachAttention(t, false, [][5]int{{1, 3000, 4, 2, 16}, {40, 3000, 4, 2, 64}, {300, 3000, 4, 2, 64}}, func(c attentionCase[gpu.Float16]) {
		for i := range c.k {
			c.k[i], c.v[i] = 0, 1024
			if i/(c.G*c.D)%c.N == 0 {
				c.k[i], c.v[i] = 18/math.Sqrt(float64(c.D)), 0
			}
		}
		c.q = slices.Repeat([]float64{1}, len(c.q))
		c.causal(1024*float64(c.N)*math.Exp(-18), c.N)
	})
}

func TestFFTOfSubnormalRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const least = 0x1p-149
		for _, n := range []int{8, 4096} {
			x := gputest.Make(2*n, func(i int) complex128 { return complex(float64(i*i%7*(i/n)+1), float64(i%5*(i/n))) * least })
			for _, sign := range []float64{-1, 1} {
				buffer, err := gpu.Upload(dev, gputest.Make(len(x), func(i int) complex64 { return complex64(x[i]) }))
				gputest.Must(t, err)
				transform, by := generated.FFT[complex64], complex(1, 0)
				if sign > 0 {
					transform, by = generated.InverseFFT[complex64], complex(float64(n), 0)
				}
				gputest.Must(t, transform(dev, n, buffer, buffer))
				got := gputest.Download(t, buffer)
				for k, want := range slices.Concat(dft(x[:n], sign), dft(x[n:], sign)) {
					if !(cmplx.Abs(complex128(got[k])-want/by) <= 0.75*least) {
						t.Fatalf("N = %d, sign %v: element %d is %v, want %v", n, sign, k, got[k], want/by)
					}
				}
			}
		}
	})
}

func TestFactorsOfSubnormalMatrices(t *testing.T) {
	gputest.BothFloats(t, factorsOfSubnormalMatrices[float32], factorsOfSubnormalMatrices[float64])
}

// A matrix of small whole numbers is factored as it is, and times a power of four that makes it subnormal.
func factorsOfSubnormalMatrices[T float](t *testing.T) {
	unit, least, _ := gputest.Limits[T]()
	const n = 13
	root := math.Ldexp(1, (math.Ilogb(least)+1)/2)
	whole := gputest.Make(n*n, func(i int) float64 { return float64(1 + i/n*(i%n)%3 + map[bool]int{true: 20}[i/n == i%n]) })
	l, lu := slices.Clone(whole), slices.Clone(whole)
	for k := range n {
		for i := k + 1; i < n; i++ {
			lu[i*n+k] /= lu[k*n+k]
			for j := k + 1; j < n; j++ {
				lu[i*n+j] -= lu[i*n+k] * lu[k*n+j]
			}
		}
	}
	for at := range n * n {
		if i, j := at/n, at%n; j <= i {
			l[at] = lu[j*n+i] / math.Sqrt(lu[j*n+j]) * root
		} else {
			l[at] *= root * root
		}
	}
	for at := range lu {
		if at%n >= at/n {
			lu[at] *= root * root
		}
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		tiny := func() *gpu.Buffer[T] {
			return gputest.Upload(t, dev, gputest.Make(n*n, func(i int) T { return T(whole[i] * root * root) }))
		}
		a, b := tiny(), tiny()
		gputest.Must(t, generated.Cholesky(dev, n, a))
		gputest.Near(t, a, l, gputest.Tolerance{Rel: n * unit})
		gputest.Must(t, generated.LU(dev, n, b, gputest.Expect(t, dev, gputest.Make(n, func(i int) int32 { return int32(i) }), 0)))
		gputest.Near(t, b, lu, gputest.Tolerance{Rel: n * unit, Abs: least})
	})
}
