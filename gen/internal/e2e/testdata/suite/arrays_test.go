package suite

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestEvaluate(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		items := 1024
		if gputest.IsGPU(dev) {
			items = 100000
		}
		// The source sums to just under 100,000, and each unit of change adds 50,000.
		source := gputest.Make(50000, func(i int) float32 { return float32(i % 5) })
		source[49999] = 3
		change := gputest.Make(items, func(i int) int32 { return int32(i * 7 % 41) })
		shared, passes := gputest.Upload(t, dev, source), gputest.Output[bool](t, dev, items, 1)
		gputest.Must(t, Evaluate(dev, shared, gputest.Upload(t, dev, change), passes))
		gputest.Equal(t, passes, gputest.Make(items, func(i int) bool { return change[i] > 18 }))
		gputest.Equal(t, shared, source)
		gputest.Fails(t, Evaluate(dev, shared.Slice(1, 50000), gputest.Upload(t, dev, change), passes), gpu.ErrArgument, "source")
	})
}
