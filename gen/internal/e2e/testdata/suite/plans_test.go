package suite

import (
	"slices"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestWholeTiles(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 6 * 1024 * 3
		x := gputest.Random[int32](1, n)
		for _, offset := range gputest.Offsets {
			y := gputest.Output[int32](t, dev, n, offset)
			gputest.Must(t, WholeTiles(dev, gputest.Upload(t, dev, x), y))
			gputest.Equal(t, y, gputest.Make(n, func(i int) int32 { return x[i] + int32(i/3072*1e6+i/3%1024*100+i%3) }))
			gputest.Fails(t, WholeTiles(dev, y.Slice(1, n), y.Slice(1, n)), gpu.ErrArgument)
		}
	})
}

func TestCopies(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, shape := range [][3]int{{1, 1, 1}, {5, 0, 2}, {9000, 1, 1}, {1000, 3, 3}, {7, 11, 255}, {2, 70001, 1}} {
			d, h, w := shape[0], shape[1], shape[2]
			x := gputest.Random[int16](1, d*h*w)
			want := gputest.Make(len(x), func(i int) int16 {
				if x[i]%3 == 0 {
					return 0
				}
				return int16(uint8(w+1)) + 2*x[i] + int16(i/(h*w)*400+i/w%h*20+i%w-i)
			})
			for _, offset := range gputest.Offsets {
				in, y, untouched := gputest.Upload(t, dev, x), gputest.Output[int16](t, dev, len(x), 0), gputest.Output[int16](t, dev, len(x), offset)
				gputest.Must(t, Copies(dev, d, int32(h), uint8(w), in, y, untouched))
				gputest.Equal(t, y, want)
				gputest.Equal(t, in, x)
				gputest.Equal(t, untouched, make([]int16, len(x)))
				gputest.Must(t, Copies(dev, d, int32(h), uint8(w), in, in, untouched))
				gputest.Equal(t, in, want)
			}
		}
		one := gputest.Output[int16](t, dev, 1, 0)
		gputest.Fails(t, Copies(dev, 1, 1, 1, gputest.Output[int16](t, dev, 1, 0), one, one), gpu.ErrArgument, "overlap")
	})
}

func TestMixedRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{5, 16} {
			checkMixedRows(t, dev, n, 1001)
		}
	})
}

func checkMixedRows(t *testing.T, dev *gpu.Device, n, items int) {
	t.Helper()
	weights, step, x := gputest.Random[gpu.Float16](1, 2*n), gputest.Random[int16](2, items), gputest.Random[gpu.BFloat16](3, items*n)
	for _, offset := range gputest.Offsets {
		rows, odd := gputest.View(t, dev, x, offset), gputest.Output[bool](t, dev, items*3, offset)
		gputest.Must(t, MixedRows(dev, n, gputest.View(t, dev, weights, offset), gputest.Upload(t, dev, step), rows, odd))
		gputest.Equal(t, rows, gputest.Make(len(x), func(i int) gpu.BFloat16 {
			return gpu.ToBFloat16(x[i].Float32() + weights[int(step[i/n]&1)*n+i%n].Float32())
		}))
		gputest.Equal(t, odd, gputest.Make(items*3, func(i int) bool { return step[i/3] >= 0 && i%3 == i/3%3 }))
	}
}

// Less scratch means fewer blocks, then one thread a block, and then an error.
func TestScratchLimit(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const n = 1000
		for _, limit := range []int64{256 << 20, 200_000, 10_000} {
			gputest.Must(t, dev.SetScratchLimit(limit))
			checkMixedRows(t, dev, n, 150)
		}
		if dev.Info().ID == "go" {
			return // it works in ordinary memory
		}
		gputest.Must(t, dev.SetScratchLimit(1000))
		err := MixedRows(dev, n, gputest.Output[gpu.Float16](t, dev, 2*n, 0), gputest.Output[int16](t, dev, 1, 0),
			gputest.Output[gpu.BFloat16](t, dev, n, 0), gputest.Output[bool](t, dev, 3, 0))
		gputest.Fails(t, err, gpu.ErrOutOfMemory, "scratch", "1000")
	})
}

func TestLongRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 1900
		x := gputest.Random[uint8](1, 300*n)
		rows := gputest.Mirror(t, dev, x, 1)
		gputest.Must(t, LongRows(dev, rows))
		for i := range x {
			if i%n != 0 {
				x[i] += x[i-1]
			}
		}
		gputest.Fails(t, LongRows(dev, rows.Slice(0, n+1)), gpu.ErrArgument)
	})
}

func TestPagedRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{4, 600} {
			var xs []*gpu.Buffer[int32]
			var ys []*gpu.Buffer[int64]
			for page, items := range []int{0, 3, 1, 0, 600, 129, 0} {
				x := gputest.Random[int32](uint64(page), items*n)
				xs = append(xs, gputest.View(t, dev, x, page%2))
				sums := gputest.Make(items, func(item int) (sum int64) {
					x[item*n+item%n] = int32(page)
					for i, v := range x[item*n:][:n] {
						sum += int64(v) * int64(i+1)
					}
					return sum
				})
				ys = append(ys, gputest.Expect(t, dev, sums, page%3))
			}
			gputest.Must(t, PagedRows(dev, n, gputest.Batch(t, dev, xs...), gputest.Batch(t, dev, ys...)))
		}
	})
}

// Many goroutines ask for a size that no launch has used yet.
func TestOpenSizes(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const m, k, items = 3, 5, 100
		x := withEdges(items*m*k, floatEdges[float64]())
		in, rows := gputest.Upload(t, dev, x), gputest.SortedRows(x, k)
		want := gputest.Make(len(x), func(i int) float64 { return rows[i/(m*k)*m*k+i%m*k+i/m%k] })
		ys := gputest.Make(32, func(int) *gpu.Buffer[float64] { return gputest.Expect(t, dev, want, 0) })
		var group sync.WaitGroup
		for _, y := range ys {
			group.Go(func() {
				if err := TwoSizes(dev, m, k, in, y); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		for _, sizes := range [][2]int{{1, 5}, {5, 3}, {0, 5}, {3, 1}, {3, 50}, {3, -5}} {
			gputest.Fails(t, TwoSizes(dev, sizes[0], sizes[1], in, ys[0]), gpu.ErrArgument)
		}
	})
}

func TestPast32Bits(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.NeedGPU(t, dev, 24<<30)
		const n = 1<<32 + 100_001 // a multiple of 3
		all := gputest.Alloc[uint8](t, dev, n)
		count := func(i int) uint8 { return uint8(i % 251) }
		gputest.Must(t, CountUp(dev, all.Slice(1, n)))
		checkFar(t, all, func(i int) uint8 { return count(max(i-1, 0)) })
		gputest.Must(t, CountUp(dev, all))
		checkFar(t, all, count)

		y := gputest.Output[uint8](t, dev, 2, 0)
		gputest.Must(t, FarLookup(dev, all, gputest.Upload(t, dev, []int64{1, n - 5}), y))
		gputest.Equal(t, y, []uint8{count(n - 1), 5})

		gputest.Must(t, FarRows(dev, all))
		checkFar(t, all, func(i int) uint8 { return [3]uint8{count(i + 2), count(i), count(i-2) + uint8(i/3%7)}[i%3] })
	})
}

func TestAwkwardNames(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 3000
		all := func(v int32) *gpu.Buffer[int32] { return gputest.Upload(t, dev, slices.Repeat([]int32{v}, n)) }
		y := gputest.Output[int32](t, dev, n, 0)
		gputest.Must(t, Kernel(dev, 2, n, 1, 2, 3, 4, 5, all(6).Slice(0, 2), all(7), 8,
			all(9), all(10), 11, all(12), all(13), all(14), all(15), all(16), y))
		want := int32(n)
		for v := range int32(16) {
			want = want*3 + v + 1
		}
		gputest.Equal(t, y, slices.Repeat([]int32{want}, n))
	})
}
