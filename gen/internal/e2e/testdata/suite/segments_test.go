package suite

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

type rowsOf struct{ count, width int }

// offsetsOf starts the first row at first.
func offsetsOf[O int32 | int64](first int, lengths []int) []O {
	starts := []O{O(first)}
	for _, n := range lengths {
		starts = append(starts, starts[len(starts)-1]+O(n))
	}
	return starts
}

// eachRagged tries rows of many shapes. The buffers have so many elements, some before the first row and some after the last.
func eachRagged[O int32 | int64](t *testing.T, test func(t *testing.T, dev *gpu.Device, starts []O, elements int)) {
	r := rand.New(rand.NewPCG(1, 2))
	shapes := map[string][]int{
		"uneven": gputest.Make(3000, func(int) int { return int(math.Pow(r.Float64()+2e-4, -1.2)) - 1 }),
		"none":   nil,
		"empty":  make([]int, 9001),
		"ones":   slices.Repeat([]int{1}, 9001),
		"medium": gputest.Make(60, func(int) int { return r.IntN(4500) }),
		"gaps":   slices.Concat(make([]int, 5000), []int{70_001, 3}, make([]int, 5000), []int{8000, 0, 0}),
		"giant":  {2, 4_100_003, 1},
	}
	eachExtent(t, 3, []string{"uneven", "none", "gaps", "empty", "ones", "medium", "giant"}, func(t *testing.T, dev *gpu.Device, name string) {
		lengths := slices.Clone(shapes[name])
		if name == "giant" && !gputest.IsGPU(dev) {
			lengths[1] /= 16
		}
		starts := offsetsOf[O](len(name)%2*5003, lengths)
		test(t, dev, starts, int(starts[len(lengths)])+len(name)%3*2500)
	})
}

// scansOf returns what the kernels' exscan gives for each element of a row, and after the last.
func scansOf(x []uint32, weight func(column int) uint32) (shifts []uint32, scale, peak uint32) {
	var running, shift uint32
	scale = 1
	for column, v := range x {
		running += v * weight(column)
		shifts, peak = append(shifts, shift), max(peak, running)
		scale, shift = scale*(v|1), shift*(v|1)+running
	}
	return shifts, scale, peak
}

func TestRowScans(t *testing.T) {
	eachExtent(t, 2, []rowsOf{{301, 37}, {3, 20_011}, {0, 5}, {9, 0}, {5000, 1}, {7, 1280}, {1200, 4099}}, func(t *testing.T, dev *gpu.Device, m rowsOf) {
		if !gputest.IsGPU(dev) {
			m.count = min(m.count, 1<<18/max(m.width, 1))
		}
		x, weight, bias := gputest.Random[uint32](1, m.count*m.width), gputest.Random[uint32](2, m.width), gputest.Random[uint32](3, m.count)
		y, biases := slices.Clone(x), gputest.Mirror(t, dev, bias, 1)
		buffer := gputest.Mirror(t, dev, y, 1)
		for row := range bias {
			shifts, scale, peak := scansOf(x[row*m.width:][:m.width], func(column int) uint32 { return weight[column] })
			for column, shift := range shifts {
				y[row*m.width+column] = shift + peak + bias[row] + uint32(column)
			}
			bias[row] += scale
		}
		gputest.Must(t, RowScans(dev, m.width, buffer, gputest.Upload(t, dev, weight), biases, buffer))
	})
}

// Added one by one, a tenth would be off by a percent at the end of the longest row.
func TestRowCumsumIsAccurate(t *testing.T) {
	eachExtent(t, 1, []rowsOf{{5, 5003}, {33, 1000}, {1, 3_000_017}}, func(t *testing.T, dev *gpu.Device, m rowsOf) {
		const tenth = float32(0.1)
		x := gputest.View(t, dev, slices.Repeat([]float32{tenth}, m.count*m.width), 1)
		gputest.Must(t, RowCumsum(dev, m.width, x))
		want := gputest.Make(m.count*m.width, func(i int) float64 { return float64(tenth) * float64(i%m.width+1) })
		gputest.Near(t, x, want, gputest.Tolerance{Rel: 4e-6})
	})
}

func TestRaggedProduct(t *testing.T) {
	eachRagged(t, func(t *testing.T, dev *gpu.Device, starts []int32, elements int) {
		x := []float32{1, -2, 3, 0.5, -1}
		column := gputest.Make(elements, func(int) int32 { return -1 }) // no element outside the rows may fault
		value, want := gputest.Make(elements, func(i int) float32 { return float32(i%7 - 3) }), make([]float32, len(starts)-1)
		for row := range want {
			for i := starts[row]; i < starts[row+1]; i++ {
				column[i] = i % 5
				want[row] += value[i] * x[i%5]
			}
		}
		gputest.Must(t, RaggedProduct(dev, gputest.View(t, dev, starts, 1), gputest.View(t, dev, column, 1), gputest.Upload(t, dev, value),
			gputest.Upload(t, dev, x), gputest.Expect(t, dev, want, 1)))
	})
}

func TestRaggedScans(t *testing.T) {
	eachRagged(t, func(t *testing.T, dev *gpu.Device, starts []int64, elements int) {
		x, bias := gputest.Random[uint32](1, elements), gputest.Random[uint32](2, len(starts)-1)
		y, biases, peaks := slices.Clone(x), gputest.Mirror(t, dev, bias, 0), make([]int64, len(bias))
		buffer := gputest.Mirror(t, dev, y, 1)
		for row := range bias {
			start, own := int(starts[row]), x[starts[row]:starts[row+1]]
			shifts, scale, peak := scansOf(own, func(int) uint32 { return 1 })
			for column, shift := range shifts {
				y[start+column] = shift + peak + bias[row] + uint32(column+3*row+5*(start+column))
			}
			if bias[row], peaks[row] = bias[row]+scale+uint32(starts[row+1]), -1; len(own) > 0 {
				peaks[row] = int64(slices.Index(own, slices.Max(own)))
			}
		}
		gputest.Must(t, RaggedScans(dev, gputest.Upload(t, dev, starts), buffer, biases, buffer, gputest.Expect(t, dev, peaks, 0)))
	})
}

// The views' guards show that no other memory changes.
func TestBadOffsets(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		good := offsetsOf[int32](0, slices.Concat(slices.Repeat([]int{3}, 4000), []int{20_000}, slices.Repeat([]int{2}, 10)))
		rows, elements := len(good)-1, int(good[len(good)-1])
		sort := func(starts []int32, elements, leaders int) error {
			return cmp.Or(RaggedOrder(dev, gputest.View(t, dev, starts, 0), gputest.Output[uint8](t, dev, elements+1, 0),
				gputest.Output[int64](t, dev, elements+9, 0), gputest.Output[int64](t, dev, elements, 0), gputest.Output[int32](t, dev, leaders, 0)), dev.Sync())
		}
		for _, at := range []int{0, 1, 2000, 4000, 4001, rows} {
			for _, offset := range []int32{-1, math.MinInt32, math.MaxInt32, good[min(at+1, rows)] + 1} {
				bad := slices.Clone(good)
				bad[at] = offset
				gputest.Fails(t, sort(bad, elements, 2*rows), gpu.ErrFault, "offsets are negative, fall, or pass the end")
				words, byRow := func() *gpu.Buffer[uint32] { return gputest.Output[uint32](t, dev, elements, 0) }, gputest.Output[int32](t, dev, rows, 0)
				gputest.Fails(t, cmp.Or(RaggedBest(dev, 5, gputest.View(t, dev, bad, 0), gputest.Output[int32](t, dev, elements, 0),
					gputest.Output[int32](t, dev, 5*rows, 0), byRow), dev.Sync()), gpu.ErrFault, "offsets")
				wide := gputest.Make(len(bad), func(i int) int64 { return int64(good[i]) + int64(bad[i]-good[i])<<32 }) // right in 32 bits
				gputest.Fails(t, cmp.Or(RaggedScans(dev, gputest.View(t, dev, wide, 0), words(), gputest.Output[uint32](t, dev, rows, 0), words(),
					gputest.Output[int64](t, dev, rows, 0)), dev.Sync()), gpu.ErrFault, "offsets")
			}
		}
		gputest.Fails(t, sort(gputest.Random[int32](1, rows+1), elements, 2*rows), gpu.ErrFault, "offsets")
		gputest.Fails(t, sort([]int32{7}, 6, 0), gpu.ErrFault, "offsets")
		gputest.Fails(t, sort(good, elements, 2*rows-2), gpu.ErrArgument, "leader has 8020 elements, want 8022")
		gputest.Fails(t, sort(nil, elements, 0), gpu.ErrArgument, "starts has 0 elements, want one more than there are rows")
		gputest.Must(t, sort(good, elements, 2*rows))
	})
}

func TestRowOrder(t *testing.T) {
	nan := float32(math.NaN())
	special := []float32{nan, -nan, 0, float32(math.Copysign(0, -1)), float32(math.Inf(-1)), 1}
	eachExtent(t, 2, []rowsOf{{9, 1000}, {2, 20_011}, {700, 1}, {333, 7}, {3, 4352}, {1, 300_007}}, func(t *testing.T, dev *gpu.Device, m rowsOf) {
		x := gputest.Random[float32](1, m.count*m.width)
		for i := 0; i < len(x); i += 3 {
			x[i] = special[i/3%len(special)]
		}
		buffer := gputest.View(t, dev, x, 1)
		var sorted []float32
		var places []int64
		for row := range slices.Chunk(x, m.width) {
			order := stably(m.width, func(i, j int64) int { return compareFloats(float64(row[j]), float64(row[i])) })
			sorted, places = append(sorted, at(row, order)...), append(places, order...)
		}
		gputest.Must(t, RowOrder(dev, m.width, buffer, gputest.Expect(t, dev, places, 1)))
		gputest.Equal(t, buffer, sorted)
	})
}

func TestRowSelections(t *testing.T) {
	type selection struct{ width, kept int }
	selections := []selection{{20_011, 50}, {30_011, 4200}, {60, 3}, {300, 1}, {9, 9}, {10_011, 9000}, {200_003, 500}, {200_003, 1024}, {200_003, 9000}}
	selections = append(selections, []selection{{20_011, 127}, {20_011, 128}, {4000, 10}, {2000, 200}}...) // around the size of a block
	eachExtent(t, 2, selections, func(t *testing.T, dev *gpu.Device, s selection) {
		var x, over, places []int32
		for _, row := range [][]int32{
			gputest.Random[int32](1, s.width), make([]int32, s.width),
			gputest.Make(s.width, func(i int) int32 { return int32(i) }), gputest.Make(s.width, func(i int) int32 { return int32(-i / 3) }),
			gputest.Make(s.width, func(i int) int32 { return int32(min(i, s.width-i)) }),
		} {
			x = append(x, row...)
			least := slices.Min(row)
			for _, i := range stably(s.width, func(i, j int64) int { return cmp.Compare(row[j], row[i]) })[:s.kept] {
				over, places = append(over, row[i]-least), append(places, int32(i))
			}
		}
		seen := gputest.Upload(t, dev, []int32{0})
		gputest.Must(t, RowBest(dev, s.width, s.kept, gputest.View(t, dev, x, 1), gputest.Expect(t, dev, over, 1), gputest.Expect(t, dev, places, 0), seen))
		gputest.Equal(t, seen, []int32{int32(len(x))})
	})
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		buffer := func(n int) *gpu.Buffer[int32] { return gputest.Output[int32](t, dev, n, 0) }
		gputest.Fails(t, RowBest(dev, 4, 5, buffer(4), buffer(5), buffer(5), buffer(1)), gpu.ErrArgument, "over must be no longer than a row")
	})
}

// An approximate 3/3 that fused with the sum in one place would give these ties two keys.
func TestKeysAreExactWithFastMath(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		x := slices.Repeat([]float32{-1}, 5000)
		x[7] = -1 + 0x1p-24
		place := gputest.Expect(t, dev, []int32{7, 0, 1, 2, 3}, 0)
		gputest.Must(t, RowShifted(dev, 3, gputest.Upload(t, dev, []float32{3}), gputest.Upload(t, dev, x), place))
	})
}

func TestRaggedOrder(t *testing.T) {
	eachRagged(t, func(t *testing.T, dev *gpu.Device, starts []int32, elements int) {
		group, x := gputest.Random[uint8](1, elements), gputest.Make(elements, func(i int) int64 { return int64(i*i%5-2) << 61 })
		running, leaders := gputest.Random[int64](2, elements), make([]int32, 2*len(starts)-2)
		buffer := gputest.Mirror(t, dev, running, 1)
		for row, start := range starts[:len(starts)-1] {
			group, x, sums := group[start:], x[start:starts[row+1]], []int64{0}
			for i, v := range x {
				sums = append(sums, sums[i]+v)
			}
			for place, i := range stably(len(x), func(i, j int64) int { return cmp.Or(cmp.Compare(group[i], group[j]), cmp.Compare(x[j], x[i])) }) {
				if running[int(start)+place] = sums[i+1]; place < 2 {
					leaders[2*row+place] = int32(i) + 1
				}
			}
		}
		gputest.Must(t, RaggedOrder(dev, gputest.Upload(t, dev, starts), gputest.Upload(t, dev, group), gputest.Upload(t, dev, x), buffer, gputest.Expect(t, dev, leaders, 1)))
	})
}

func TestRaggedSelections(t *testing.T) {
	eachRagged(t, func(t *testing.T, dev *gpu.Device, starts []int32, elements int) {
		x, rows := gputest.Make(elements, func(i int) int32 { return int32(uint32(i) * 2654435761 >> 20) }), len(starts)-1
		for _, kept := range []int{5, 0, 1500} {
			if kept > 5 && (rows > 100 || posesAsGPU(t)) {
				continue
			}
			places, totals := make([]int32, rows*kept), make([]int32, rows)
			for row := range totals {
				x := x[starts[row]:starts[row+1]]
				for place, i := range stably(len(x), func(i, j int64) int { return cmp.Compare(x[i], x[j]) }) {
					if totals[row] += x[i]; place < kept {
						places[row*kept+place] = int32(i) + 1
					}
				}
			}
			gputest.Must(t, RaggedBest(dev, kept, gputest.Upload(t, dev, starts), gputest.Upload(t, dev, x), gputest.Expect(t, dev, places, 1), gputest.Expect(t, dev, totals, 0)))
		}
	})
}
