package library

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// In these cases one input, or one part of the work, is far from the others in magnitude.

func TestMixedMagnitudes(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		up := func(x ...float32) *gpu.Buffer[float32] { return gputest.Upload(t, dev, x) }
		inf, got := float32(math.Inf(1)), gputest.Output[float32](t, dev, 15, 0)
		at := func(i, n int) *gpu.Buffer[float32] { return got.Slice(i, i+n) }
		const pairs = 1 << 16
		x, y := slices.Repeat([]float32{0x1p-66}, pairs), slices.Repeat([]float32{0x1.004p-75}, pairs)
		x[7], y[7], x[8], y[8] = 1e20, 0, 0, 3e38
		gputest.Must(t, cmp.Or(
			generated.Convolve(dev, 1, 1, 1, up(1e-35), up(0, 0, 0, 0, inf, 0, 0, 0, 0), at(0, 1)),
			generated.Convolve(dev, 1, 1, 1, up(1e30), up(1e30, -1e30, 0, 0, 1, 0, 0, 0, 0), at(1, 1)),
			generated.RMSNorm(dev, 2, 0, up(1e30, 1e-20), up(1, 1e30), at(2, 2)),
			generated.LayerNorm(dev, 3, 0, up(0x1p-120, 0x1.001p-120, 0x1.002p-120), up(1, 1, 1), up(0, 1, 0), at(4, 3)),
			generated.Dot(dev, up(x...), up(y...), at(7, 1)),
			generated.HeatStep(dev, 1, 1, 3, 0, up(3e38, 1e-35, 3e38), at(8, 3), at(11, 1)),
			generated.HeatStep(dev, 1, 1, 2, inf, up(0, 1e-35), up(0, 0), at(12, 1)),
			generated.Convolve(dev, 1, 1, 1, up(0x1p-140), up(0, 0, 0, 0, 0x1p120, 0, 0, 0, 0), at(13, 1)),
			generated.Matmul(dev, 1, 3, 1, up(0x1p120, 0x1p-75, 0x1p-75), up(0, 0x1p-75, 0x1p-75), at(14, 1))))
		gputest.Near(t, got, []float64{
			math.Inf(1), 1e30, math.Sqrt2, math.Sqrt2 * 1e-20, -math.Sqrt(1.5), 1, math.Sqrt(1.5),
			(pairs - 2) * 0x1.004p-141, 3e38, 1e-35, 3e38, 0, math.Inf(1), 0x1p-20, 0x1p-149,
		}, gputest.Tolerance{Rel: 0x1p-21})
	})
}

func TestSolveMixedMagnitudes(t *testing.T) {
	gputest.BothFloats(t, solveMixed[float32], solveMixed[float64])
}

// Scaling the rows and columns of a well-conditioned system, and making some entries 0, leaves each unknown its digits.
func solveMixed[T float](t *testing.T) {
	_, _, greatest := gputest.Limits[T]()
	scales := []float64{1 / greatest * 64, math.Pow(greatest, -0.6), math.Pow(greatest, -0.2), 1, math.Pow(greatest, 0.55), greatest / 16}
	systems := [][6]float64{
		{1, 0, 0, 1, 1e20, 1e-36}, {2, 0, 0, 3, 1e20, 1e-30}, {1, 0, 0, 1, 1e20, 1e-300}, {1e30, 1e-30, 1e30, 2e-30, 2, 3},
		{1e30, 1e-25, 0, 1e-25, 2, 1}, {1, 1e30, 1, 1, 1e30, 2}, {1, 0, 0, 1, 0, 0}, {1, 1, 1, -1, greatest, -greatest},
	}
	for i := range 6 * 6 * 6 * 6 {
		p, q, r, s := scales[i%6], scales[i/6%6], scales[i/36%6], scales[i/216]
		systems = append(systems, [6]float64{3 * p, q, 0, 5 * r, 0, 7 * s}, [6]float64{0, 5 * r, q, 3 * p, 7 * s, 0},
			[6]float64{3 * p, 0, 0, 5 * q, r, 7 * s}, [6]float64{p * r, 3 * p * s, 5 * q * r, q * s, 7 * p, 9 * q})
	}
	var a, b []T
	var want []wanted
	for _, system := range systems {
		given := gputest.Make(6, func(i int) T { return T(system[i]) })
		v := allExactly(given)
		determinant := v[0].times(v[3]).minus(v[1].times(v[2]))
		if determinant.Float == nil || determinant.IsInf() || determinant.Sign() == 0 {
			continue
		}
		a, b = append(a, given[:4]...), append(b, given[4:]...)
		want = append(want, itself(v[4].times(v[3]).minus(v[1].times(v[5])).over(determinant)),
			itself(v[0].times(v[5]).minus(v[4].times(v[2])).over(determinant)))
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		x := gputest.Output[T](t, dev, len(b), 0)
		gputest.Must(t, generated.Solve(dev, 2, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), x))
		audit(t, "solve", x, 16, want...)
	})
}

// The unknowns fall out of the range and come back, though no entry is extreme. The longer system's arrays are in scratch memory.
func TestSolveThroughAnUnderflow(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{6, 24} {
			a, b, want, power := make([]float32, n*n), make([]float32, n), make([]wanted, n), 0
			b[n-1] = 1
			for i := n - 1; i >= 0; i-- {
				step := 55 - i*2/n*110
				if a[i*n+i] = float32(math.Ldexp(1, -step)); i < n-1 {
					a[i*n+i+1] = -1
				}
				power += step
				want[i] = itself(exactly(math.Ldexp(1, power)))
			}
			x := gputest.Output[float32](t, dev, n, 0)
			gputest.Must(t, generated.Solve(dev, n, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), x))
			audit(t, fmt.Sprint(n, " unknowns"), x, 0, want...)
		}
	})
}
