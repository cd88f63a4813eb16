package suite

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// stably lists n places in the order that compare gives them.
func stably(n int, compare func(i, j int64) int) []int64 {
	places := gputest.Make(n, func(i int) int64 { return int64(i) })
	slices.SortStableFunc(places, compare)
	return places
}

func at[T any](values []T, places []int64) []T {
	return convert(places, func(i int64) T { return values[i] })
}

// compareFloats is cmp.Compare with -0 before 0.
func compareFloats(a, b float64) int {
	if a == 0 && b == 0 {
		return cmp.Compare(math.Copysign(1, a), math.Copysign(1, b))
	}
	return cmp.Compare(a, b)
}

func sortLengths(dev *gpu.Device) []int {
	if gputest.IsGPU(dev) {
		return append([]int{8191, 8193, 3_000_017}, gputest.Lengths...)
	}
	return []int{0, 1, 257, 40_001}
}

func checkSortKeys[T int8 | gpu.Float16 | float32 | int64](t *testing.T, dev *gpu.Device, special []T, compare func(a, b T) int) {
	for i, n := range sortLengths(dev) {
		random := gputest.Random[T](uint64(i), n)
		for _, x := range [][]T{
			gputest.Make(n, func(i int) T { return []T{random[i], special[i%len(special)]}[i%3/2] }),
			slices.Repeat(special[:1], n), // all equal, so no digit needs a sweep
		} {
			want := stably(n, func(i, j int64) int { return compare(x[j], x[i]) })
			keys := gputest.View(t, dev, x, i%2)
			gputest.Must(t, SortKeys(dev, keys, keys, gputest.Expect(t, dev, want, i%2)))
			gputest.Equal(t, keys, at(x, want))
		}
	}
}

func TestSortKeys(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	special := []float64{nan, math.Copysign(0, -1), 0, math.Copysign(nan, -1), inf, -inf, 6e-8, -6e-8, 1e-45}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		checkSortKeys(t, dev, convert(special, gputest.FromFloat[gpu.Float16]), func(a, b gpu.Float16) int {
			return compareFloats(gputest.ToFloat(a), gputest.ToFloat(b))
		})
		if posesAsGPU(t) {
			return
		}
		checkSortKeys(t, dev, []int8{math.MinInt8, math.MaxInt8, 0, -1}, cmp.Compare)
		checkSortKeys(t, dev, []int64{math.MinInt64, math.MaxInt64, 0, -1, 1 << 32}, cmp.Compare)
		checkSortKeys(t, dev, convert(special, gputest.FromFloat[float32]), func(a, b float32) int { return compareFloats(float64(a), float64(b)) })
	})
}

func TestLeaderboard(t *testing.T) {
	eachExtent(t, 0, []int{0, 1, 1001, 70_001}, func(t *testing.T, dev *gpu.Device, n int) {
		league, points := gputest.Random[uint8](1, n), gputest.Whole[float32](2, n)
		want := stably(n, func(i, j int64) int {
			return cmp.Or(cmp.Compare(league[i], league[j]), compareFloats(float64(points[j]), float64(points[i])))
		})
		gputest.Must(t, Leaderboard(dev, gputest.Upload(t, dev, league), gputest.Upload(t, dev, points), gputest.Expect(t, dev, want, 0)))
	})
}

func TestSortRecords(t *testing.T) {
	const width = 3
	ranks := []int16{5, -300, 5, math.MinInt16, 256, 5, 7}
	eachExtent(t, 2, []int{9001, 301, 0, 2}, func(t *testing.T, dev *gpu.Device, n int) {
		kind := gputest.Make(n, func(i int) int32 { return int32(i * i % 11 % len(ranks)) })
		weight, rows := gputest.Whole[float64](1, n), gputest.Random[uint8](2, n*width)
		want := stably(n, func(i, j int64) int {
			return cmp.Or(cmp.Compare(kind[j]%2, kind[i]%2), cmp.Compare(ranks[kind[j]], ranks[kind[i]]),
				cmp.Compare(math.Abs(weight[i]), math.Abs(weight[j])), cmp.Compare(rows[i*width], rows[j*width]))
		})
		kinds, weights, row := gputest.View(t, dev, kind, 1), gputest.Upload(t, dev, weight), gputest.View(t, dev, rows, 1)
		seen := gputest.Upload(t, dev, []uint32{7})
		gputest.Must(t, SortRecords(dev, width, gputest.Upload(t, dev, ranks), kinds, weights, row, weights, seen))
		gputest.Equal(t, kinds, at(kind, want))
		gputest.Equal(t, weights, at(weight, want))
		gputest.Equal(t, seen, []uint32{uint32(7 + n)})
		gputest.Equal(t, row, gputest.Make(n*width, func(i int) uint8 {
			if origin := want[i/width]; i%width == width-1 && weight[origin] >= 0 {
				return rows[origin*width+width-1] + 1
			}
			return rows[want[i/width]*width+int64(i%width)]
		}))
	})
}

func TestSortFaultsAndLimits(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const n = 5000
		sort := func(kind int32) error {
			kinds := gputest.Make(n, func(i int) int32 { return kind * int32(i%2) })
			weights := gputest.Upload(t, dev, make([]float64, n))
			return cmp.Or(SortRecords(dev, 3, gputest.Upload(t, dev, []int16{1, 2}), gputest.Upload(t, dev, kinds), weights,
				gputest.Upload(t, dev, make([]uint8, 3*n)), weights, gputest.Upload(t, dev, []uint32{0})), dev.Sync())
		}
		gputest.Fails(t, sort(2), gpu.ErrFault, "index out of range")
		gputest.Must(t, dev.SetScratchLimit(n))
		gputest.Fails(t, sort(1), gpu.ErrOutOfMemory, "scratch")
	})
}

func TestSortPast32Bits(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const n = 1<<32 + 512
		gputest.NeedGPU(t, dev, 4*n)
		x, last := gputest.Alloc[uint8](t, dev, n), []uint8{9, 0, 200, 9}
		gputest.Must(t, cmp.Or(gpu.Fill(dev, x, 100), x.Slice(n-len(last), n).Write(last), SortBytes(dev, x)))
		gputest.Equal(t, x.Slice(0, 4), []uint8{0, 9, 9, 100})
		gputest.Equal(t, x.Slice(n-2, n), []uint8{100, 200})
	})
}
