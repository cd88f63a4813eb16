package suite

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A ranking is some products of m by k times k by n, which keep the top of each row.
type ranking struct{ items, m, k, n, top int }

// eachRanking runs the small ones everywhere and the large ones on a real GPU, in views that are aligned and not.
// A CPU takes seconds to compile a GPU's plan, so it gets just those with 9 to 32 rows, which share one.
func eachRanking(t *testing.T, small, large []ranking, test func(t *testing.T, dev *gpu.Device, r ranking, offset int)) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for i, r := range slices.Concat(small, large) {
			affordable := i < len(small) && (!strings.HasSuffix(t.Name(), "-as-gpu") || r.m > 8 && r.m <= 32 && r.k%4 != 0)
			for _, offset := range gputest.Offsets {
				if gputest.IsGPU(dev) || affordable && offset == i%2 {
					t.Run(fmt.Sprint(r, offset), func(t *testing.T) {
						t.Parallel()
						test(t, dev, r, offset)
					})
				}
			}
		}
	})
}

// wholes are whole numbers from -3 to 3, whose sums are exact in any order and often tie.
func wholes(seed, n int) []float64 {
	return convert(gputest.Random[uint32](uint64(seed), n), func(bits uint32) float64 { return float64(bits%7) - 3 })
}

// firstOfRows gives the places in the product of each row's first elements.
func (r ranking) firstOfRows(compare func(i, j int) int) (places []int) {
	for row := range r.items * r.m {
		all := gputest.Make(r.n, func(i int) int { return row*r.n + i })
		slices.SortStableFunc(all, compare)
		places = append(places, all[:r.top]...)
	}
	return places
}

// product takes the elements of the operands by item, outer and inner index.
func (r ranking) product(left, right func(item, outer, k int) float64) []float64 {
	return gputest.Make(r.items*r.m*r.n, func(i int) (sum float64) {
		item, m, n := i/r.n/r.m, i/r.n%r.m, i%r.n
		for k := range r.k {
			sum += left(item, m, k) * right(item, n, k)
		}
		return sum
	})
}

func strided(x []float64, item, outer, inner int) func(int, int, int) float64 {
	return func(i, o, k int) float64 { return x[i*item+o*outer+k*inner] }
}

func checkBestProducts[T gpu.Float16 | float32](t *testing.T, dev *gpu.Device, r ranking, offset int, a, b []float64) {
	scores := r.product(strided(a, r.m*r.k, r.k, 1), strided(b, r.n*r.k, r.k, 1))
	first := r.firstOfRows(func(i, j int) int { return cmp.Compare(scores[j], scores[i]) })
	gputest.Must(t, BestProducts(dev, r.m, r.k, r.n, r.top,
		gputest.View(t, dev, convert(a, gputest.FromFloat[T]), offset), gputest.View(t, dev, convert(b, gputest.FromFloat[T]), offset),
		gputest.Expect(t, dev, convert(first, func(i int) int32 { return int32(i % r.n) }), offset),
		gputest.Expect(t, dev, convert(first, func(i int) float32 { return float32(scores[i]) }), 0)))
}

func TestRankedBestProducts(t *testing.T) {
	small := []ranking{
		{1, 1, 8, 9001, 10}, {2, 3, 5, 1, 1}, {2, 40, 12, 700, 33}, {1, 32, 3, 8200, 3}, {1, 9, 2, 1500, 1499}, {1, 9, 37, 300, 300}, {1, 2, 4, 3000, 2999},
		{1, 2, 0, 5, 3}, {1, 0, 4, 5, 3}, {0, 2, 4, 5, 3}, {1, 2, 4, 0, 0}, {1, 2, 4, 5, 0},
	}
	large := []ranking{
		{1, 130, 128, 3000, 10}, {3, 200, 200, 1111, 140}, {1, 65, 8201, 130, 5}, {1, 65, 8256, 130, 5}, {1, 60, 192, 5000, 1}, {1, 16, 264, 5000, 20},
		{1, 1, 64, 300_000, 100}, {1, 32, 8, 271_000, 4}, {1, 1, 8, 200_000, 200_000}, {300, 65, 8, 130, 2},
	}
	eachRanking(t, small, large, func(t *testing.T, dev *gpu.Device, r ranking, offset int) {
		a, b := wholes(1, r.items*r.m*r.k), wholes(2, r.items*r.n*r.k)
		checkBestProducts[float32](t, dev, r, offset, a, b)
		if gputest.IsGPU(dev) || dev.Info().ID == "go" {
			checkBestProducts[gpu.Float16](t, dev, r, offset, a, b)
		}
	})
}

// The rows see scores that rise, fall, are all equal, and are all NaN. A few columns are infinite or NaN.
func TestRankedSteadyScores(t *testing.T) {
	eachRanking(t, []ranking{{1, 4, 4, 6000, 10}, {1, 32, 3, 9000, 20}}, []ranking{{1, 66, 8, 40_000, 10}}, func(t *testing.T, dev *gpu.Device, r ranking, offset int) {
		a, b := make([]float64, r.m*r.k), make([]float64, r.n*r.k)
		for m := range r.m {
			slope := []float64{1, -1, 0, math.NaN()}[m%4]
			copy(a[m*r.k:], []float64{256 * slope, slope, 1})
		}
		for n := range r.n {
			copy(b[n*r.k:], []float64{float64(n / 256), float64(n % 256), 1})
		}
		b[5*r.k+2], b[700*r.k+2], b[701*r.k+2] = math.NaN(), math.Inf(1), math.Inf(-1)
		checkBestProducts[float32](t, dev, r, offset, a, b)
		if gputest.IsGPU(dev) {
			checkBestProducts[gpu.Float16](t, dev, r, offset, a, b)
		}
	})
}

func TestRankedByRowAndColumn(t *testing.T) {
	large := []ranking{{130, 1, 128, 4096, 10}, {50, 1, 72, 2001, 1}, {3, 1, 8200, 520, 100}}
	eachRanking(t, []ranking{{37, 1, 6, 1000, 5}}, large, func(t *testing.T, dev *gpu.Device, r ranking, offset int) {
		a, b, weight, cost := wholes(1, r.items*r.k), wholes(2, r.k*r.n), wholes(3, r.items), wholes(4, r.n)
		// Two terms cancel, and each overflows.
		a[0], a[1], weight[0], b[300], b[r.n+300], cost[300] = 0x1p30, 0x1p30, 1, 0x1p100, -0x1p100, -0x1p40
		for i := 1; i < r.items; i++ {
			a[i*r.k], a[i*r.k+1] = 0, 0
		}
		clear(a[2:r.k])
		sums := r.product(strided(a, r.k, 0, 1), strided(b, 0, 1, r.n))
		key := func(i int) float64 { return float64(float32(weight[i/r.n]*sums[i] + cost[i%r.n])) }
		first := r.firstOfRows(func(i, j int) int { return cmp.Or(compareFloats(key(i), key(j)), j%r.n%2-i%r.n%2) })
		brain, single := gputest.FromFloat[gpu.BFloat16], gputest.FromFloat[float32]
		gputest.Must(t, Cheapest(dev, r.k, r.n, r.top, gputest.View(t, dev, convert(a, brain), offset), gputest.Upload(t, dev, convert(weight, single)),
			gputest.View(t, dev, convert(b, brain), offset), gputest.View(t, dev, convert(cost, single), offset),
			gputest.Expect(t, dev, convert(first, func(i int) int64 { return int64(i) }), 0)))
	})
}

func toBytes(x []float64) []int8 { return convert(x, func(v float64) int8 { return int8(v) }) }

func TestRankedPairs(t *testing.T) {
	large := []ranking{{2, 144, 64, 2048, 7}, {1, 70, 100, 9001, 7}, {66, 32, 2, 4100, 7}}
	eachRanking(t, []ranking{{2, 11, 9, 777, 7}, {1, 32, 3, 5000, 7}}, large, func(t *testing.T, dev *gpu.Device, r ranking, offset int) {
		a, b, c := wholes(1, r.items*r.k*r.m), wholes(2, r.n*r.k), wholes(3, r.k*r.n)
		xs, ys := r.product(strided(a, r.k*r.m, 1, r.m), strided(b, 0, r.k, 1)), r.product(strided(a, r.k*r.m, 1, r.m), strided(c, 0, 1, r.n))
		kinds, labels, seen := convert(wholes(4, r.m*r.n), func(v float64) uint8 { return uint8(v + 3) }), gputest.Random[int16](5, r.n), []uint32{0, 0}
		keys := gputest.Make(len(xs), func(i int) [4]int {
			x, y := int(xs[i]), int(ys[i])
			seen[y&1]++
			return [4]int{-(x >> 63), -int(kinds[i%len(kinds)]), x >> 3, -(100000 / (y + 1000))}
		})
		first := r.firstOfRows(func(i, j int) int { return slices.Compare(keys[i][:], keys[j][:]) })
		counts := gputest.Upload(t, dev, []uint32{0, 0})
		gputest.Must(t, RankedPairs(dev, r.m, r.k, r.n, gputest.View(t, dev, toBytes(a), offset), gputest.View(t, dev, toBytes(b), offset),
			gputest.View(t, dev, toBytes(c), offset), gputest.Upload(t, dev, kinds), gputest.Upload(t, dev, labels),
			gputest.Expect(t, dev, convert(first, func(i int) int16 { return labels[i%r.n] }), offset),
			gputest.Expect(t, dev, convert(first, func(i int) int32 { return int32(ys[i]) }), 0), counts))
		gputest.Equal(t, counts, seen)
	})
}

func TestRankedFaultsAndLimits(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const m = 9
		run := func(n, labels int, last int8) error {
			c := make([]int8, n)
			c[n-1] = last
			return cmp.Or(RankedPairs(dev, m, 1, n, gputest.Upload(t, dev, slices.Repeat([]int8{100}, m)), gputest.Upload(t, dev, make([]int8, n)), gputest.Upload(t, dev, c),
				gputest.Upload(t, dev, make([]uint8, m*n)), gputest.Upload(t, dev, make([]int16, labels)),
				gputest.Output[int16](t, dev, 7*m, 0), gputest.Output[int32](t, dev, 7*m, 0), gputest.Upload(t, dev, []uint32{0, 0})), dev.Sync())
		}
		gputest.Fails(t, run(6, 6, 0), gpu.ErrArgument, "label keeps Top of each row, which must be at most its n columns, but n is 6")
		gputest.Must(t, run(300, 300, 0))
		gputest.Fails(t, run(300, 299, 0), gpu.ErrFault, "index out of range") // in a column that is dropped
		gputest.Fails(t, run(300, 300, -10), gpu.ErrFault, "divide by zero")
		gputest.Must(t, dev.SetScratchLimit(16<<10))
		gputest.Must(t, run(30_000, 30_000, 0))
		gputest.Must(t, dev.SetScratchLimit(64))
		gputest.Fails(t, run(300, 300, 0), gpu.ErrOutOfMemory, "scratch")
	})
}

func TestRankedWholeRows(t *testing.T) {
	eachRanking(t, []ranking{{2, 9, 3, 257, 257}, {1, 1, 2, 5200, 5200}}, []ranking{{2, 70, 40, 1000, 1000}}, func(t *testing.T, dev *gpu.Device, r ranking, offset int) {
		a, b, total := wholes(1, r.items*r.m*r.k), wholes(2, r.k*r.n), int64(0)
		keys := convert(r.product(strided(a, r.m*r.k, r.k, 1), strided(b, 0, 1, r.n)), func(sum float64) int64 {
			s := int64(sum)
			total += s
			for range 20 {
				s = (s*s + 7) % 1009
			}
			return s
		})
		first, sum := r.firstOfRows(func(i, j int) int { return cmp.Compare(keys[i], keys[j]) }), gputest.Upload(t, dev, []int64{0})
		gputest.Must(t, SortedProducts(dev, r.m, r.k, r.n, gputest.View(t, dev, a, offset), gputest.View(t, dev, b, offset),
			gputest.Expect(t, dev, convert(first, func(i int) int32 { return int32(i % r.n) }), offset), sum))
		gputest.Equal(t, sum, []int64{total})
	})
}
