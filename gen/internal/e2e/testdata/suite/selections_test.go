package suite

import (
	"cmp"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestSelectRecords(t *testing.T) {
	const k = 300
	ranks := []int16{-5, 7, 7, 0}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		run := func(kinds []int32, rows []float64, at *gpu.Buffer[int64], second *gpu.Buffer[float64], seen *gpu.Buffer[uint32]) error {
			return cmp.Or(SelectRecords(dev, k, gputest.Upload(t, dev, ranks), gputest.Upload(t, dev, kinds), gputest.View(t, dev, rows, 1), at, second, seen), dev.Sync())
		}
		for _, n := range []int{k, k + 1, 2*k + 9, 100_003} {
			random := gputest.Random[float64](uint64(n), 2*n)
			kinds := gputest.Make(n, func(i int) int32 { return []int32{0, 1, 3, 4, 6, 7}[i*i/5%6] })
			counts := []uint32{0, 0}
			for _, kind := range kinds {
				counts[kind%3]++
			}
			for _, value := range []func(i int) float64{
				func(i int) float64 { return random[i] },
				func(i int) float64 { return 1 + float64(n-i)*0x1p-52 }, // the last come first, and only the lowest bits differ
				func(i int) float64 { return float64(i % 3) },
			} {
				rows := gputest.Make(2*n, value)
				want := stably(n, func(i, j int64) int {
					return cmp.Or(cmp.Compare(kinds[j]%2, kinds[i]%2), cmp.Compare(ranks[kinds[j]/2], ranks[kinds[i]/2]), compareFloats(rows[2*i], rows[2*j]))
				})[:k]
				seconds, seen := convert(want, func(i int64) float64 { return max(rows[2*i+1], 0) }), gputest.Upload(t, dev, []uint32{0, 0})
				gputest.Must(t, run(kinds, rows, gputest.Expect(t, dev, want, 1), gputest.Expect(t, dev, seconds, 0), seen))
				gputest.Equal(t, seen, counts)
			}
		}
	})
}

func TestSelectFaultsAndLimits(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const k = 300
		run := func(n int, lastKind int32) error {
			kinds := gputest.Make(n, func(i int) int32 { return 1 + int32(i/(n-1))*(lastKind-1) })
			return cmp.Or(SelectRecords(dev, k, gputest.Upload(t, dev, []int16{1, 2}), gputest.Upload(t, dev, kinds), gputest.Upload(t, dev, make([]float64, 2*n)),
				gputest.Alloc[int64](t, dev, k), gputest.Alloc[float64](t, dev, k), gputest.Upload(t, dev, []uint32{0, 0})), dev.Sync())
		}
		gputest.Fails(t, run(k-1, 1), gpu.ErrArgument, "at selects 300 items, but there are only 299")
		gputest.Must(t, run(2*k, 0))
		gputest.Fails(t, run(2*k, 2), gpu.ErrFault, "index out of range") // in an item that is dropped
		gputest.Must(t, dev.SetScratchLimit(k))
		gputest.Fails(t, run(2*k, 0), gpu.ErrOutOfMemory, "scratch")
	})
}

func TestSelectOne(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for n, want := range map[int]int64{1: 0, 255: 254, 256: 0, 70_001: 70_001 % 256} {
			gputest.Must(t, FirstByte(dev, n, gputest.Expect(t, dev, []int64{want}, 0)))
		}
	})
}
