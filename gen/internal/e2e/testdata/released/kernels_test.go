package fixture

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	library "github.com/kerngen/kerngen/gen/scratch/specs"
)

func TestKernels(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		x, y, total := gputest.Upload(t, dev, []int32{1, 2, 3}), gputest.Output[int32](t, dev, 3, 0), gputest.Output[int32](t, dev, 1, 0)
		gputest.Must(t, Offsets(dev, x, y, total))
		gputest.Equal(t, y, []int32{0, 1, 3})
		gputest.Equal(t, total, []int32{6})
		gputest.Must(t, Pick(dev, 10, x, gputest.Upload(t, dev, []uint8{2, 0, 1}), y))
		gputest.Equal(t, y, []int32{90, 11, 43})
		gputest.Must(t, library.Sum(dev, y, total))
		gputest.Equal(t, total, []int32{144})
		rows := gputest.Upload(t, dev, []float32{1, 3, 2, 2})
		gputest.Must(t, Shares(dev, 2, rows, rows))
		gputest.Equal(t, rows, []float32{0.25, 0.75, 0.5, 0.5})
		poisoned, err := gpu.Alloc[int32](dev, 3)
		gputest.Fails(t, errors.Join(err, Pick(dev, 1, x, gputest.Upload(t, dev, []uint8{0, 3, 0}), poisoned), dev.Sync()), gpu.ErrFault)
	})
}

func TestTuningIsApplied(t *testing.T) {
	plans := kgTally.Plans
	constants := plans[len(plans)-1].Constants
	at := slices.IndexFunc(constants, func(constant string) bool { return strings.HasPrefix(constant, "BLOCK = ") })
	block, err := formula.Parse(strings.TrimPrefix(constants[at], "BLOCK = "))
	gputest.Must(t, err)
	tuned := int64(1 + slices.Index(kgTally.Devices, "cuda/NVIDIA H100 80GB HBM3"))
	for _, device := range []int64{0, tuned} {
		if n, _ := block.Fold(map[string]int64{"$device": device, "$maxBlock": 1024}).Constant(); tuned == 0 || (n == 128) != (device == tuned) {
			t.Errorf("device %d of %q has blocks of %d", device, kgTally.Devices, n)
		}
	}
}
