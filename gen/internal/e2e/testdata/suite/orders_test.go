package suite

import (
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestOrders(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		r := gputest.Output[bool](t, dev, 14, 0)
		gputest.Must(t, Orders(dev, gputest.Upload(t, dev, []float32{float32(math.NaN()), 2}), gputest.Upload(t, dev, []uint64{1 << 63, 0}), r))
		gputest.Equal(t, r, []bool{false, false, false, true, true, false, true, true, true, true, false, true, false, true})
	})
}

func TestForeseenSpecialValues(t *testing.T) {
	var want []float32
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		row := functionsOf(v, 3)
		row[len(row)-1] = math.Atan2(v, v) * 0
		for _, x := range append(row, v, v, v, v, v) {
			want = append(want, float32(x))
		}
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) { gputest.Must(t, Foreseen(dev, gputest.Expect(t, dev, want, 0))) })
}

func TestLoopedRows(t *testing.T) {
	const width = 37
	x, turns := gputest.Make(width, func(i int) uint32 { return uint32(i*i + 1) }), []uint32{0, 1, 2, 3, 5}
	var want []uint32
	for _, n := range turns {
		hashes := gputest.Make(width, func(i int) uint32 {
			hash := x[i]*1000003 + 1 + x[i]
			for k := range n & 3 {
				hash = hash*1000003 + k
			}
			return hash
		})
		var total uint32
		for _, hash := range hashes {
			total += hash ^ slices.Max(hashes)
		}
		want = append(want, slices.Repeat([]uint32{total}, width)...)
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, LoopedRows(dev, true, gputest.Upload(t, dev, x), gputest.Upload(t, dev, turns), gputest.Expect(t, dev, want, 0)))
	})
}
