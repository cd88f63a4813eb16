package suite

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// smallDigests gives the digest of each prefix of x, the empty one too, from one plain loop.
func smallDigests(x []uint32) []uint32 {
	var (
		last, value uint32
		rises       uint16
	)
	scale, digests := uint32(1), []uint32{3}
	for i, v := range x {
		if v != 0 {
			last = v
		}
		scale, value = scale*(v|1), value*(v|1)+v
		if i > 0 && int8(x[i-1]) < int8(v) {
			rises++
		}
		digests = append(digests, last+3*scale+5*value+7*uint32(int8(x[0]))+1001*uint32(int8(v))+100003*uint32(rises)+11)
	}
	return digests
}

func largeDigests(x []uint32) []uint32 {
	var values [32]uint32
	scale := uint32(1)
	return gputest.Make(len(x)+1, func(n int) (digest uint32) {
		if n > 0 {
			v := x[n-1]
			scale *= v | 1
			for i := range values {
				values[i] = values[i]*(v|1) + v + uint32(i)
			}
		}
		for _, value := range values {
			digest = 31*digest + scale + 5*value
		}
		return digest
	})
}

// foldInput has zeros, and none of the values that fault.
func foldInput(n int) []uint32 {
	x := gputest.Random[uint32](1, n)
	for i, v := range x {
		if v%5 == 0 || v < 16 {
			x[i] = 0
		}
	}
	return x
}

func TestOrderedReduce(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			x := foldInput(n)
			in, totals := gputest.View(t, dev, x, offset), gputest.Output[uint32](t, dev, 2, 0)
			gputest.Must(t, OrderedReduceSmall(dev, in, totals.Slice(0, 1)))
			gputest.Must(t, OrderedReduceLarge(dev, in, totals.Slice(1, 2)))
			gputest.Equal(t, totals, []uint32{smallDigests(x)[n], largeDigests(x)[n]})
		})
	})
}

func TestOrderedScan(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			x := foldInput(n)
			in, y, totals := gputest.View(t, dev, x, offset), gputest.Output[uint32](t, dev, n, 0), gputest.Output[uint32](t, dev, 2, 0)
			gputest.Must(t, OrderedScanLarge(dev, in, y, totals.Slice(1, 2)))
			gputest.Must(t, OrderedScanSmall(dev, in, in, totals.Slice(0, 1)))
			small, large := smallDigests(x), largeDigests(x)
			gputest.Equal(t, in, small[1:])
			gputest.Equal(t, y, large[1:])
			gputest.Equal(t, totals, []uint32{small[n], large[n]})
		})
	})
}

func TestScanTiers(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const tile = 128
		tiers, lengths := []int{1, 32, 1024}, []int{0}
		if gputest.IsGPU(dev) {
			tiers = append(tiers, 32768)
		}
		for _, tiles := range tiers {
			lengths = append(lengths, tiles*tile-1, tiles*tile, tiles*tile+1, (tiles+1)*tile+1, (2*tiles+33)*tile+7)
		}
		x := foldInput(slices.Max(lengths))
		want := make([]uint32, len(x)+1)
		for i, v := range x {
			want[i+1] = want[i]*(v|1) + v
		}
		in := gputest.Upload(t, dev, x)
		for _, n := range lengths {
			gputest.Must(t, ShortTiles(dev, in.Slice(0, n), gputest.Expect(t, dev, want[:n], 0), gputest.Expect(t, dev, want[n:n+1], 0)))
		}
	})
}

// eachRowShape runs test on few rows and on many. Each width costs a build, so a
// CPU takes one for each plan: staged, held, and split or loop.
func eachRowShape(t *testing.T, dev *gpu.Device, widths, onGPU []int, test func(t *testing.T, width, rows, offset int)) {
	elements := 40000
	if gputest.IsGPU(dev) {
		widths, elements = slices.Concat(widths, onGPU), 1<<19
	}
	for _, width := range widths {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			t.Parallel()
			counts := []int{0, 1, 1, 3, elements/width + 5}
			if gputest.IsGPU(dev) && width > 1<<12 && width < 1<<16 {
				counts = append(counts, 200) // more than there are multiprocessors
			}
			for i, rows := range counts {
				t.Run(fmt.Sprint(rows), func(t *testing.T) { test(t, width, rows, i%2) })
			}
		})
	}
}

func TestOrderedRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachRowShape(t, dev, []int{37, 1000, 40001}, []int{1, 6, 4096, 8193, 20000, 131072, 1 << 21}, rowsTest(dev, OrderedRowsSmall, smallDigests))
	})
}

func TestLargeStateInRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachRowShape(t, dev, []int{36}, []int{3001, 9000}, rowsTest(dev, OrderedRowsLarge, largeDigests))
	})
}

type rowsKernel func(q gpu.Queue, width int, x, y, total *gpu.Buffer[uint32]) error

func rowsTest(dev *gpu.Device, kernel rowsKernel, digests func([]uint32) []uint32) func(*testing.T, int, int, int) {
	return func(t *testing.T, width, rows, offset int) {
		x, totals := foldInput(rows*width), make([]uint32, rows)
		in, total := gputest.Mirror(t, dev, x, offset), gputest.Expect(t, dev, totals, offset)
		gputest.Must(t, kernel(dev, width, in, in, total))
		for r := range rows {
			row := x[r*width:][:width]
			digest := digests(row)[width]
			for i := range row {
				row[i] ^= digest
				totals[r] += row[i]
			}
		}
	}
}

// It runs alone, as it launches other tests' kernels on a stream; see TestCollectivesOnStreams.
func TestFaultsInFolds(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		q := gputest.Stream(t, dev)
		for _, c := range []struct {
			op          string
			width, rows int
		}{
			{"reduce", 5, 1}, {"reduce", 300007, 1}, {"scan", 5, 1}, {"scan", 300007, 1},
			{"rows", 37, 131}, {"rows", 1000, 7}, {"rows", 40001, 1}, {"rows", 40001, 9},
		} {
			n := c.width * c.rows
			x, y, total := gputest.Upload(t, q, foldInput(n)), gputest.Output[uint32](t, q, n, 0), gputest.Output[uint32](t, q, c.rows, 0)
			launch := map[string]func() error{
				"reduce": func() error { return OrderedReduceSmall(q, x, total) },
				"scan":   func() error { return OrderedScanSmall(q, x, y, total) },
				"rows":   func() error { return OrderedRowsSmall(q, c.width, x, y, total) },
			}[c.op]
			for _, at := range []int{1, n / 2, n - 1} {
				for bad, comment := range map[uint32]string{13: "join", 14: c.op} {
					place := faultAt("folds.yaml", comment, zeroDivisor)
					gputest.Must(t, gpu.Fill(q, x.Slice(at, at+1), bad))
					gputest.Must(t, launch())
					_, err := total.Download()
					gputest.Fails(t, err, gpu.ErrFault, place)
					gputest.Fails(t, q.Sync(), gpu.ErrFault, place)
				}
				gputest.Must(t, gpu.Fill(q, x.Slice(at, at+1), 0))
			}
			gputest.Must(t, launch())
			gputest.Must(t, q.Sync())
		}
	})
}
