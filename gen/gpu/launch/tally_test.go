package launch_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestTally(t *testing.T) {
	for name, c := range map[string]struct {
		items, bins int
		limit       int64
		direct      bool
	}{
		"empty":           {0, 4, 1 << 20, true},
		"few items":       {4000, 1000, 1 << 20, true},
		"many items":      {1000000, 1000, 1 << 20, false},
		"room for one":    {1000000, 1000, 4000, false},
		"no room":         {1000000, 1000, 3999, true},
		"past 2^24 a bin": {1<<24 + 1<<20, 1, 1 << 20, false},
	} {
		t.Run(name, func(t *testing.T) {
			dev, err := gpu.Open("go")
			gputest.Must(t, err)
			t.Cleanup(func() { gputest.Must(t, dev.Close()) })
			gputest.Must(t, dev.SetScratchLimit(c.limit))
			var direct atomic.Bool
			kernel := launch.Kernel{
				Name:   "count",
				Params: []launch.Param{{Name: "n"}, {Name: "bins"}, {Name: "counts", Form: launch.Fixed, Access: launch.Update, Length: "bins"}},
				Shape:  []string{"n"},
				Variants: []launch.Variant{{Twin: func(call *launch.Call) {
					call.Tally(1, []int{2}, func(lo, hi int) *launch.Fault {
						bins, done := launch.Bins[float32](call, 2)
						defer done()
						direct.Store(&bins[0] == &launch.SliceOf[float32](call, 2)[0])
						for i := lo; i < hi; i++ {
							bins[i%len(bins)]++
						}
						return nil
					})
				}}},
			}
			counts := gputest.Upload(t, dev, slices.Repeat([]float32{2}, c.bins))
			gputest.Must(t, kernel.Launch(dev, "", launch.Value(c.items), launch.Value(c.bins), launch.Buffer(counts)))
			gputest.Equal(t, counts, slices.Repeat([]float32{float32(2 + c.items/c.bins)}, c.bins))
			if c.items > 0 && direct.Load() != c.direct {
				t.Errorf("added straight to the buffer: %v", direct.Load())
			}
		})
	}
}
