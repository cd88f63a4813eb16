package suite

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/suite/plain"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestShortUniformStaysBelowOne(t *testing.T) {
	t.Parallel()
	t.Run("float16", func(t *testing.T) { testShortUniform[gpu.Float16](t, 1-0x1p-11) })
	t.Run("bfloat16", func(t *testing.T) { testShortUniform[gpu.BFloat16](t, 1-0x1p-8) })
}

func testShortUniform[T gpu.Float16 | gpu.BFloat16](t *testing.T, last float64) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 100_000
		y, single := gputest.Output[T](t, dev, 4*n, 0), gputest.Output[float32](t, dev, n, 0)
		gputest.Must(t, ShortUniform(dev, y, single))
		if greatest := slices.Max(gputest.Download(t, single)); !(float64(greatest) > last && greatest < 1) {
			t.Errorf("the greatest float32 is %v, want one between %v and 1", greatest, last)
		}
		var greatest, mean float64
		for _, v := range gputest.Download(t, y) {
			greatest, mean = max(greatest, gputest.ToFloat(v)), mean+gputest.ToFloat(v)/(4*n)
		}
		if greatest != last || !(math.Abs(mean-0.5) < 0.004) {
			t.Errorf("the greatest is %v and the mean %v, want %v and 0.5", greatest, mean, last)
		}
	})
}

func TestRoundedTwice(t *testing.T) {
	x, want := gputest.Random[float32](1, 999), []float32(nil)
	for _, v := range x {
		want = append(want, plain.ToTFloat32(plain.ToBFloat16(v)), plain.ToBFloat16(plain.ToTFloat32(v)), plain.ToTFloat32(plain.ToFloat16(v)))
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, RoundedTwice(dev, gputest.Upload(t, dev, x), gputest.Expect(t, dev, want, 0)))
	})
}

// Added one by one, ones stop counting at 2²⁴.
func TestFloatBinsKeepCounting(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		cases := []struct {
			bins, n, each int
			start, value  float32
		}{
			{1 << 20, 1 << 10, 1 << 10, 1 << 24, 1}, {2, 1, 1 << 26, 0, 1}, {1 << 17, 1 << 20, 1, 0, 0.1}, {3, 1 << 20, 1, 0, 0.1},
			{1 << 23, 1 << 10, 4, -1 << 26, -1}, {1 << 17, 1000, 2, 0, 1e-44},
		}
		if gputest.IsGPU(dev) { // which is slow for one item, and fast for many
			cases[1].n, cases[1].each, cases[1].bins = 1<<26, 1, 1<<17
		}
		for _, c := range cases {
			for _, launch := range []func(gpu.Queue, int, int, float32, *gpu.Buffer[float32]) error{Pile, PileUp} {
				bins := gputest.Upload(t, dev, slices.Repeat([]float32{c.start}, c.bins))
				gputest.Must(t, launch(dev, c.n, c.each, c.value, bins))
				added := float64(c.n*c.each/2) * float64(c.value)
				tolerance := gputest.Tolerance{Rel: 0x1p-22}
				if c.value == 0.1 { // short sums of these round
					tolerance.Rel = 0x1p-12
				}
				gputest.Near(t, bins.Slice(0, 2), []float64{float64(c.start) + added, float64(c.start) + added}, tolerance)
			}
		}
	})
}

func TestScansThroughAnOverflow(t *testing.T) {
	const huge = 0x1p127
	prefixes := func(x []float32, scale float32) []float32 {
		var total float64
		return gputest.Make(len(x), func(i int) float32 { total += float64(x[i]); return float32(total) * scale })
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		x := make([]float32, 10_001)
		x[1], x[2], x[3], x[5000], x[9999], x[10_000] = -huge, huge, huge, huge, -huge, -huge/2
		inPlace := gputest.Upload(t, dev, x)
		gputest.Must(t, Balance(dev, inPlace, gputest.Expect(t, dev, []float32{huge / 2}, 0)))
		gputest.Equal(t, inPlace, prefixes(x, 0.5))

		x = make([]float32, 1000) // with the largest state
		x[0], x[1], x[2], x[500], x[999] = huge, huge, -huge, huge, -huge
		gputest.Must(t, FullScan(dev, gputest.Upload(t, dev, x), gputest.Expect(t, dev, prefixes(x, 1), 0)))
	})
}

func TestReduceInAnyOrder(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range gputest.Lengths[1:] {
			x := gputest.Random[int32](1, n)
			gputest.Must(t, Span(dev, gputest.Upload(t, dev, x), gputest.Expect(t, dev, []int32{slices.Min(x), slices.Max(x)}, 0)))
		}
	})
}

func TestUnlikelyBranchesAreTaken(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const rows, cols = 75, 301
		x, total := gputest.Random[int32](1, rows*cols), int32(0)
		want := gputest.Make(len(x), func(i int) int32 {
			y := x[i-min(i/cols, 1)*cols] - x[i+min(rows-1-i/cols, 1)*cols] + 1
			if (y-1)%97 == 0 {
				y = x[i]
			}
			total += y
			return y
		})
		y, sum := gputest.Expect(t, dev, want, 0), gputest.Expect(t, dev, []int32{total}, 0)
		gputest.Must(t, Rarely(dev, rows, cols, gputest.Upload(t, dev, x), y, sum))
	})
}

func TestSetupRunsOnceAndCannotFault(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q, x := gputest.Stream(t, dev), gputest.Random[int32](1, 5000)
		in, y := gputest.Upload(t, q, x), gputest.Output[int32](t, q, len(x), 0)
		gputest.Must(t, Hoisted(q, 0, 0, in, y))
		gputest.Fails(t, q.Sync(), gpu.ErrFault, "divide by zero")
		gputest.Must(t, Hoisted(q, 4, 3, in, y))
		gputest.Equal(t, y, gputest.Make(len(x), func(i int) int32 { return (x[i]+1)*20 + 20/3 }))
	})
}

func TestFunctionsReachTheirLimits(t *testing.T) {
	gputest.BothFloats(t, testLimits[float32], testLimits[float64])
}

// Where a result rounds to 0, 1 or an infinity far from its edge, or is NaN, every device gives just that.
func testLimits[T float](t *testing.T) {
	_, least, greatest := gputest.Limits[T]()
	var values []T
	for _, v := range []float64{0, least, 1, 20, 1200, 1e10, greatest, math.Inf(1), math.NaN()} {
		values = append(values, T(v), T(-v))
	}
	names := strings.Fields("sqrt rsqrt exp exp2 log log2 sin cos tan tanh erf pow atan2")
	a, b := pairs(values)
	a, b = append(a, 10, 709.7, 88.7), append(b, 1, 1, 1)
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		r := gputest.Output[T](t, dev, len(a)*len(names), 0)
		gputest.Must(t, Functions(dev, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), r))
		for i, got := range gputest.Download(t, r) {
			x, y, k := float64(a[i/len(names)]), float64(b[i/len(names)]), i%len(names)
			name, want := names[k], T(functionsOf(x, y)[k])
			if name == "exp" && x == 709.7 { // where package math overflows early
				want = T(math.Exp(x/2) * math.Exp(x/2))
			}
			isLimit := want == 0 || want == 1 || want == -1 || !isFinite(want)
			if isLimit && !gputest.Same(got, want) || !isLimit && !isFinite(got) {
				t.Errorf("%s of %v, %v is %v, want %v", name, x, y, got, want)
			}
		}
	})
}

func isFinite[T float](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

func TestQuotientsOfAForeseenZero(t *testing.T) {
	nan, minus := float32(math.NaN()), float32(math.Copysign(0, -1))
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		x, n := gputest.Upload(t, dev, []float32{0, 2, -2, nan}), gputest.Upload(t, dev, []int16{0, 2, -2, 0})
		gputest.Must(t, ZeroOver(dev, x, n, gputest.Expect(t, dev, []float32{nan, nan, 0, 0, minus, minus, nan, nan}, 0)))
	})
}
