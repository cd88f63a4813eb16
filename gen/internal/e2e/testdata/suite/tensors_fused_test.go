package suite

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// divisors is inPairs with 6 in place of 0, so that each divides 12.
func divisors(seed uint64, count, length int) []float64 {
	return convert(inPairs(seed, count, length), func(x float64) float64 {
		if x == 0 {
			return 6
		}
		return x
	})
}

func testInvertedTensors(t *testing.T, dev *gpu.Device, b batch) {
	x, y := divisors(1, b.count, b.m*b.k), inPairs(2, 1, b.k*b.n)
	c := gputest.Output[float32](t, dev, b.outputs(), b.offset)
	gputest.Must(t, TensorInverted(dev, b.k, b.n, b.m, amidNaN[gpu.BFloat16](t, dev, x, b.offset), amidNaN[gpu.BFloat16](t, dev, y, 0), c))
	sum := b.sums(
		func(item, m, k int) float64 { return 12 / x[(item*b.m+m)*b.k+k] },
		func(_, n, k int) float64 { return y[k*b.n+n] })
	gputest.Equal(t, c, gputest.Make(c.Len(), func(i int) float32 { return float32(sum(i)) }))
}

func TestTensorInverted(t *testing.T) { eachTensorCase(t, testInvertedTensors) }

// lookUp launches TensorLookedUp, and returns its output and the right values. It first calls edit on two of the inputs.
func lookUp(t *testing.T, q gpu.Queue, b batch, edit func(divisors []int8, codes []uint16)) (*gpu.Buffer[float32], []float32) {
	x, d, table := inPairs(1, b.count, b.k*b.m), divisors(2, b.count, b.k*b.m), gputest.Whole[float32](3, 50)
	short := convert(d, func(v float64) int8 { return int8(v) })
	codes := convert(gputest.Random[uint16](4, b.n*b.k), func(v uint16) uint16 { return v%50 + 1 })
	sum := b.sums(
		func(item, m, k int) float64 { return x[(item*b.k+k)*b.m+m] + 12/d[(item*b.k+k)*b.m+m] },
		func(_, n, k int) float64 { return float64(table[codes[n*b.k+k]-1]) })
	edit(short, codes)
	c := gputest.Output[float32](t, q, b.outputs(), b.offset)
	gputest.Must(t, TensorLookedUp(q, b.k, b.n, b.m, gputest.View(t, q, convert(x, gputest.FromFloat[float32]), b.offset),
		gputest.View(t, q, short, 0), gputest.Upload(t, q, table), gputest.View(t, q, codes, b.offset), c))
	return c, gputest.Make(c.Len(), func(i int) float32 { return float32(sum(i)) })
}

func testLookedUpTensors(t *testing.T, dev *gpu.Device, b batch) {
	c, want := lookUp(t, dev, b, func([]int8, []uint16) {})
	gputest.Equal(t, c, want)
}

func TestTensorLookedUp(t *testing.T) { eachTensorCase(t, testLookedUpTensors) }

func TestTensorFaults(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		b := batch{product{17, 24, 19}, 1, 0}
		if isCUDA(dev) {
			b.product = product{264, 1040, 272}
		}
		q := gputest.Stream(t, dev)
		lookUp(t, q, b, func(divisors []int8, _ []uint16) { divisors[len(divisors)-1] = 0 })
		gputest.Fails(t, q.Sync(), gpu.ErrFault, "integer divide by zero")
		lookUp(t, q, b, func(_ []int8, codes []uint16) { codes[len(codes)-1] = 51 })
		gputest.Fails(t, q.Sync(), gpu.ErrFault, "index out of range")
	})
}

func isCUDA(dev *gpu.Device) bool { return strings.HasPrefix(dev.Info().ID, "cuda") }

// These products are so large that operands are packed, for narrow tiles and for wide ones, if the limit leaves room.
// It does so for none of them, for the smaller one, and for all.
func TestTensorScratchLimit(t *testing.T) {
	t.Parallel()
	for _, b := range []batch{{product{1100, 80, 1040}, 1, 0}, {product{1040, 80, 3008}, 1, 0}, {product{1041, 81, 3001}, 1, 1}} {
		for _, limit := range []int{1, 2*min(b.m, b.n)*128 + 1<<12, 256 << 20} {
			t.Run(fmt.Sprint(b, limit), func(t *testing.T) {
				gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
					if !isCUDA(dev) {
						return // no other device packs operands
					}
					gputest.Must(t, dev.SetScratchLimit(int64(limit)))
					testInvertedTensors(t, dev, b)
					testLookedUpTensors(t, dev, b)
					testTurnedTensors(t, dev, b)
					testByteTensors(t, dev, b)
					testRoundedTensors(t, dev, b)
					testPairedTensors(t, dev, b)
				})
			})
		}
	}
}
