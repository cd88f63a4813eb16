package suite

import (
	"math"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/suite/plain"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestRoundedTo(t *testing.T) {
	// Each tie of each format, and its two neighbours. The infinities and many NaNs are among them.
	x := gputest.Make(3<<20, func(i int) float32 { return math.Float32frombits(uint32(i/3<<12 + i%3 - 1)) })
	want := func(round func(float32) float32) []float32 {
		return gputest.Make(len(x), func(i int) float32 { return round(x[i]) })
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		output := func() *gpu.Buffer[float32] { return gputest.Output[float32](t, dev, len(x), 0) }
		half, brain, tensor := output(), output(), output()
		gputest.Must(t, RoundedTo(dev, gputest.Upload(t, dev, x), half, brain, tensor))
		gputest.Equal(t, half, want(plain.ToFloat16))
		gputest.Equal(t, brain, want(plain.ToBFloat16))
		gputest.Equal(t, tensor, want(plain.ToTFloat32))
	})
}
