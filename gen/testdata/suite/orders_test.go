package suite

import (
	"math"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestOrders(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		r := gputest.Output[bool](t, dev, 12, 0)
		gputest.Must(t, Orders(dev, gputest.Upload(t, dev, []float32{float32(math.NaN()), 2}), gputest.Upload(t, dev, []uint64{1 << 63, 0}), r))
		gputest.Equal(t, r, []bool{false, false, false, true, true, false, true, true, true, false, true, false})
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
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		r := gputest.Output[float32](t, dev, len(want), 0)
		gputest.Must(t, Foreseen(dev, r))
		gputest.Equal(t, r, want)
	})
}
