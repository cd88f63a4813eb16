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
			pos := gputest.Output[int64](t, dev, dim*dim, 0)
			gputest.Must(t, Positions(dev, dim, pos))
			for i, got := range gputest.Download(t, pos) {
				if got != int64(i) {
					t.Fatalf("dim %d: element %d is %d", dim, i, got)
				}
			}
		}
		nine := gputest.Output[int64](t, dev, 9, 0)
		for _, dim := range []int{2, 4, -3, 1 << 32} {
			gputest.Fails(t, Positions(dev, dim, nine), gpu.ErrArgument)
		}
	})
}
