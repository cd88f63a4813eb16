package suite

import (
	"math"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// nearest rounds to a format with so many significant bits, whose normal numbers lie from 2^(2-top) to below 2^top.
func nearest(x float32, digits, top int) float32 {
	_, exponent := math.Frexp(float64(x))
	unit := math.Ldexp(1, max(exponent, 3-top)-digits)
	rounded := math.RoundToEven(float64(x)/unit) * unit
	if math.Abs(rounded) >= math.Ldexp(1, top) {
		rounded *= math.Inf(1)
	}
	return float32(rounded)
}

func TestRoundedTo(t *testing.T) {
	// Each tie of each format, and its two neighbours. The infinities and many NaNs are among them.
	x := gputest.Make(3<<20, func(i int) float32 { return math.Float32frombits(uint32(i/3<<12 + i%3 - 1)) })
	want := func(digits, top int) []float32 {
		return gputest.Make(len(x), func(i int) float32 { return nearest(x[i], digits, top) })
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		output := func() *gpu.Buffer[float32] { return gputest.Output[float32](t, dev, len(x), 0) }
		half, brain, tensor := output(), output(), output()
		gputest.Must(t, RoundedTo(dev, gputest.Upload(t, dev, x), half, brain, tensor))
		gputest.Equal(t, half, want(11, 16))
		gputest.Equal(t, brain, want(8, 128))
		gputest.Equal(t, tensor, want(11, 128))
	})
}
