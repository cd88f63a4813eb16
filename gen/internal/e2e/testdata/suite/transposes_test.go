package suite

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// stacks adds batches of tiny, thin and large matrices to the planes.
func stacks(dev *gpu.Device) []gputest.Grid {
	return append(planes(dev), []gputest.Grid{
		{0, 200, 200}, {5000, 1, 1}, {3001, 2, 2}, {1001, 3, 5}, {700, 7, 1}, {9, 1, 700}, {5, 2, 2048}, {5, 2048, 2}, {3, 32, 33}, {3, 65, 127}, {2, 256, 272},
	}...)
}

func TestFlip(t *testing.T) {
	tests := map[int]func(*testing.T, *gpu.Device){1: testFlip[uint8], 2: testFlip[int16], 8: testFlip[int64]}
	eachSize(t, 2, []int{1, 8, 2}, func(t *testing.T, dev *gpu.Device, bytes int) { tests[bytes](t, dev) })
}

func testFlip[T uint8 | int16 | int64](t *testing.T, dev *gpu.Device) {
	eachShape(t, stacks(dev), func(t *testing.T, g gputest.Grid, offset int) {
		x := gputest.Random[T](1, g.Len())
		in, want := gputest.View(t, dev, x, offset), gputest.Make(len(x), func(i int) T { return x[g.Source(i)] })
		for _, offset := range gputest.Offsets {
			gputest.Must(t, Flip(dev, g[0], g[1], g[2], in, gputest.Expect(t, dev, want, offset)))
		}
	})
}

func TestFlipPixels(t *testing.T) {
	// Items of 300 bytes are too large for a tile in shared memory.
	eachSize(t, 2, []int{3, 300, 1, 4, 33, 256}, func(t *testing.T, dev *gpu.Device, n int) {
		eachShape(t, planes(dev), func(t *testing.T, g gputest.Grid, offset int) {
			if g.Len()*n > 2e6 {
				return
			}
			x, tint, y := gputest.Random[uint8](1, g.Len()*n), gputest.Random[uint8](2, n), gputest.Output[uint8](t, dev, g.Len()*n, offset)
			gputest.Must(t, FlipPixels(dev, n, g[1], g[2], gputest.View(t, dev, x, offset), gputest.Upload(t, dev, tint), y))
			gputest.Equal(t, y, gputest.Make(len(x), func(i int) uint8 {
				from := g.Source(i / n)
				return x[from*n+n-1-i%n] + tint[i%n] + uint8(from/g[2]-2*(from%g[2]))
			}))
		})
	})
}

func TestMixedTranspose(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q := gputest.Stream(t, dev)
		eachShape(t, stacks(dev), func(t *testing.T, g gputest.Grid, offset int) {
			n := g.Len()
			a, b, total := gputest.Make(n, func(i int) uint8 { return uint8(1 + i%251) }), gputest.Random[int32](1, n), gputest.Random[int16](2, n)
			totalBuf, place := gputest.View(t, q, total, offset), gputest.Output[int32](t, q, n, 0)
			launch := func() error {
				return MixedTranspose(q, g[0], g[1], g[2], gputest.View(t, q, a, offset), gputest.Upload(t, q, b), totalBuf, place)
			}
			gputest.Must(t, launch())
			gputest.Equal(t, totalBuf, gputest.Make(n, func(i int) int16 { return total[i] + int16(b[g.Source(i)]/int32(a[g.Source(i)])) }))
			gputest.Equal(t, place, gputest.Make(n, func(i int) int32 {
				if a[g.Source(i)]%4 == 0 {
					return 0
				}
				return placeOf(g, g.Source(i))
			}))
			if n > 0 {
				a[offset*(n-1)] = 0
				gputest.Must(t, launch())
				gputest.Fails(t, q.Sync(), gpu.ErrFault, faultAt("transposes.yaml", "divided", zeroDivisor))
			}
		})
	})
}

func TestTransposePast32Bits(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		const n = 65552 * 65536
		x, y := farPair(t, dev, n)
		for _, g := range []gputest.Grid{{1, 65552, 65536}, {1, n / 2, 2}, {1, 2, n / 2}, {1, n, 1}, {n / 32, 4, 8}, {4097, 1024, 1024}} {
			gputest.Must(t, Flip(dev, g[0], g[1], g[2], x, y))
			checkFar(t, y, func(i int) uint8 { return uint8(g.Source(i) % 251) })
		}
	})
}
