package library

import (
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

func TestRows(t *testing.T) {
	t.Parallel()
	t.Run("float32", func(t *testing.T) { testRows[float32](t, 768, 0, 0) })
	t.Run("float16", func(t *testing.T) { testRows[gpu.Float16](t, 50, 0x1p-11, 0x1p-25) })
	t.Run("bfloat16", func(t *testing.T) { testRows[gpu.BFloat16](t, 50257, 0x1p-8, 0) })
}

// A store errs by rounding times the value, or by tiny below the normal range.
func testRows[T gpu.Float16 | gpu.BFloat16 | float32](t *testing.T, n int, rounding, tiny float64) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const epsilon, arithmetic = 0x1p-7, 0x1p-19
		rows := 100000/n + 2
		x, scale, shift := gputest.Random[T](1, rows*n), gputest.Random[T](2, n), gputest.Random[T](3, n)
		clear(x[:n]) // only epsilon keeps this row from NaN
		var softmax, layer, rms []float64
		for row := range slices.Chunk(x, n) {
			mean, variance := moments(row)
			var total float64
			for _, v := range row {
				total += math.Exp(gputest.ToFloat(v))
			}
			for c := range row {
				v, factor := gputest.ToFloat(row[c]), gputest.ToFloat(scale[c])
				softmax = append(softmax, math.Exp(v)/total)
				layer = append(layer, (v-mean)/math.Sqrt(variance+epsilon)*factor+gputest.ToFloat(shift[c]))
				rms = append(rms, v/math.Sqrt(variance+mean*mean+epsilon)*factor)
			}
		}
		in, y := gputest.Upload(t, dev, x), gputest.Output[T](t, dev, len(x), 0)
		scaleBuf, shiftBuf := gputest.View(t, dev, scale, 1), gputest.Upload(t, dev, shift)
		relative := gputest.Tolerance{Abs: tiny, Rel: rounding + arithmetic}
		gputest.Must(t, generated.Softmax(dev, n, in, y))
		gputest.Near(t, y, softmax, relative)
		gputest.Must(t, generated.RMSNorm(dev, n, epsilon, in, scaleBuf, y))
		gputest.Near(t, y, rms, relative)
		// The shift may cancel the rest, which leaves an absolute error.
		gputest.Must(t, generated.LayerNorm(dev, n, epsilon, in, scaleBuf, shiftBuf, in))
		gputest.Near(t, in, layer, gputest.Tolerance{Abs: arithmetic, Rel: rounding})
	})
}

func TestColumnSums(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for i, g := range images {
			x, want := gputest.Whole[float32](1, g.Len()), make([]float32, g[2])
			for j, v := range x {
				want[j%g[2]] += v
			}
			gputest.Must(t, generated.ColumnSums(dev, g[2], gputest.View(t, dev, x, i%2), gputest.Expect(t, dev, want, i%2)))
		}
		// Added one by one, so many tenths would be a hundredth off.
		const rows, tenth = 1 << 20, float32(0.1)
		totals := gputest.Output[float32](t, dev, 2, 0)
		gputest.Must(t, generated.ColumnSums(dev, 2, gputest.Upload(t, dev, slices.Repeat([]float32{tenth}, 2*rows)), totals))
		gputest.Near(t, totals, []float64{rows * float64(tenth), rows * float64(tenth)}, gputest.Tolerance{Rel: 0x1p-18})
	})
}
