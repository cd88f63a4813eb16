package suite

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestWideConstants(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{1, 40, 63} {
			masked, high := gputest.Expect(t, dev, []uint64{1 << 63 >> n}, 0), gputest.Expect(t, dev, []uint64{-uint64(n)}, 0)
			low, bit := gputest.Expect(t, dev, []int64{-1 << n}, 0), gputest.Expect(t, dev, []int64{1 << (n - 1)}, 0)
			gputest.Must(t, WideConstants(dev, n, gputest.Upload(t, dev, []uint64{1<<64 - 1}), masked, high, low, bit))
		}
	})
}

func TestFractions(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for n, want := range map[int]struct {
			narrow float32
			wide   float64
		}{2: {1, 0.2}, 3: {1 + 1.0/(1<<23), 0.3}} {
			narrow, wide := gputest.Expect(t, dev, []float32{want.narrow}, 0), gputest.Expect(t, dev, []float64{want.wide}, 0)
			third := gputest.Upload(t, dev, []bool{n != 3})
			gputest.Must(t, Fractions(dev, n, narrow, wide, third))
			gputest.Equal(t, third, []bool{n == 3})
		}
	})
}

func TestChainedConstants(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int32{1, 99, 1000000} {
			c := n
			for range 12 {
				c = (c + n/c + 1) / 2
			}
			root, total := gputest.Expect(t, dev, []int32{c, c}, 0), gputest.Expect(t, dev, []int32{c * (c - 1) / 2, c * (c - 1) / 2}, 0)
			gputest.Must(t, Chained(dev, int(n), root, total))
		}
	})
}

func TestLaunchRefusesWhatGoWould(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		x, y := gputest.Upload(t, dev, []int32{2}), gputest.Output[int32](t, dev, 1, 0)
		for i, message := range []string{
			"constants.yaml:68: the constant 1 + 139*At1 is 140, which overflows int8 (at N = 1000000001)",
			"constants.yaml:69: the constant 2 + At2*0.5 is 2.5, which is not a whole number",
			"constants.yaml:70: the divisor (1 - At3) is 0",
			"constants.yaml:71: the array's length 2 - 2*At4 is 0, and must be at least 1",
			"constants.yaml:72: the index 2*At5 is 2, and the array's length is 2",
			"constants.yaml:73: the shift count -At6 is -1",
			"constants.yaml:74: the switch has the case 1 twice",
		} {
			gputest.Fails(t, FarFailures(dev, 1000000001+i, x, y), gpu.ErrArgument, message)
		}
		gputest.Must(t, FarFailures(dev, 1000000008, x, y))
		gputest.Equal(t, y, []int32{1 + 2 + 2 + 0 + 2 + 1})
	})
}
