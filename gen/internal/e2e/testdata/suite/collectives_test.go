package suite

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestSqdist(t *testing.T) { gputest.BothFloats(t, testSqdist[float32], testSqdist[float64]) }

// Small integers make the sum exact in any order, so one lost item shows.
func testSqdist[T float](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			x, y := gputest.Make(n, func(i int) T { return T(i % 3) }), gputest.Make(n, func(i int) T { return T(i%3 + 1 + i%7/6) })
			var want T
			for i := range x {
				want += (x[i] - y[i]) * (x[i] - y[i])
			}
			gputest.Must(t, Sqdist(dev, gputest.View(t, dev, x, offset), gputest.Upload(t, dev, y), gputest.Expect(t, dev, []T{want}, offset)))
		})
	})
}

func TestExtremes(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		inf, nan := float32(math.Inf(1)), float32(math.NaN())
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			checkExtremes(t, dev, gputest.Random[int32](1, n), offset, math.MaxInt32, math.MinInt32)
			checkExtremes(t, dev, gputest.Make(n, func(i int) float32 { return float32(min(i, n/2)) }), offset, inf, -inf)
		})
		for _, n := range []int{3, 70, 20011} {
			checkExtremes(t, dev, slices.Repeat([]float32{-inf}, n), 0, inf, -inf)
			checkExtremes(t, dev, slices.Repeat([]int32{math.MinInt32}, n), 0, math.MaxInt32, math.MinInt32)
			for at := 0; at < n; at += 1 + n/71 {
				x := gputest.Random[float32](1, n)
				x[0], x[at], x[min(2*at, n-1)] = inf, nan, nan
				checkExtremes(t, dev, x, 0, inf, -inf)
			}
		}
		negativeZero := float32(math.Copysign(0, -1))
		checkExtremes(t, dev, []float32{negativeZero, 0, negativeZero}, 0, inf, -inf)
		checkExtremes(t, dev, []float32{0, negativeZero, 0}, 0, inf, -inf)
	})
}

func checkExtremes[T float32 | int32](t *testing.T, dev *gpu.Device, x []T, offset int, least, greatest T) {
	t.Helper()
	for _, v := range x {
		least, greatest = min(least, v), max(greatest, v)
	}
	lo, hi := gputest.Expect(t, dev, []T{least}, 0), gputest.Expect(t, dev, []T{greatest}, 1)
	gputest.Must(t, Extremes(dev, gputest.View(t, dev, x, offset), lo, hi, gputest.Expect(t, dev, []int64{gputest.First(x, greatest)}, 0)))
}

func runningTotals(x []int32) []int32 {
	var total int32
	return gputest.Make(len(x), func(i int) int32 { total += x[i]; return total })
}

func TestRunning(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			x := gputest.Random[int32](1, n)
			in, y := gputest.View(t, dev, x, offset), gputest.Output[int32](t, dev, n, 0)
			gputest.Must(t, RunningTotal(dev, in, y))
			gputest.Must(t, RunningTotal(dev, in, in))
			gputest.Equal(t, y, runningTotals(x))
			gputest.Equal(t, in, runningTotals(x))

			zeros := 1 + n/3*offset
			gputest.Must(t, in.Write(gputest.Make(n, func(i int) int32 { return int32(min(i/zeros, 1) * (i - zeros + 5)) })))
			gputest.Must(t, RunningFirst(dev, in, y))
			gputest.Equal(t, y, gputest.Make(n, func(i int) int32 { return int32(min(i/zeros, 1) * 5) }))
		})
	})
}

func TestSoftmax(t *testing.T) {
	t.Parallel()
	for _, n := range []int{37, 4096} {
		t.Run(fmt.Sprint("float32/", n), func(t *testing.T) { testSoftmax[float32](t, n, gputest.Tolerance{Rel: 0x1p-19}) })
	}
	t.Run("float16/37", func(t *testing.T) {
		testSoftmax[gpu.Float16](t, 37, gputest.Tolerance{Abs: 0x1p-25, Rel: 0x1p-11 + 0x1p-19})
	})
}

func testSoftmax[T gpu.Float16 | float32](t *testing.T, n int, tolerance gputest.Tolerance) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for i, rows := range []int{0, 1, 2, 31, 32, 33, 64, 129} {
			noise := gputest.Random[float64](1, rows*n)
			x := gputest.Make(rows*n, func(i int) T { return gputest.FromFloat[T](200 + 3*noise[i]) }) // exp(200) overflows float32
			var want []float64
			for row := range slices.Chunk(x, n) {
				var total float64
				for _, v := range row {
					total += math.Exp(gputest.ToFloat(v))
				}
				want = append(want, gputest.Make(n, func(i int) float64 { return math.Exp(gputest.ToFloat(row[i])) / total })...)
			}
			in, y := gputest.View(t, dev, x, i%2), gputest.Output[T](t, dev, len(x), i%3)
			gputest.Must(t, Softmax(dev, n, in, y))
			gputest.Near(t, y, want, tolerance)
			gputest.Must(t, Softmax(dev, n, in, in))
			gputest.Equal(t, in, gputest.Download(t, y))
		}
	})
}

func TestCountBins(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			for _, x := range [][]float32{withEdges(n, floatEdges[float32]()), slices.Repeat([]float32{0.7}, n)} {
				want := gputest.Random[uint32](1, 256)
				counts := gputest.Mirror(t, dev, want, offset)
				for _, v := range x {
					if v >= 0 && v < 1 {
						want[int(v*256)]++
					}
				}
				gputest.Must(t, CountBins(dev, gputest.View(t, dev, x, offset), counts))
			}
		})
	})
}

// A running sum stalls at 2^24 ones. The bound is that of a pairwise sum of 2^26 values.
func TestPairwiseSums(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		n := 1 << 26
		x := gputest.Alloc[float32](t, dev, 2*n)
		x0, zeros, total := x.Slice(0, n), x.Slice(n, 2*n), gputest.Output[float32](t, dev, 1, 0)
		for v, tolerance := range map[float32]gputest.Tolerance{1: {}, 0.1: {Rel: 26 * 0x1p-24}} {
			gputest.Must(t, gpu.Fill(dev, x0, v))
			gputest.Must(t, Sqdist(dev, x0, zeros, total))
			gputest.Near(t, total, []float64{float64(n) * float64(v*v)}, tolerance)
			gputest.Must(t, FloatScan(dev, x0, x0))
			for _, end := range []int{1 << 12, 1 << 20, n / 4 * 3, n} {
				gputest.Near(t, x0.Slice(end-1, end), []float64{float64(end) * float64(v)}, tolerance)
			}
		}
	})
}

// It changes GOMAXPROCS, so it runs alone.
func TestSameBits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		n := 4096 * 37 * 3
		if gputest.IsGPU(dev) {
			n *= 20
		}
		x := gputest.Random[float32](1, n)
		zeros := gputest.Upload(t, dev, make([]float32, n))
		var first []float32
		for run, cores := range []int{1, 2, 3, 16, 2} {
			if dev.Info().ID == "go" {
				runtime.GOMAXPROCS(cores)
			}
			in, out := gputest.View(t, dev, x, run), gputest.Output[float32](t, dev, 3*n+1, run)
			gputest.Must(t, FloatScan(dev, in, out.Slice(0, n)))
			gputest.Must(t, Softmax(dev, 37, in, out.Slice(n, 2*n)))
			gputest.Must(t, Softmax(dev, 4096, in, out.Slice(2*n, 3*n)))
			gputest.Must(t, Sqdist(dev, in, zeros, out.Slice(3*n, 3*n+1)))
			if run == 0 {
				first = gputest.Download(t, out)
			} else {
				gputest.Equal(t, out, first)
			}
		}
	})
}

// Each stream's launches need scratch memory while those of the others run.
// PoCL 3.1 aborts if a kernel's first grid of over 65,535 threads starts while a smaller
// one runs on another queue. So this runs alone, and the largest launches come first.
func TestCollectivesOnStreams(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		largest, ends := gputest.Output[int32](t, dev, 6*100003, 0), gputest.Output[int32](t, dev, 2, 0)
		gputest.Must(t, RunningTotal(dev, largest, largest))
		gputest.Must(t, Extremes(dev, largest, ends.Slice(0, 1), ends.Slice(1, 2), gputest.Output[int64](t, dev, 1, 0)))
		gputest.Must(t, dev.Sync())
		var streams sync.WaitGroup
		for i := range 6 {
			streams.Go(func() {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					q, want := gputest.Stream(t, dev), gputest.Random[int32](uint64(i), 100003*(i+1))
					x, ends, at := gputest.Upload(t, q, want), gputest.Output[int32](t, q, 2, 0), gputest.Output[int64](t, q, 1, 0)
					for range 8 {
						gputest.Must(t, RunningTotal(q, x, x))
						gputest.Must(t, Extremes(q, x, ends.Slice(0, 1), ends.Slice(1, 2), at))
					}
					for range 8 {
						want = runningTotals(want)
					}
					gputest.Equal(t, x, want)
					gputest.Equal(t, ends, []int32{slices.Min(want), slices.Max(want)})
				})
			})
		}
		streams.Wait()
	})
}

func TestCollectiveOverlaps(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		x, k := gputest.Upload(t, dev, make([]float32, 75)), gputest.Upload(t, dev, make([]int32, 3))
		gputest.Fails(t, Sqdist(dev, x, x, x.Slice(0, 1)), gpu.ErrArgument, "overlap")
		gputest.Fails(t, FloatScan(dev, x.Slice(0, 74), x.Slice(1, 75)), gpu.ErrArgument, "overlap")
		gputest.Fails(t, Softmax(dev, 37, x.Slice(0, 74), x.Slice(1, 75)), gpu.ErrArgument, "overlap")
		gputest.Fails(t, CountKeys(dev, 3, k, gputest.Output[uint32](t, dev, 3, 0), k), gpu.ErrArgument, "overlap")
		gputest.Fails(t, Sqdist(dev, x.Slice(0, 9), x.Slice(0, 9), x.Slice(9, 11)), gpu.ErrArgument, "total")
	})
}

func TestCollectivesPast32Bits(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		n := 1<<16 + 3 // a device without the room still checks the kernels
		if gputest.IsGPU(dev) && dev.Info().Memory >= 24<<30 {
			n = 1<<32 + 3
		}
		whole := gputest.Alloc[uint8](t, dev, n-3+1<<16)
		gputest.Must(t, gpu.Fill(dev, whole, 1))
		for _, width := range []int{1 << 12, whole.Len()} {
			totals := slices.Repeat([]int64{int64(width)}, whole.Len()/width)
			gputest.Must(t, FarRowSums(dev, width, whole, gputest.Expect(t, dev, totals, 0)))
		}
		x, counts, found := whole.Slice(0, n), gputest.Upload(t, dev, make([]uint64, 256)), gputest.Output[int64](t, dev, 2, 0)
		gputest.Must(t, FarBins(dev, x, counts))
		gputest.Equal(t, counts.Slice(0, 3), []uint64{0, uint64(n), 0})
		gputest.Must(t, FarScan(dev, x))
		gputest.Equal(t, whole.Slice(n-4, n+1), []uint8{0, 1, 2, 3, 1})
		gputest.Must(t, FarReduce(dev, x, found.Slice(0, 1), found.Slice(1, 2)))
		gputest.Equal(t, found, []int64{int64(n), int64(n - 1)})
	})
}
