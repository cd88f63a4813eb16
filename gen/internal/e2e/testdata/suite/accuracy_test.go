package suite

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

// functionBounds are OpenCL's, in units in the last place, in the order of functionsOf.
var functionBounds = []struct {
	name string
	ulps float64
}{
	{"sqrt", 0.5}, {"rsqrt", 2}, {"exp", 3}, {"exp2", 3}, {"log", 3}, {"log2", 3},
	{"sin", 4}, {"cos", 4}, {"tan", 5}, {"tanh", 5}, {"erf", 16}, {"pow", 16}, {"atan2", 6},
}

// TestAccuracy logs each function's worst error, and holds it to its bound.
func TestAccuracy(t *testing.T) {
	t.Parallel()
	t.Run("float32", func(t *testing.T) { testAccuracy[float32](t, 24, -149, math.MaxFloat32) })
	t.Run("float64", func(t *testing.T) { testAccuracy[float64](t, 53, -1074, math.MaxFloat64) })
}

func testAccuracy[T float](t *testing.T, digits, leastExponent int, greatest float64) {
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

	ulpsOff := func(got float64, want *big.Float) float64 {
		if want == nil || wide(0).Abs(want).Cmp(wide(greatest)) > 0 {
			return 0 // TestFunctions has the special values
		}
		if math.IsNaN(got) {
			return math.Inf(1)
		}
		off, _ := wide(0).SetMantExp(wideDiff(wide(got), want), -max(want.MantExp(nil)-digits, leastExponent)).Float64()
		return math.Abs(off)
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		results := gputest.Output[T](t, dev, len(a)*len(functionBounds), 0)
		gputest.Must(t, Functions(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), results))
		got, report := slices.Collect(slices.Chunk(gputest.Download(t, results), len(functionBounds))), ""
		for k, bound := range functionBounds {
			errs := gputest.Make(len(a), func(i int) float64 { return ulpsOff(float64(got[i][k]), precise[i][k]) })
			worst := slices.Index(errs, slices.Max(errs))
			report += fmt.Sprintf(" %s %.2f", bound.name, errs[worst])
			if errs[worst] > bound.ulps {
				t.Errorf("%s of %v, %v is %v, which is %.2f units off", bound.name, a[worst], b[worst], got[worst][k], errs[worst])
			}
		}
		t.Log(t.Name() + report)
	})
}
