package library

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// wholes returns integers so small that any sum of them, or of their products, is exact.
func wholes[T float32 | float64 | int32 | int64](seed uint64, n int) []T {
	noise := gputest.Random[uint8](seed, n)
	return gputest.Make(n, func(i int) T { return T(noise[i]%5) - 2 })
}

func TestSums(t *testing.T) {
	t.Parallel()
	t.Run("float32", testSums[float32])
	t.Run("int64", testSums[int64])
}

func testSums[T float32 | int64](t *testing.T) {
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		x := wholes[T](1, n)
		var sum T
		in, running := gputest.View(t, dev, x, offset), gputest.Make(n, func(i int) T { sum += x[i]; return sum })
		gputest.Must(t, generated.Sum(dev, in, gputest.Expect(t, dev, []T{sum}, offset)))
		gputest.Must(t, generated.Cumsum(dev, in, gputest.Expect(t, dev, running, 0)))
	})
}

func TestProductsAndNorms(t *testing.T) {
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		x, y := wholes[float64](1, n), wholes[float64](2, n)
		a, b, got := gputest.View(t, dev, x, offset), gputest.Upload(t, dev, y), gputest.Output[float64](t, dev, 5, 0)
		gputest.Must(t, generated.Dot(dev, a, b, got.Slice(0, 1)))
		gputest.Must(t, generated.SquaredDistance(dev, a, b, got.Slice(1, 2)))
		gputest.Must(t, generated.NormL1(dev, a, got.Slice(2, 3)))
		gputest.Must(t, generated.NormL2(dev, a, got.Slice(3, 4)))
		gputest.Must(t, generated.NormInf(dev, a, got.Slice(4, 5)))
		var dot, distance, l1, squares, largest float64
		for i, v := range x {
			dot, distance = dot+v*y[i], distance+(v-y[i])*(v-y[i])
			l1, squares, largest = l1+math.Abs(v), squares+v*v, max(largest, math.Abs(v))
		}
		gputest.Equal(t, got, []float64{dot, distance, l1, math.Sqrt(squares), largest})
	})
}

func TestExtremes(t *testing.T) {
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		x := wholes[float32](1, n)
		if n > 3 && offset > 0 {
			x[n/2], x[n-1] = float32(math.NaN()), float32(math.NaN())
		}
		least, greatest := float32(math.Inf(1)), float32(math.Inf(-1))
		for _, v := range x {
			least, greatest = min(least, v), max(greatest, v)
		}
		in, ends := gputest.View(t, dev, x, offset), gputest.Expect(t, dev, []float32{least, greatest}, 0)
		gputest.Must(t, generated.Extremes(dev, in, ends.Slice(0, 1), ends.Slice(1, 2)))
		gputest.Must(t, generated.ArgMin(dev, in, gputest.Expect(t, dev, []int64{gputest.First(x, least)}, 0)))
		gputest.Must(t, generated.ArgMax(dev, in, gputest.Expect(t, dev, []int64{gputest.First(x, greatest)}, 1)))
	})
}

// moments makes two passes in float64.
func moments[T gpu.Element](x []T) (mean, variance float64) {
	for _, v := range x {
		mean += gputest.ToFloat(v)
	}
	mean /= float64(len(x))
	for _, v := range x {
		d := gputest.ToFloat(v) - mean
		variance += d * d
	}
	return mean, variance / float64(len(x))
}

// Around 1000, a float32 sum of squares would lose a tenth of the variance.
func TestMeanVariance(t *testing.T) {
	eachView(t, func(t *testing.T, dev *gpu.Device, n, offset int) {
		noise := gputest.Random[float32](1, n)
		x := gputest.Make(n, func(i int) float32 { return 1000 + noise[i] })
		mean, variance := gputest.Output[float32](t, dev, 1, 0), gputest.Output[float32](t, dev, 1, 0)
		gputest.Must(t, generated.MeanVariance(dev, gputest.View(t, dev, x, offset), mean, variance))
		if n == 0 {
			gputest.Equal(t, variance, []float32{float32(math.NaN())})
			return
		}
		// Each partial mean rounds by up to 2^-15, and the gaps between them are below 2.
		wantMean, wantVariance := moments(x)
		gputest.Near(t, mean, []float64{wantMean}, gputest.Tolerance{Abs: 16 * 0x1p-15})
		gputest.Near(t, variance, []float64{wantVariance}, gputest.Tolerance{Abs: 16 * 0x1p-15})
	})
}

// The counts of bins are powers of two, so that no edge rounds.
func TestHistogram(t *testing.T) {
	t.Parallel()
	for _, bins := range []int{256, 1 << 17} {
		t.Run(fmt.Sprint(bins), func(t *testing.T) {
			gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
				noise := gputest.Random[int16](1, 100003)
				x := gputest.Make(len(noise), func(i int) float32 { return float32(noise[i]) / 8192 })
				want := slices.Repeat([]uint32{7}, bins)
				counts := gputest.Mirror(t, dev, want, 0)
				for _, v := range x {
					if v >= -1 && v < 3 {
						want[int(float64(v+1)/4*float64(bins))]++
					}
				}
				// The distance of the value just below hi from lo rounds up to the whole range.
				x = append(x, -1, math.Nextafter32(3, 0), 3, float32(math.NaN()), float32(math.Inf(1)))
				want[0]++
				want[bins-1]++
				gputest.Must(t, generated.Histogram(dev, bins, -1, 3, gputest.View(t, dev, x, 1), counts))
			})
		})
	}
}

func TestCompact(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			x := gputest.Random[float32](1, n)
			for _, limit := range []float32{-2, 0, 0.99, 2} {
				want := slices.DeleteFunc(slices.Clone(x), func(v float32) bool { return v <= limit })
				kept, count := gputest.Expect(t, dev, want, offset), gputest.Expect(t, dev, []int64{int64(len(want))}, 0)
				gputest.Must(t, generated.Compact(dev, limit, gputest.View(t, dev, x, offset), kept, count))
			}
		})
	})
}
