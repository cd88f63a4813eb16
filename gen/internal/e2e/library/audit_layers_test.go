package library

import (
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// cycle gives the values in turn.
func cycle(values ...float64) func(int) float64 {
	return func(i int) float64 { return values[i%len(values)] }
}

// Each factor of a row meets each of a column. The longest sums come within 2¹⁴ of the range of int32.
func TestAuditLinearInt8(t *testing.T) {
	factors := []float64{0x1p127, -0x1p100, 0x1.8p96, 0x1.8p63, 0x1p50, 1, 0, 0x1p-100, -0x1p-120, 0x1p-149}
	biases := []float64{0, -0x1.8p127, 1}
	rows, n := 2*len(factors), len(factors)*len(biases)
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, k := range []int{2, 131071} {
			if k > 2 && dev.Info().ID != "go" && !gputest.IsGPU(dev) {
				break
			}
			x := gputest.Make(rows*k, func(i int) int8 { return int8(-128 * (i / k / len(factors))) })
			upload := func(length int, values []float64) *gpu.Buffer[float32] {
				return gputest.Upload(t, dev, rounded[float32](gputest.Make(length, cycle(values...))))
			}
			y := gputest.Output[float32](t, dev, rows*n, 0)
			gputest.Must(t, generated.LinearInt8(dev, k, n, gputest.Upload(t, dev, x), upload(rows, factors),
				gputest.Upload(t, dev, slices.Repeat([]int8{-128}, n*k)), upload(n, factors), upload(n, biases), y))
			want := gputest.Make(rows*n, func(i int) float64 {
				sum := -128 * float64(k) * float64(x[i/n*k])
				return float64(float32(sum*cycle(factors...)(i/n)*cycle(factors...)(i%n) + cycle(biases...)(i%n)))
			})
			gputest.Near(t, y, want, gputest.Tolerance{Rel: 0x1p-22, Abs: 0x1p-148})
		}
	})
}
