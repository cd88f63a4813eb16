package library

import (
	"cmp"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

func TestAuditSegments(t *testing.T) {
	gputest.BothFloats(t, auditSegments[float32], auditSegments[float64])
}

// The values are one row, between two empty ones.
func auditSegments[T float](t *testing.T) {
	eachDataset(t, []int{3, 100}, func(values []T) func(*testing.T, *gpu.Device, string) {
		n, factors := len(values), gputest.Make(len(values), func(i int) T { return values[i] * T(1-i%3) / 2 })
		x, y, running := allExactly(values), allExactly(factors), zero
		prefixes := gputest.Make(n, func(i int) wanted { running = running.add(x[i]); return running })
		product := sumOver(n, func(i int) number { return x[i].times(y[i]) })
		return func(t *testing.T, dev *gpu.Device, name string) {
			starts, a := gputest.Upload(t, dev, []int32{0, 0, int32(n), int32(n)}), gputest.Upload(t, dev, values)
			columns := gputest.Upload(t, dev, gputest.Make(n, func(i int) int32 { return int32(i) }))
			sums, ragged := gputest.Output[T](t, dev, 6, 0), gputest.Output[T](t, dev, n, 0)
			gputest.Must(t, cmp.Or(generated.SegmentedSum(dev, starts, a, sums.Slice(0, 3)),
				generated.SparseMatvec(dev, starts, columns, a, gputest.Upload(t, dev, factors), sums.Slice(3, 6)),
				generated.SegmentedCumsum(dev, starts, a, ragged), generated.CumsumRows(dev, n, a, a)))
			audit(t, name+": sums and products", sums, 32, zero, running, zero, zero, product, zero)
			audit(t, name+": segmented cumsum", ragged, 32, prefixes...)
			audit(t, name+": cumsum", a, 32, prefixes...)
		}
	})
}

// Each product is subnormal or less, and their sum is far greater.
func TestSparseMatvecOfTinyProducts(t *testing.T) {
	const n = 1 << 16
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, value := range []float32{1e-21, 2e-23} {
			x, y := gputest.Upload(t, dev, slices.Repeat([]float32{value}, n)), gputest.Output[float32](t, dev, 1, 0)
			gputest.Must(t, generated.SparseMatvec(dev, gputest.Upload(t, dev, []int32{0, n}), gputest.Upload(t, dev, make([]int32, n)), x, x, y))
			audit(t, "the sum", y, 32, itself(square(exactly(value)).times(exactly[float32](n))))
		}
	})
}
