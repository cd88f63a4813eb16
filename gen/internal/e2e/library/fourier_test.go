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

// dft is the definition, with compensated sums and angles that are reduced exactly.
func dft(x []complex128, sign float64) []complex128 {
	n := len(x)
	roots := gputest.Make(n, func(k int) complex128 {
		quarters := (4*k + n/2) / n
		return cmplx.Rect(1, sign*math.Pi/2*float64(4*k-quarters*n)/float64(n)) * []complex128{1, complex(0, sign), -1, complex(0, -sign)}[quarters%4]
	})
	return gputest.Make(n, func(k int) (sum complex128) {
		var lost complex128
		for j, v := range x {
			term := v*roots[j*k%n] - lost
			next := sum + term
			sum, lost = next, next-sum-term
		}
		return sum
	})
}

func TestFFT(t *testing.T) {
	gputest.BothFloats(t, testFFT[complex64](0x1p-24, 1, 2, 8, 32, 64, 2048, 4096), testFFT[complex128](0x1p-53, 4, 16, 256, 4096))
}

// The error of a row, over its norm, is within 3 roundings at the longest.
func testFFT[T complex64 | complex128](unit float64, lengths ...int) func(*testing.T) {
	return func(t *testing.T) {
		gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
			for _, n := range lengths {
				rows := max(2, 300/n)
				parts := gputest.Random[float32](uint64(n), 2*rows*n)
				wide := gputest.Make(rows*n, func(i int) complex128 { return complex(float64(parts[2*i]), float64(parts[2*i+1])) })
				x, err := gpu.Upload(dev, gputest.Make(len(wide), func(i int) T { return T(wide[i]) }))
				gputest.Must(t, err)
				y := gputest.Alloc[T](t, dev, len(wide))
				gputest.Must(t, generated.FFT(dev, n, x, y))
				gputest.Must(t, generated.InverseFFT(dev, n, x, x))
				for sign, b := range map[float64]*gpu.Buffer[T]{-1: y, 1: x} {
					var wrong, norm float64
					got, scale := gputest.Download(t, b), complex(max(1, sign*float64(n)), 0)
					for row := range rows {
						for k, want := range dft(wide[row*n:][:n], sign) {
							wrong, norm = math.Hypot(wrong, cmplx.Abs(complex128(got[row*n+k])*scale-want)), math.Hypot(norm, cmplx.Abs(want))
						}
					}
					if limit := (1 + math.Log2(float64(n))/6) * unit; !(wrong/norm <= limit) {
						t.Errorf("N = %d, sign %v: the error is %g, and may be %g", n, sign, wrong/norm, limit)
					}
				}
			}
		})
	}
}

func TestFFTEdges(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 4096
		for _, v := range []complex64{3e38, 0x1p-140i} {
			x, err := gpu.Upload(dev, slices.Repeat([]complex64{v}, n))
			gputest.Must(t, err)
			gputest.Fails(t, generated.FFT(dev, 48, x, x), gpu.ErrArgument, "N is 48, want a power of two")
			gputest.Must(t, generated.InverseFFT(dev, n, x, x))
			if got := gputest.Download(t, x); !slices.Equal(got, append([]complex64{v}, make([]complex64, n-1)...)) {
				t.Errorf("the inverse of all %v starts with %v", v, got[:3])
			}
		}
	})
}

// In the odd bins of 8, the modulus overflows although both parts fit.
func TestFFTOfHugeModuli(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{8, 4096} {
			x := make([]complex64, 2*n)
			x[n/8], x[5*n/8], x[n] = 3e38, -1e38, 0x1p-149
			buffer, err := gpu.Upload(dev, x)
			gputest.Must(t, err)
			gputest.Must(t, generated.FFT(dev, n, buffer, buffer))
			for k, got := range gputest.Download(t, buffer) {
				want, tolerance := complex128(x[n]), 0.0
				if k < n {
					want, tolerance = (complex128(x[n/8])+complex128(x[5*n/8])*complex(float64(1-k%2*2), 0))*cmplx.Rect(1, -math.Pi/4*float64(k%8)), 1e32
				}
				if !(cmplx.Abs(complex128(got)-want) <= tolerance) {
					t.Fatalf("N = %d: element %d is %v, want %v", n, k, got, want)
				}
			}
		}
	})
}

// Turned, the 16 corners point almost one way, so the mean of the first pass has a part that overflows.
func TestInverseFFTOfHugeModuli(t *testing.T) {
	const n, part = 4096, 3.3e38
	x := make([]complex64, n)
	for j := range 16 {
		sin, cos := math.Sincos(math.Pi * float64(j) / 8)
		x[j*n/16] = complex64(complex(math.Copysign(part, cos), math.Copysign(part, -sin)))
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		buffer, err := gpu.Upload(dev, x)
		gputest.Must(t, err)
		gputest.Must(t, generated.InverseFFT(dev, n, buffer, buffer))
		for k, got := range gputest.Download(t, buffer) {
			var want complex128
			for j := range 16 {
				want += complex128(x[j*n/16]) * cmplx.Rect(1.0/n, math.Pi*float64(j*k%16)/8)
			}
			if !(cmplx.Abs(complex128(got)-want) <= 1e30) {
				t.Fatalf("element %d is %v, want %v", k, got, want)
			}
		}
	})
}
