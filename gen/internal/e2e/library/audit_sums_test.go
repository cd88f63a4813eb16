package library

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

func TestAuditReductions(t *testing.T) {
	gputest.BothFloats(t, auditReductions[float32], auditReductions[float64])
}

func auditReductions[T float](t *testing.T) {
	eachDataset(t, []int{0, 1, 3, 300}, func(values []T) func(*testing.T, *gpu.Device, string) {
		n, others := len(values), gputest.Make(len(values), func(i int) T { return values[i] * T(1-i%3) / 2 })
		x, y := allExactly(values), allExactly(others)
		sum, count := sumOver(n, func(i int) number { return x[i] }), exactly(float64(n))
		dot := sumOver(n, func(i int) number { return x[i].times(y[i]) })
		distance := sumOver(n, func(i int) number { return square(x[i].minus(y[i])) })
		l1 := sumOver(n, func(i int) number { return x[i].abs() })
		l2 := itself(sumOver(n, func(i int) number { return square(x[i]) }).value.root())
		mean := wanted{sum.value.over(count), sum.size.over(count)}
		spread := sumOver(n, func(i int) number { return square(x[i].times(count).minus(sum.value)) })
		variance := itself(spread.value.over(count.times(square(count))))
		running := zero
		prefixes := gputest.Make(n, func(i int) wanted { running = running.add(x[i]); return running })
		return func(t *testing.T, dev *gpu.Device, name string) {
			a, b, got := gputest.Upload(t, dev, values), gputest.Upload(t, dev, others), gputest.Output[T](t, dev, 8, 0)
			at := func(i int) *gpu.Buffer[T] { return got.Slice(i, i+1) }
			gputest.Must(t, cmp.Or(
				generated.Sum(dev, a, at(0)), generated.Dot(dev, a, b, at(1)), generated.SquaredDistance(dev, a, b, at(2)),
				generated.NormL1(dev, a, at(3)), generated.NormL2(dev, a, at(4)), generated.MeanVariance(dev, a, at(5), at(6)),
				generated.ColumnSums(dev, 1, a, at(7)), generated.Cumsum(dev, a, a)))
			audit(t, name+": sum, dot, distance, l1, l2, mean, variance, column", got, 32, sum, dot, distance, l1, l2, mean, variance, sum)
			audit(t, name+": cumsum", a, 32, prefixes...)
		}
	})
}

func TestPlainAnswers(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		up := func(x ...float32) *gpu.Buffer[float32] { return gputest.Upload(t, dev, x) }
		got := gputest.Output[float32](t, dev, 7, 0)
		at := func(i int) *gpu.Buffer[float32] { return got.Slice(i, i+1) }
		gputest.Must(t, cmp.Or(
			generated.NormL2(dev, up(3e19, 4e19), at(0)), generated.NormL2(dev, up(3e-25, 4e-25), at(1)),
			generated.Sum(dev, up(3e38, 3e38, -3e38), at(2)), generated.Dot(dev, up(1e30, 1e30), up(1e30, -1e30), at(3)),
			generated.Dot(dev, up(float32(math.Inf(1)), 1), up(1e-30, 1), at(4)),
			generated.MeanVariance(dev, up(slices.Repeat([]float32{1e7 + 1}, 5000)...), at(5), at(6))))
		gputest.Near(t, got, []float64{5e19, 5e-25, 3e38, 0, math.Inf(1), 1e7 + 1, 0}, gputest.Tolerance{Rel: 0x1p-23})
	})
}

// Sums of whole multiples of a power of two are exact, so each prefix must be, across many tiles.
func TestLongScansLeaveTheRange(t *testing.T) {
	gputest.BothFloats(t, longScans[float32], longScans[float64])
}

func longScans[T float](t *testing.T) {
	_, _, greatest := gputest.Limits[T]()
	_, exponent := math.Frexp(greatest)
	unit := math.Ldexp(1, exponent-8)
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		n := 150_001
		if gputest.IsGPU(dev) {
			n = 40_000_003
		}
		// Most tiles hold only zeros. The sum passes the range and comes back, and at last meets an infinity.
		steps := map[int]float64{5: -200, 6: 200, 7: 200, n / 5: 200, n / 3: -250, n / 2: -150, n/2 + 1: 1, n - n/5: math.Inf(-1)}
		x, want, total := make([]T, n), make([]T, n), 0.0
		for i := range x {
			total += steps[i]
			x[i], want[i] = T(steps[i]*unit), T(total*unit)
		}
		gputest.Must(t, generated.Cumsum(dev, gputest.Upload(t, dev, x), gputest.Expect(t, dev, want, 0)))
	})
}

func TestAuditMatmul(t *testing.T) { gputest.BothFloats(t, auditMatmul[float32], auditMatmul[float64]) }

func eachProductPlan(t *testing.T, test func(t *testing.T, dev *gpu.Device, m, k, n int)) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		shapes := [][3]int{{5, 6, 7}, {70, 130, 67}}
		if gputest.IsGPU(dev) {
			shapes = append(shapes, [][3]int{{300, 5000, 1}, {1, 5000, 300}, {200, 64, 2}, {33, 32, 33}, {70, 5000, 67}, {1600, 16, 1600}, {1600, 1024, 1600}}...)
		}
		for _, shape := range shapes {
			test(t, dev, shape[0], shape[1], shape[2])
		}
	})
}

// A part of each sum overflows, in any order but one.
func auditMatmul[T float](t *testing.T) {
	_, _, greatest := gputest.Limits[T]()
	_, exponent := math.Frexp(greatest)
	unit := math.Ldexp(1, exponent-2)
	eachProductPlan(t, func(t *testing.T, dev *gpu.Device, m, k, n int) {
		a := gputest.Make(m*k, func(i int) T { return T(unit) * T(1-i%k*2/k*2) })
		b := gputest.Make(k*n, func(int) T { return 4 })
		for j := range n {
			b[j] += T(j % 3)
		}
		a[k*(m-1)] = T(math.Inf(-1))
		want := gputest.Make(m*n, func(i int) T { return map[bool]T{false: T(unit) * T(i%n%3), true: a[k*(m-1)]}[i/n == m-1] })
		gputest.Must(t, generated.Matmul(dev, m, k, n, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), gputest.Expect(t, dev, want, 0)))
	})
}

func TestAuditHistogram(t *testing.T) {
	gputest.BothFloats(t, auditHistogram[float32], auditHistogram[float64])
}

// Values lie on each side of an edge, as near as T allows.
func auditHistogram[T float](t *testing.T) {
	unit, least, greatest := gputest.Limits[T]()
	next := func(x, towards T) T {
		if narrow, ok := any(x).(float32); ok {
			return T(math.Nextafter32(narrow, float32(towards)))
		}
		return T(math.Nextafter(float64(x), float64(towards)))
	}
	type trial struct {
		bins   int
		lo, hi T
		x      []T
		want   map[int]uint32
	}
	var trials []trial
	for _, bins := range []int{10, 256, 1<<22 + 1} {
		for i, ends := range [][2]float64{
			{0, 410}, {-greatest, greatest}, {0.1, 0.7}, {-1, 1}, {-3.3, 1e-9}, {1000.1, 1001.3}, {-7, -6.9}, {0, 1000 * least},
			{-least, 2 * least}, {least, greatest}, {-greatest, -least}, {1, 1 + 8*unit}, {greatest / 3, greatest}, {5, 5}, {2, 1},
		} {
			if bins > 256 && i > 2 {
				break
			}
			c := trial{bins, T(ends[0]), T(ends[1]), []T{0, T(math.Copysign(0, -1)), T(least), T(-least), T(math.NaN()), T(math.Inf(1))}, map[int]uint32{}}
			lo, width, count := exactly(c.lo), exactly(c.hi).minus(exactly(c.lo)), exactly(float64(bins))
			for k := 0; k <= bins; k += max(1, bins/256) {
				edge := T(lo.plus(width.times(exactly(float64(k))).over(count)).rounded())
				c.x = append(c.x, edge, next(edge, T(math.Inf(1))), next(edge, T(math.Inf(-1))))
			}
			for _, v := range c.x {
				if v >= c.lo && v < c.hi {
					bin, _ := exactly(v).minus(lo).times(count).with((*big.Float).Quo, width, allDigits).Int64()
					c.want[int(bin)]++
				}
			}
			trials = append(trials, c)
		}
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, c := range trials {
			counts, err := gpu.Alloc[uint32](dev, c.bins)
			gputest.Must(t, err)
			gputest.Must(t, generated.Histogram(dev, c.bins, c.lo, c.hi, gputest.Upload(t, dev, c.x), counts))
			for bin, got := range gputest.Download(t, counts) {
				if got != c.want[bin] {
					t.Errorf("bin %d of %d in [%v, %v) has %d, want %d", bin, c.bins, c.lo, c.hi, got, c.want[bin])
					break
				}
			}
		}
	})
}
