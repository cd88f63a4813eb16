package library

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

func checkSorts[T uint32 | int32 | uint64 | int64 | float32 | float64](t *testing.T, dev *gpu.Device, n int) {
	x := slices.Repeat(gputest.Random[T](1, n), 2) // each key has a tie
	places := gputest.Make(len(x), func(i int) uint32 { return uint32(i) })
	values := gputest.View(t, dev, places, 1)
	slices.SortStableFunc(places, func(i, j uint32) int { return cmp.Compare(x[i], x[j]) })
	keys, sorted := gputest.View(t, dev, x, 1), gputest.Make(len(x), func(i int) T { return x[places[i]] })
	gputest.Must(t, generated.Sort(dev, keys, gputest.Expect(t, dev, sorted, 0)))
	gputest.Must(t, generated.Argsort(dev, keys, gputest.Expect(t, dev, gputest.Make(len(x), func(i int) int64 { return int64(places[i]) }), 0)))
	gputest.Must(t, generated.SortByKey(dev, keys, values, keys, values))
	gputest.Equal(t, keys, sorted)
	gputest.Equal(t, values, places)
}

func TestSorts(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		checkSorts[float64](t, dev, 20_001)
		if gputest.IsGPU(dev) || dev.Info().ID == "go" {
			checkSorts[uint32](t, dev, 100_001)
			checkSorts[int32](t, dev, 1)
			checkSorts[uint64](t, dev, 100_001)
			checkSorts[int64](t, dev, 0)
			checkSorts[float32](t, dev, 4096)
		}
	})
}

// So many pairs take a GPU's long tiles. Each key is in both halves, and all of its digits vary.
func TestSortOfManyPairs(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const stride = 7919 // a prime that divides neither half
		half := map[bool]int{false: 1001, true: 9<<20 + 1}[gputest.IsGPU(dev)]
		step := math.MaxUint64 / uint64(half)
		keys := gputest.Upload(t, dev, gputest.Make(2*half, func(i int) uint64 { return uint64(i*stride%half) * step }))
		values, places := gputest.Upload(t, dev, gputest.Make(2*half, func(i int) uint32 { return uint32(i) })), make([]uint32, 2*half)
		for i := range places {
			places[i*stride%half*2+i/half] = uint32(i)
		}
		gputest.Must(t, generated.SortByKey(dev, keys, values, keys, values))
		gputest.Equal(t, keys, gputest.Make(2*half, func(i int) uint64 { return uint64(i/2) * step }))
		gputest.Equal(t, values, places)
	})
}

func TestSortPastDefaultScratchLimit(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const n = 17 << 20
		x := gputest.Alloc[uint64](t, dev, n)
		gputest.Must(t, errors.Join(gpu.Fill(dev, x, 7), x.Slice(n-2, n).Write([]uint64{9, 1}), generated.Sort(dev, x, x)))
		gputest.Equal(t, x.Slice(0, 2), []uint64{1, 7})
		gputest.Equal(t, x.Slice(n-2, n), []uint64{7, 9})
	})
}

func TestTopK(t *testing.T) {
	const n, k = 1_000_003, 1000
	x := gputest.Random[float32](5, n)
	x[1], x[n-1] = float32(math.NaN()), float32(math.Inf(1))
	tied := slices.Repeat([]float32{2}, n)
	tied[n-2] = 3
	for _, x := range [][]float32{x, tied} {
		places := gputest.Make(n, func(i int) int64 { return int64(i) })
		slices.SortFunc(places, func(i, j int64) int { return cmp.Or(cmp.Compare(x[j], x[i]), cmp.Compare(i, j)) })
		greatest := gputest.Make(k, func(i int) float32 { return x[places[i]] })
		gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
			gputest.Must(t, generated.TopK(dev, k, gputest.Upload(t, dev, x), gputest.Expect(t, dev, greatest, 0), gputest.Expect(t, dev, places[:k], 0)))
		})
	}
}

// Among so many items a sample gives a bound. The last two sets mislead it, to too few candidates and to too many.
func TestTopKFromASample(t *testing.T) {
	const n, k, stride = 1 << 22, 1000, 256
	sampled := func(i int) int {
		return 1 - min(i%stride^int(uint32(i/stride*(i/stride))*2654435761>>24), 1)
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, key := range []func(i int) int{
			func(i int) int { return i * 40503 % 65536 }, func(int) int { return 7 },
			func(i int) int { return i%9 + 9*sampled(i) },
			func(i int) int { return i%9 + 9*(1-sampled(i)) },
		} {
			x, having := make([]float32, n), make([][]int64, 65536)
			for i := range x {
				key := key(i)
				if x[i] = float32(key); len(having[key]) < k {
					having[key] = append(having[key], int64(i))
				}
			}
			slices.Reverse(having)
			places := slices.Concat(having...)[:k]
			greatest := gputest.Make(k, func(i int) float32 { return x[places[i]] })
			gputest.Must(t, generated.TopK(dev, k, gputest.Upload(t, dev, x), gputest.Expect(t, dev, greatest, 0), gputest.Expect(t, dev, places, 0)))
		}
	})
}

func TestOrderInRows(t *testing.T) {
	const rows, width, k = 7, 1201, 20
	x := gputest.Make(rows*width, func(i int) float32 { return float32(i * i % 257) })
	var sorted, greatest []float32
	var places, firsts []int64
	for row := range slices.Chunk(x, width) {
		columns := gputest.Make(width, func(i int) int64 { return int64(i) })
		slices.SortStableFunc(columns, func(i, j int64) int { return cmp.Compare(row[i], row[j]) })
		sorted, places = append(sorted, slices.Sorted(slices.Values(row))...), append(places, columns...)
		slices.SortStableFunc(columns, func(i, j int64) int { return cmp.Compare(row[j], row[i]) })
		greatest, firsts = append(greatest, gputest.Make(k, func(i int) float32 { return row[columns[i]] })...), append(firsts, columns[:k]...)
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		buffer := gputest.View(t, dev, x, 1)
		gputest.Must(t, generated.TopKRows(dev, width, k, buffer, gputest.Expect(t, dev, greatest, 1), gputest.Expect(t, dev, firsts, 0)))
		gputest.Must(t, generated.ArgsortRows(dev, width, buffer, buffer, gputest.Expect(t, dev, places, 1)))
		gputest.Equal(t, buffer, sorted)
	})
}

// Keys of 16 bits tie often, so the selection has to settle columns too.
func TestLongSelectionInRows(t *testing.T) {
	const rows, width, k = 3, 40_001, 3000
	x := gputest.Make(rows*width, func(i int) gpu.BFloat16 { return gpu.ToBFloat16(float32(i*i%1009 - 500)) })
	var greatest []gpu.BFloat16
	var places []int64
	for row := range slices.Chunk(x, width) {
		columns := gputest.Make(width, func(i int) int64 { return int64(i) })
		slices.SortStableFunc(columns, func(i, j int64) int { return cmp.Compare(row[j].Float32(), row[i].Float32()) })
		greatest, places = append(greatest, gputest.Make(k, func(i int) gpu.BFloat16 { return row[columns[i]] })...), append(places, columns[:k]...)
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, generated.TopKRows(dev, width, k, gputest.View(t, dev, x, 1), gputest.Expect(t, dev, greatest, 1), gputest.Expect(t, dev, places, 0)))
	})
}
