package suite

import (
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestRoute(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const entries = 107
		q, table := gputest.Stream(t, dev), gputest.Random[gpu.Float16](1, 3*entries)
		for i, n := range gputest.Lengths[1:] {
			// Odd places are never written, and must keep what they held.
			from, to := gputest.Make(n, func(i int) int32 { return int32(i * 5 % entries) }), gputest.Make(n, func(i int) int32 { return int32(2 * (n - 1 - i)) })
			placed, grid := gputest.Random[gpu.Float16](2, 6*n), []int64{1, 2, 3, 4}
			placedBuf, gridBuf, winner := gputest.View(t, q, placed, i%2), gputest.Upload(t, q, grid), gputest.Upload(t, q, []int32{-1})
			launch := func() error {
				return Route(q, gputest.Upload(t, q, from), gputest.Upload(t, q, to), gputest.View(t, q, table, i%2), placedBuf, gridBuf, winner)
			}
			gputest.Must(t, launch())
			for j, at := range to {
				copy(placed[3*at:][:3], table[3*from[j]:])
				placed[3*at+1] = gpu.ToFloat16(placed[3*at+1].Float32() + entries%100)
				grid[2+from[j]%2] += int64(at)
			}
			gputest.Equal(t, placedBuf, placed)
			gputest.Equal(t, gridBuf, grid)
			if got := gputest.Download(t, winner)[0]; !slices.Contains(to, got) {
				t.Errorf("no item wrote %d", got)
			}

			// Each index is one past the entries, though within the elements.
			to[n/2] = int32(2 * n)
			gputest.Must(t, launch())
			gputest.Fails(t, q.Sync(), gpu.ErrFault, faultAt("effects.yaml", "to", badIndex))
			from[n/2] = entries
			gputest.Must(t, launch())
			gputest.Fails(t, q.Sync(), gpu.ErrFault, faultAt("effects.yaml", "from", badIndex))
		}
		one, halves, grid := gputest.Upload(t, q, []int32{0}), gputest.Upload(t, q, table), gputest.Output[int64](t, q, 2, 0)
		winner := gputest.Output[int32](t, q, 1, 0)
		gputest.Fails(t, Route(q, one, one, halves.Slice(0, 3), halves.Slice(3, 7), grid, winner), gpu.ErrArgument, "placed has 4 elements, want a multiple of 3")
		gputest.Fails(t, Route(q, one, one, halves.Slice(0, 3), halves.Slice(3, 6), grid, one), gpu.ErrArgument, "winner overlaps from")
	})
}

func TestSift(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q := gputest.Stream(t, dev)
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			x, bins := gputest.Random[uint32](1, n), make([]uint32, 3)
			var kept []uint32
			var most uint32
			for i, v := range x {
				if bins[0], most = bins[0]+v, max(most, v); v%3 == 0 {
					kept, bins[2] = append(kept, v, uint32(i)), bins[2]+1
				}
				for step := range v % 4 {
					bins[1] += bins[2] + step
				}
			}
			in, keptBuf := gputest.View(t, q, x, offset), gputest.Output[uint32](t, q, len(kept), offset)
			binsBuf, totals := gputest.Upload(t, q, make([]uint32, 3)), gputest.Output[uint32](t, q, 2, offset)
			gputest.Must(t, Sift(q, in, keptBuf, binsBuf, totals))
			gputest.Equal(t, keptBuf, kept)
			gputest.Equal(t, binsBuf, bins)
			gputest.Equal(t, totals, []uint32{bins[2], most})
			if len(kept) > 0 {
				gputest.Must(t, Sift(q, in, keptBuf.Slice(2, len(kept)), binsBuf, totals))
				gputest.Fails(t, q.Sync(), gpu.ErrFault, faultAt("effects.yaml", "sift", badIndex))
			}
		})
	})
}

func TestPixels(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachShape(t, planes(dev), func(t *testing.T, g gputest.Grid, offset int) {
			n, x := g.Len(), gputest.Random[uint8](1, 3*g.Len())
			packed := gputest.Make(n, func(i int) uint32 { return uint32(x[3*i]) | uint32(x[3*i+1])<<8 | uint32(x[3*i+2])<<16 })
			var y []uint32
			totals, bins := []uint32{0, math.MaxUint32}, make([]uint32, 4)
			hashes := gputest.Make(n, func(i int) (hash uint32) {
				for j := range 15 {
					hash = 31*hash + gputest.Neighbour(packed, g, "wrap", i, 0, j/5-1, j%5-2)
				}
				y, totals[0], totals[1] = append(y, hash, uint32(x[3*i+int(hash%3)])), totals[0]+hash, min(totals[1], hash)
				bins[hash%4]++
				return hash
			})
			high := []int64{firstGreatest(gputest.Make(n, func(i int) uint32 { return hashes[i] >> 28 }))}
			binsBuf := gputest.Upload(t, dev, make([]uint32, 4))
			gputest.Must(t, Pixels(dev, g[1], g[2], gputest.View(t, dev, x, offset), gputest.Expect(t, dev, y, offset),
				gputest.Expect(t, dev, totals, offset), gputest.Expect(t, dev, high, 0), binsBuf, gputest.Expect(t, dev, reversed(hashes), 0)))
			gputest.Equal(t, binsBuf, bins)
		})
	})
}

func TestOrderedStencil(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		grids := []gputest.Grid{{2, 0, 2}, {1, 1, 1}, {3, 5, 127}, {2, 3, 128}, {5, 2, 129}, {300, 70, 1}, {9, 11, 1031}}
		eachShape(t, grids, func(t *testing.T, g gputest.Grid, offset int) {
			x, visits, last := gputest.Random[uint32](1, g.Len()), gputest.Upload(t, dev, []uint32{0}), gputest.Output[uint32](t, dev, 1, 0)
			gputest.Must(t, OrderedStencil(dev, g[0], g[1], g[2], gputest.View(t, dev, x, offset), visits, last))
			gputest.Equal(t, visits, []uint32{uint32(len(x))})
			gputest.Equal(t, last, []uint32{followed(gputest.Make(len(x), func(i int) uint32 {
				return gputest.Neighbour(x, g, "zero", i, -1, 0, -1) + 3*gputest.Neighbour(x, g, "zero", i, 1, 0, 1)
			}), 1)})
		})
	})
}

// These are the known answers for philox4x32 with 10 rounds, which Random123 publishes.
func TestPhilox(t *testing.T) {
	const ones = math.MaxUint32
	counters := []uint32{0, 0, 0, 0, ones, ones, ones, ones, 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}
	keys := []uint32{0, 0, ones, ones, 0xa4093822, 0x299f31d0}
	want := []uint32{
		0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8,
		0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd,
		0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1,
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, Blocks(dev, gputest.Upload(t, dev, counters), gputest.Upload(t, dev, keys), gputest.Expect(t, dev, want, 0)))
	})
}
