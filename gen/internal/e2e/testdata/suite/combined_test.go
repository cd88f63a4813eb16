package suite

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A grid is the input of the kernels that have a shape.
type grid struct {
	height, width, n, offset int
	x                        []float32
	keys                     []uint8
	table                    []int32
	xBuf                     *gpu.Buffer[gpu.Float16]
	keysBuf                  *gpu.Buffer[uint8]
	tableBuf                 *gpu.Buffer[int32]
}

func eachGrid(t *testing.T, test func(t *testing.T, dev *gpu.Device, g grid)) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		shapes := [][2]int{{0, 5}, {5, 0}, {1, 1}, {3, 5}, {32, 32}, {1025, 1}, {1, 4097}, {523, 511}}
		if gputest.IsGPU(dev) {
			shapes = append(shapes, [2]int{1500, 1409})
		}
		for i, shape := range shapes {
			t.Run(fmt.Sprint(shape), func(t *testing.T) {
				n := shape[0] * shape[1]
				g := grid{height: shape[0], width: shape[1], n: n, offset: i % 2, keys: gputest.Random[uint8](2, 3*n), table: gputest.Random[int32](3, 256)}
				halves := gputest.Random[gpu.Float16](1, n)
				g.x = widened(halves)
				g.xBuf, g.keysBuf, g.tableBuf = gputest.View(t, dev, halves, g.offset), gputest.View(t, dev, g.keys, g.offset), gputest.Upload(t, dev, g.table)
				test(t, dev, g)
			})
		}
	})
}

func widened(x []gpu.Float16) []float32 {
	return gputest.Make(len(x), func(i int) float32 { return x[i].Float32() })
}

func (g grid) twice() []gpu.BFloat16 {
	return gputest.Make(g.n, func(i int) gpu.BFloat16 { return gpu.ToBFloat16(2 * g.x[i]) })
}

func (g grid) weighted() (total int64) {
	for i := range g.n {
		total += int64(g.table[g.keys[3*i+1]]) * int64(3*(i/g.width)+i%g.width)
	}
	return total
}

func bounds(x []float32) (least, greatest float32) {
	if len(x) == 0 {
		return float32(math.Inf(1)), float32(math.Inf(-1))
	}
	return slices.Min(x), slices.Max(x)
}

func TestMixedReduce(t *testing.T) {
	eachGrid(t, func(t *testing.T, dev *gpu.Device, g grid) {
		marks := gputest.Random[int16](4, 2*g.n)
		twice, marksBuf := gputest.Expect(t, dev, g.twice(), g.offset), gputest.Mirror(t, dev, marks, 0)
		keys, weighted := uint8(0), g.weighted()+int64(g.width)
		for i := range g.n {
			marks[2*i], marks[2*i+1] = marks[2*i+1], marks[2*i]+1
			keys += g.keys[3*i] + g.keys[3*i+2]
			weighted += int64(marks[2*i+1])
		}
		lo, hi := bounds(g.x)
		least, greatest := gputest.Expect(t, dev, []gpu.Float16{gpu.ToFloat16(lo)}, 1), gputest.Expect(t, dev, []float32{hi}, 0)
		longs := gputest.Expect(t, dev, []int64{gputest.First(g.x, lo), gputest.First(g.x, hi), weighted}, 0)
		gputest.Must(t, MixedReduce(dev, g.height, g.width, g.xBuf, g.keysBuf, g.tableBuf, twice, marksBuf,
			least, greatest, longs.Slice(0, 1), longs.Slice(1, 2), gputest.Expect(t, dev, []uint8{keys}, 1), longs.Slice(2, 3)))
	})
}

func TestMixedScan(t *testing.T) {
	eachGrid(t, func(t *testing.T, dev *gpu.Device, g grid) {
		marks := gputest.Random[int16](4, 2*g.n)
		marksBuf, positives, mark, key := gputest.Mirror(t, dev, marks, 0), 0, int16(0), uint8(0)
		counts := gputest.Make(g.n, func(i int) gpu.BFloat16 {
			mark, key = mark+marks[2*i]+1, key+g.keys[3*i]
			marks[2*i], marks[2*i+1] = mark, int16(key)
			if g.x[i] > 0 {
				positives++
			}
			return gpu.ToBFloat16(float32(positives))
		})
		_, hi := bounds(g.x)
		counted, longs := gputest.Expect(t, dev, counts, g.offset), gputest.Expect(t, dev, []int64{gputest.First(g.x, hi), g.weighted()}, 0)
		gputest.Must(t, MixedScan(dev, g.height, g.width, g.xBuf, g.keysBuf, g.tableBuf, counted, marksBuf, longs.Slice(0, 1), longs.Slice(1, 2)))
	})
}

func TestTotalIsNoItem(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{0, 3, 20000} {
			cards := gputest.Random[int32](1, n)
			y, count := gputest.Expect(t, dev, cards, 0), gputest.Expect(t, dev, []int32{int32(n)}, 0)
			gputest.Must(t, Deal(dev, gputest.Upload(t, dev, slices.Repeat([]int32{1}, n)), gputest.Upload(t, dev, cards), y, count))
		}
	})
}

func TestResultMayFault(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q := gputest.Stream(t, dev)
		y, share := gputest.Output[int32](t, q, 2, 0), gputest.Output[int32](t, q, 1, 0)
		gputest.Must(t, ShareOut(q, gputest.Upload(t, q, []int32{1, 2}), y, share))
		gputest.Fails(t, q.Sync(), gpu.ErrFault, zeroDivisor)
		gputest.Must(t, ShareOut(q, gputest.Upload(t, q, []int32{1, 6}), y, share))
		gputest.Equal(t, share, []int32{15})
	})
}

func TestUpdatedOnce(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 40001
		halves := func(scale, shift int) []gpu.Float16 {
			return gputest.Make(n, func(i int) gpu.Float16 { return gpu.ToFloat16(float32(i%7*scale + shift)) })
		}
		x, y, total := gputest.Upload(t, dev, halves(1, 0)), gputest.Output[float32](t, dev, n, 0), gputest.Output[float32](t, dev, 1, 0)
		gputest.Must(t, UpdateReduce(dev, x, total))
		gputest.Must(t, UpdateScan(dev, x, y))
		var first, second float32
		gputest.Equal(t, y, gputest.Make(n, func(i int) float32 {
			first, second = first+float32(i%7*2), second+float32(i%7*4+2)
			return second
		}))
		gputest.Equal(t, total, []float32{first})
		gputest.Equal(t, x, halves(4, 3))
	})
}

func TestStages(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const rows, width = 1001, 6
		noise := gputest.Random[uint8](1, rows*width)
		x, s := gputest.Make(rows*width, func(i int) int32 { return int32(noise[i] % 9) }), gputest.Make(rows, func(r int) int32 { return int32(r%7 - 3) })
		y := make([]int32, len(x))
		gputest.Must(t, Stages(dev, gputest.Upload(t, dev, x), gputest.Expect(t, dev, y, 0), gputest.Mirror(t, dev, s, 0)))
		for r := range rows {
			row := x[r*width:][:width]
			v := max(s[r]*slices.Min(row), s[r]*slices.Max(row))
			if s[r] = v + (runningTotals(row)[width-1]+width)*slices.Min(row); v < 0 {
				continue
			}
			s[r]++
			for c, divisor := range row {
				if divisor != 0 {
					y[r*width+c] = s[r] / divisor
				}
			}
		}
	})
}

func TestMixedColumns(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachRowShape(t, dev, []int{1, 101, 520, 40000}, []int{2, 16, 36, 1023, 8192, 33001, 1<<20 + 2}, func(t *testing.T, width, rows, offset int) {
			halves, weights, table := gputest.Random[gpu.Float16](1, rows*width), gputest.Random[int16](2, width), gputest.Random[int32](3, 256)
			keys, tally, marks := gputest.Random[uint8](4, rows), gputest.Random[int32](5, rows), gputest.Random[int32](6, rows*width)
			for r := 1; r < rows; r += 3 {
				halves[r*width+r/3%width] = gpu.ToFloat16(float32(math.NaN()))
				halves[r*width+r*7919%width] = gpu.ToFloat16(float32(math.NaN()))
			}
			high, least := make([]int64, rows), make([]gpu.BFloat16, rows)
			gputest.Must(t, MixedColumns(dev, width, gputest.View(t, dev, halves, 3*offset), gputest.View(t, dev, weights, rows%2),
				gputest.Upload(t, dev, table), gputest.Upload(t, dev, keys),
				gputest.Mirror(t, dev, tally, offset), gputest.Mirror(t, dev, marks, offset),
				gputest.Expect(t, dev, high, offset), gputest.Expect(t, dev, least, offset)))
			for r := range rows {
				x, row := widened(halves[r*width:][:width]), marks[r*width:][:width]
				tally[r] += table[keys[r]]
				for c := range row {
					tally[r] += (row[c] + 1) * int32(weights[c])
				}
				for c := range row {
					row[c] += 1 + tally[r] + int32(3*r+5*c+r*width+c)
				}
				high[r], least[r] = gputest.First(x, slices.Max(x))+int64(slices.Max(row))<<32+int64(r), gpu.ToBFloat16(slices.Min(x))
			}
		})
	})
}

// Every float sum here is exact, so the order of adding does not show.
func TestMixedBins(t *testing.T) {
	eachGrid(t, func(t *testing.T, dev *gpu.Device, g grid) {
		signed, cells, long, huge := gputest.Random[int32](4, 256), gputest.Random[uint32](5, 35), gputest.Random[int64](6, 256), gputest.Random[uint64](7, 65536)
		single, double := []float32{1, 2, 3}, slices.Repeat([]float64{0.5}, 256*300)
		gputest.Must(t, MixedBins(dev, g.height, g.width, g.xBuf, g.keysBuf, g.tableBuf, gputest.Expect(t, dev, g.twice(), g.offset),
			gputest.Mirror(t, dev, signed, 1), gputest.Mirror(t, dev, cells, 1), gputest.Mirror(t, dev, long, 1),
			gputest.Mirror(t, dev, huge, 1), gputest.Mirror(t, dev, single, 1), gputest.Mirror(t, dev, double, 1)))
		for i, x := range g.x {
			keys := g.keys[3*i:][:3]
			signed[keys[0]] += g.table[keys[1]]
			cells[i/g.width%5*7+i%g.width%7]++
			for _, k := range keys {
				long[k] += int64(g.table[k]) << 20
			}
			huge[int(keys[0])*256+int(keys[2])] += 1<<40 + uint64(i)
			if single[keys[1]%3] -= 0.5; x > 0 {
				single[keys[1]%3] += 1.5
			}
			double[int(keys[2])*300] += float64(x)
		}
	})
}

// The open length passes from 32 copies in shared memory to one, and to none.
func TestCountKeys(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 300007
		q, sizes := gputest.Stream(t, dev), []int{3, 100000}
		if gputest.IsGPU(dev) {
			sizes = append(sizes, 1, 129, 4096, 6144, 6145)
		}
		noise := gputest.Random[uint32](1, n)
		for _, bins := range sizes {
			for i, length := range []int{1, 128, 129, 1000, 4096, 4097, 32769, 100000} {
				used := min(bins, length)
				keys := gputest.Make(n, func(j int) int32 { return int32(used - 1 - i%2*int(noise[j]%uint32(used))) })
				fixed, open := gputest.Random[uint32](2, bins), gputest.Random[int32](3, length)
				k, fixedBuf, openBuf := gputest.Upload(t, q, keys), gputest.Upload(t, q, fixed), gputest.Upload(t, q, open)
				gputest.Must(t, CountKeys(q, bins, k, fixedBuf, openBuf))
				for _, key := range keys {
					fixed[key]++
					open[key] += key
				}
				gputest.Equal(t, fixedBuf, fixed)
				gputest.Equal(t, openBuf, open)

				gputest.Must(t, gpu.Fill(q, k.Slice(n-1-i*40000, n-i*40000), []int32{int32(used), -1}[i%2]))
				gputest.Must(t, CountKeys(q, bins, k, fixedBuf, openBuf))
				gputest.Fails(t, q.Sync(), gpu.ErrFault, badIndex)
				gputest.Must(t, fixedBuf.Write(fixed))
				gputest.Must(t, openBuf.Write(open))
			}
			// With no bins, every index is out of range.
			gputest.Must(t, CountKeys(q, bins, gputest.Upload(t, q, []int32{0}), gputest.Output[uint32](t, q, bins, 0), gputest.Output[int32](t, q, 0, 0)))
			gputest.Fails(t, q.Sync(), gpu.ErrFault, badIndex)
		}
	})
}
