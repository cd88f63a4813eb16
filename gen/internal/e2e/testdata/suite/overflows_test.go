package suite

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// The square of huge overflows, and dotScaled scales it to scaled. On a GPU the output overwrites a staged operand.
func testOverflows[T gpu.BFloat16 | float64](t *testing.T, dev *gpu.Device, huge, scaled float64) {
	const count, n = 5, 24
	factor := func(row int) float64 { return float64(row%5 - 2) }
	x := gputest.Make(count*n*n, func(i int) T {
		if i/n%3 == 0 {
			return gputest.FromFloat[T](1)
		}
		return gputest.FromFloat[T](factor(i/n) * huge)
	})
	want := gputest.Make(len(x), func(i int) T {
		row, other := i/n, i/n/n*n+i%n
		if row%3 == 0 || other%3 == 0 || factor(row)*factor(other) == 0 {
			return gputest.FromFloat[T](0)
		}
		return gputest.FromFloat[T](n * factor(row) * factor(other) * scaled)
	})
	gputest.Must(t, Overflows(dev, gputest.Upload(t, dev, x), gputest.Upload(t, dev, x), gputest.Expect(t, dev, want, 0)))
}

func TestDotScaled(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		testOverflows[gpu.BFloat16](t, dev, 0x1p90, 0x1p12)
		testOverflows[float64](t, dev, 0x1p550, 0x1p20)
	})
}
