package suite

import (
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestLongSumsStayAccurate(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const inner, width, value = 100000, 1 << 24, float32(0.3)
		g := gputest.Output[float32](t, dev, 81, 0)
		gputest.Must(t, LongGram(dev, gputest.Upload(t, dev, slices.Repeat([]float32{value}, 9*inner)), g))
		// At most 1024 terms are added in sequence, and each rounds the same way.
		gputest.Near(t, g, slices.Repeat([]float64{inner * float64(value) * float64(value)}, 81), gputest.Tolerance{Rel: 1024 * 0x1p-25})

		total := gputest.Output[float32](t, dev, 1, 0)
		gputest.Must(t, LongRowSum(dev, width, gputest.Upload(t, dev, slices.Repeat([]uint8{1}, width)), total))
		gputest.Near(t, total, []float64{width * float64(float32(0.1))}, gputest.Tolerance{Rel: 64 * 0x1p-24})
	})
}

// The scratch limit stands in for a length at which a value for each tile would not fit.
func TestScanOfAWideStateFitsTheScratch(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		x := gputest.Random[uint32](1, 30001)
		want, state := make([]uint8, len(x)), uint8(0)
		for i, v := range x {
			state = state*uint8(v|1) + uint8(v)
			want[i] = state
		}
		for _, limit := range []int64{1 << 20, 128} {
			gputest.Must(t, dev.SetScratchLimit(limit))
			y := gputest.Output[uint8](t, dev, len(x), 0)
			gputest.Must(t, Automaton(dev, gputest.Upload(t, dev, x), y))
			gputest.Equal(t, y, want)
		}
	})
}

func TestProductWithNoMatrixOfItsOwn(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a, b := gputest.Upload(t, dev, []int32{1, 2, 3, 4, 5, 6}), gputest.Upload(t, dev, []int32{1, 0, 0, 1, 1, 1})
		counts := gputest.Upload(t, dev, make([]int32, 4))
		gputest.Must(t, CountProducts(dev, 7, a, b, counts))
		gputest.Equal(t, counts, []int32{7, 7, 7, 7}) // of 4, 5, 10 and 11
	})
}
