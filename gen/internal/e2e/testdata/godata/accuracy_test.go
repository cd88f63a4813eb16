package godata

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

var accuracySamples = flag.Int("samples", 600, "how many arguments TestAccuracy tries")

// functionBounds are in units in the last place, in the order of the kernel. They are OpenCL's, where that has one.
var functionBounds = []struct {
	name string
	ulps float64
}{
	{"sqrt", 0.5}, {"rsqrt", 2}, {"exp", 3}, {"exp2", 3}, {"log", 3}, {"log2", 3},
	{"sin", 4}, {"cos", 4}, {"tan", 5}, {"tanh", 5}, {"erf", 16}, {"pow", 16}, {"atan2", 6},
	{"acos", 4}, {"acosh", 4}, {"asin", 4}, {"asinh", 4}, {"atan", 5}, {"atanh", 5}, {"cbrt", 2}, {"cosh", 4}, {"sinh", 4},
	{"erfc", 16}, {"erfinv", 16}, {"erfcinv", 16}, {"expm1", 3}, {"gamma", 16}, {"hypot", 4}, {"log10", 3}, {"log1p", 2},
	{"lgamma", 16}, {"j0", 16}, {"j1", 16}, {"jn", 16}, {"y0", 16}, {"y1", 16}, {"yn", 16},
}

// From this function on, each crosses zero. A unit is then at least that of 1.
const firstWithZeros = 30

// TestAccuracy logs each function's worst error, and holds it to its bound.
func TestAccuracy(t *testing.T) {
	t.Parallel()
	t.Run("float32", func(t *testing.T) { testAccuracy[float32](t, 24, -149, math.MaxFloat32) })
	t.Run("float64", func(t *testing.T) { testAccuracy[float64](t, 53, -1074, math.MaxFloat64) })
}

func testAccuracy[T float32 | float64](t *testing.T, digits, leastExponent int, greatest float64) {
	r := rand.New(rand.NewPCG(1, 2))
	magnitude := func(lo, hi float64) float64 { return math.Copysign(math.Exp2(lo+(hi-lo)*r.Float64()), r.NormFloat64()) }
	// Some lie near a zero of a logarithm, a sine or a cosine.
	a := gputest.Make(*accuracySamples, func(i int) T {
		return T([]float64{magnitude(-20, 10), magnitude(-3, 3), 1 + magnitude(-20, -1), float64(r.IntN(200))*math.Pi/2 + magnitude(-60, -1)}[i%4])
	})
	b := gputest.Make(len(a), func(int) T { return T(magnitude(-4, 7)) })
	precise := make([][]*big.Float, len(a))
	var workers sync.WaitGroup
	for i := range a {
		workers.Go(func() { precise[i] = preciseFunctionsOf(float64(a[i]), float64(b[i])) })
	}
	workers.Wait()

	ulpsOff := func(got float64, want *big.Float, leastExponent int) float64 {
		if want == nil || wide(0).Abs(want).Cmp(wide(greatest)) > 0 {
			return 0 // TestMath has the special values
		}
		if math.IsNaN(got) {
			return math.Inf(1)
		}
		off, _ := wide(0).SetMantExp(wideDiff(wide(got), want), -max(want.MantExp(nil)-digits, leastExponent)).Float64()
		return math.Abs(off)
	}
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		results := gputest.Output[T](t, dev, len(a)*len(functionBounds), 0)
		gputest.Must(t, Functions(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), results))
		got, report := slices.Collect(slices.Chunk(gputest.Download(t, results), len(functionBounds))), ""
		for k, bound := range functionBounds {
			least := leastExponent
			if k >= firstWithZeros {
				least = 1 - digits
			}
			errs := gputest.Make(len(a), func(i int) float64 { return ulpsOff(float64(got[i][k]), precise[i][k], least) })
			worst := slices.Index(errs, slices.Max(errs))
			report += fmt.Sprintf(" %s %.2f", bound.name, errs[worst])
			if errs[worst] > bound.ulps {
				t.Errorf("%s of %v, %v is %v, which is %.2f units off", bound.name, a[worst], b[worst], got[worst][k], errs[worst])
			}
		}
		t.Log(t.Name() + report)
	})
}

// TestFarTail takes erfcinv back through erfc, down to where that underflows.
func TestFarTail(t *testing.T) {
	const erfcinv = 24
	a := []float64{1e-15, 1e-29, 1e-31, 1e-100, 1e-300, 0x1p-1060}
	onePlanEach(t, func(t *testing.T, dev *gpu.Device) {
		results := gputest.Output[float64](t, dev, len(a)*len(functionBounds), 0)
		gputest.Must(t, Functions(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, a), results))
		for i, row := range slices.Collect(slices.Chunk(gputest.Download(t, results), len(functionBounds))) {
			x := row[erfcinv]
			if math.IsNaN(x) || wideErfc(x*(1-0x1p-50)).Cmp(wide(a[i])) < 0 || wideErfc(x*(1+0x1p-50)).Cmp(wide(a[i])) > 0 {
				t.Errorf("erfcinv(%v) is %v", a[i], x)
			}
		}
	})
}
