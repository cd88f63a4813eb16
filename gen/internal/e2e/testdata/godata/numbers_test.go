package godata

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// withSigns adds each number's negation, and NaN.
func withSigns(magnitudes ...float64) []float64 {
	return append(append(gputest.Make(len(magnitudes), func(i int) float64 { return -magnitudes[i] }), magnitudes...), math.NaN())
}

// agree holds zeros, infinities and NaN to their like, and any other number to a tolerance.
func agree(got, want float64, tolerance gputest.Tolerance) bool {
	if math.IsNaN(want) || want == 0 && got == 0 {
		return gputest.Same(got, want)
	}
	return tolerance.Within(got, want)
}

// TestMath holds each function to Go's own, on special values and on a few of each other kind.
func TestMath(t *testing.T) {
	values := withSigns(0, 0x1p-1074, 1e-300, 1e-5, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 7.25, 24.5, 40, 170.5, 200.5, 800, 0x1p52+1, 1e300, math.Inf(1))
	exponents := []int32{0, 1, -1, 2, 7, -3, 38, -324, -323, 308, 309, 1030, -1075, math.MaxInt32, math.MinInt32}
	count := len(values) * len(values)
	x, y := gputest.Make(count, func(i int) float64 { return values[i/len(values)] }), slices.Repeat(values, len(values))
	n := gputest.Make(count, func(i int) int32 { return exponents[i%len(exponents)] })
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		exact, rounded, constant := gputest.Output[float64](t, dev, count*29, 0), gputest.Output[float64](t, dev, count*35, 0), output[float64](t, dev, count)
		gputest.Must(t, MathFunctions(dev, upload(t, dev, x), upload(t, dev, y), upload(t, dev, n), exact, rounded, constant))
		equal(t, constant, gputest.Make(count, func(i int) float64 { return constantsOfMath()[i%16] }))
		gotExact, gotRounded, told := download(t, exact), download(t, rounded), map[int]int{}
		for i := range count {
			wantExact, wantRounded := exactOfMath(x[i], y[i], int(n[i])), roundedOfMath(x[i], y[i], int(n[i]))
			got := slices.Concat(gotExact[i*29:][:29], gotRounded[i*35:][:35])
			for k, want := range slices.Concat(wantExact[:], wantRounded[:]) {
				same := gputest.Same(got[k], want)
				// Go's own results are far off for subnormal numbers, and for the angles of large ones.
				if size := math.Abs(x[i]); k >= len(wantExact) {
					same = size > 0 && size < 1e-5 || size > 1e15 && !math.IsInf(size, 0) || agree(got[k], want, gputest.Tolerance{Rel: 1e-11, Abs: 1e-320})
				}
				if !same && told[k] < 2 {
					told[k]++
					t.Errorf("result %d of %v, %v and %d is %v, want %v", k, x[i], y[i], n[i], got[k], want)
				}
			}
		}
	})
}

func complexGrid(parts []float64) (all []complex128) {
	for _, re := range parts {
		for _, im := range parts {
			all = append(all, complex(re, im))
		}
	}
	return all
}

// unsigned turns -0 into 0.
func unsigned(z complex128) complex128 {
	return complex(math.FMA(real(z), 1, 0), math.FMA(imag(z), 1, 0))
}

func TestCmplx(t *testing.T) {
	grid := complexGrid(withSigns(0, 0.3, 1, 1.75, 9, math.Inf(1)))
	z, w := gputest.Make(len(grid)*len(grid), func(i int) complex128 { return grid[i/len(grid)] }), slices.Repeat(grid, len(grid))
	for i := range w {
		if z[i] == 0 && math.IsNaN(real(w[i])) {
			w[i] = cmplx.NaN() // Go's Pow panics for some others
		}
	}
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		zs, ws, r := upload(t, dev, z), upload(t, dev, w), output[complex128](t, dev, len(z))
		for which, name := range cmplxNames {
			gputest.Must(t, CmplxFunction(dev, which, zs, ws, r))
			told := map[string]bool{}
			for i, got := range download(t, r) {
				want := oneOfCmplx(which, z[i], w[i])
				tolerance := gputest.Tolerance{Rel: 1e-12}
				if !cmplx.IsInf(want) && !cmplx.IsNaN(want) {
					tolerance.Abs = 1e-12 * cmplx.Abs(want)
				}
				// A zero may take its sign from a NaN. Far along an axis, Go's Asin takes it from a sum that cancels.
				if math.IsNaN(real(z[i])) || math.IsNaN(imag(z[i])) || strings.HasPrefix(name, "Asin") && cmplx.Abs(z[i]) > 1 && !cmplx.IsInf(z[i]) {
					got, want = unsigned(got), unsigned(want)
				}
				if (!agree(real(got), real(want), tolerance) || !agree(imag(got), imag(want), tolerance)) && !told[fmt.Sprint(z[i])] && len(told) < 8 {
					told[fmt.Sprint(z[i])] = true
					t.Errorf("%s of %v and %v is %v, want %v", name, z[i], w[i], got, want)
				}
			}
		}
	})
}

func TestComplexOperators(t *testing.T) {
	gputest.BothFloats(t, testComplexOperators[complex64], testComplexOperators[complex128])
}

func testComplexOperators[C complex64 | complex128](t *testing.T) {
	grid := complexGrid(withSigns(0, 0.5, 3, 0x1p100, math.Inf(1)))
	count := len(grid) * len(grid)
	x, y := gputest.Make(count, func(i int) C { return C(grid[i/len(grid)]) }), gputest.Make(count, func(i int) C { return C(grid[i%len(grid)]) })
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		r := output[C](t, dev, 7*count)
		gputest.Must(t, ComplexOperators(dev, upload(t, dev, x), upload(t, dev, y), r))
		for i, each := range download(t, r) {
			// Go may fuse a product where the kernel does not.
			got, want, tolerance := complex128(each), complex128(operators(x[i/7], y[i/7])[i%7]), gputest.Tolerance{Rel: 1e-15}
			if !agree(real(got), real(want), tolerance) || !agree(imag(got), imag(want), tolerance) {
				t.Fatalf("result %d of %v and %v is %v, want %v", i%7, x[i/7], y[i/7], got, want)
			}
		}
	})
}

// With default math, complex64 keeps the range that it has in Go.
func TestComplexRange(t *testing.T) {
	values := []complex64{1 + 1i, 3, 2e19 + 1e19i, 2e19 + 0.7e19i, 0x1p100 + 0x1p100i, 2e38 + 2e38i, 3e38 - 1e38i, 1e-45 + 1e-45i, 3e-45 + 1e-45i, 1e-30i}
	n := len(values)
	x, y := gputest.Make(n*n, func(i int) complex64 { return values[i/n] }), slices.Repeat(values, n)
	check := func(t *testing.T, name string, results *gpu.Buffer[complex64], exact func(x, y complex128) complex128) {
		for i, got := range download(t, results) {
			want := exact(complex128(x[i]), complex128(y[i]))
			agrees := func(got float32, want, other float64) bool {
				return got == float32(want) || math.Abs(float64(got)-want) <= 0x1p-22*min(math.Hypot(want, other), 4*math.MaxFloat32)+0x1p-148
			}
			if !agrees(real(got), real(want), imag(want)) || !agrees(imag(got), imag(want), real(want)) {
				t.Errorf("the %s of %v and %v is %v, want %v", name, x[i], y[i], got, want)
			}
		}
	}
	times := func(x, y complex128) complex128 { return x * y }
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		product, quotient, outer := output[complex64](t, dev, n*n), output[complex64](t, dev, n*n), output[complex64](t, dev, n*n)
		gputest.Must(t, ComplexRange(dev, upload(t, dev, x), upload(t, dev, y), product, quotient))
		gputest.Must(t, ComplexOuter(dev, n, upload(t, dev, values), upload(t, dev, values), outer))
		check(t, "product", product, times)
		check(t, "dot", outer, times)
		check(t, "quotient", quotient, func(x, y complex128) complex128 { return x / y })
		a, b, c := []complex64{complex(4*0x1p62, 2*0x1p62)}, []complex64{complex(4*0x1p62, 1*0x1p62)}, output[complex64](t, dev, 1)
		gputest.Must(t, ComplexOrdered(dev, upload(t, dev, a), upload(t, dev, b), c))
		equal(t, c, []complex64{(14 + 12i) * 0x1p124 / (1 + 1i)})
	})
}

func TestComplexSums(t *testing.T) {
	gputest.BothFloats(t, testComplexSums[complex64], testComplexSums[complex128])
}

func testComplexSums[C complex64 | complex128](t *testing.T) {
	const m, k, n = 70, 33, 45
	a, b := complexes[C](m*k), complexes[C](n*k)
	var sum C
	for i := range b {
		sum += a[i] * C(cmplx.Conj(complex128(b[i])))
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		total := output[C](t, dev, 1)
		gputest.Must(t, Correlate(dev, 2i, upload(t, dev, a[:len(b)]), upload(t, dev, b), total))
		equal(t, total, []C{sum / 2i})
		if strings.HasSuffix(t.Name(), "-as-gpu") {
			return // PoCL takes 7 s to compile the tiles of four dots, and TestProject runs that plan
		}
		c := output[C](t, dev, m*n)
		gputest.Must(t, ComplexProduct(dev, upload(t, dev, a), upload(t, dev, b), c))
		equal(t, c, gputest.Make(m*n, func(i int) (sum C) {
			for j := range k {
				sum += a[i/n*k+j] * b[i%n*k+j]
			}
			return sum
		}))
	})
}
