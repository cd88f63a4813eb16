package suite

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestVec(t *testing.T) {
	t.Parallel()
	t.Run("int32", testVec[int32])
	t.Run("float32", testVec[float32])
}

func testVec[T int32 | float32](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a, c := gputest.Upload(t, dev, []T{1, 4, 9}), gputest.Output[T](t, dev, 3, 0)
		gputest.Must(t, VecAdd(dev, a, a, c))
		gputest.Equal(t, c, []T{2, 8, 18})
		gputest.Must(t, VecMul(dev, a, c, c))
		gputest.Equal(t, c, []T{2, 32, 162})
		long := gputest.Output[T](t, dev, 12, 0)
		gputest.Fails(t, VecAdd(dev, long, long, long), gpu.ErrArgument)
	})
}

// At 4100 the last indexes are past what a float32 can count.
func TestPositions(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, dim := range []int{0, 1, 3, 33, 4100} {
			gputest.Must(t, Positions(dev, dim, gputest.Expect(t, dev, gputest.Make(dim*dim, func(i int) int64 { return int64(i) }), 0)))
		}
		nine := gputest.Output[int64](t, dev, 9, 0)
		for _, dim := range []int{2, 4, -3, 1 << 32} {
			gputest.Fails(t, Positions(dev, dim, nine), gpu.ErrArgument)
		}
	})
}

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
		shared := gputest.Mirror(t, dev, source, 0)
		passes := gputest.Expect(t, dev, gputest.Make(items, func(i int) bool { return change[i] > 18 }), 1)
		gputest.Must(t, Evaluate(dev, shared, gputest.Upload(t, dev, change), passes))
		gputest.Fails(t, Evaluate(dev, shared.Slice(1, 50000), gputest.Upload(t, dev, change), passes), gpu.ErrArgument, "source")
	})
}
