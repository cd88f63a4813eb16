package library

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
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
		if strings.HasSuffix(t.Name(), "-as-gpu") {
			return // the suite has these plans
		}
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
