package suite

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A batch is count products, in views that start offset elements past an aligned address.
type batch struct {
	product
	count, offset int
}

// eachTensorCase reaches every plan for tensor cores, with and without a split, packing and long sums.
func eachTensorCase(t *testing.T, test func(t *testing.T, dev *gpu.Device, b batch)) {
	t.Helper()
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		cases := []batch{{product{17, 80, 72}, 2, 0}}
		if isCUDA(dev) {
			cases = nil
			for _, offset := range []int{0, 1} {
				for _, m := range []int{0, 9, 40, 100, 264, 301} {
					cases = append(cases, batch{product{m, 208, 272}, 1, offset}, batch{product{m, 208, 272}, 3, offset})
				}
				cases = append(cases, batch{product{5, 1152, 72}, 3, offset}, batch{product{1000, 208, 272}, 30, offset})
				for _, small := range []product{{1, 6, 7}, {17, 24, 19}, {40, 48, 33}, {63, 63, 63}, {64, 129, 9}} {
					cases = append(cases, batch{small, 7, offset})
				}
			}
			for _, m := range []int{16, 33, 130} {
				cases = append(cases, batch{product{m, 333, 259}, 2, 0}, batch{product{m, 16464, 48}, 1, 0})
			}
			cases = append(cases, batch{product{24, 2048, 2056}, 1, 0}, batch{product{300, 4112, 272}, 1, 0})
			cases = append(cases, batch{product{300, 16464, 272}, 1, 0}, batch{product{4100, 1056, 9}, 1, 0})
			// These have a few tiles more than a wave of an H100, and only those are split.
			cases = append(cases, batch{product{128, 8256, 48}, 200, 0}, batch{product{16, 8256, 48}, 530, 0})
			cases = append(cases, batch{product{250, 2112, 376}, 35, 0}, batch{product{250, 2112, 248}, 70, 0})
		} else if dev.Info().ID != "go" {
			return // it has the plans of the other products
		}
		for _, b := range cases {
			t.Run(fmt.Sprint(b), func(t *testing.T) {
				t.Parallel()
				test(t, dev, b)
			})
		}
	})
}

// sums is gputest.Products. Of a long batch the items repeat in pairs, which keeps this quick.
func (b batch) sums(left, right func(item, outer, inner int) float64) func(i int) float64 {
	all := gputest.Products(min(b.count, 2), b.m, b.k, b.n,
		func(i int) float64 { return left(i/b.k/b.m, i/b.k%b.m, i%b.k) },
		func(i int) float64 { return right(i/b.n/b.k, i%b.n, i/b.n%b.k) })
	return func(i int) float64 { return all[i%len(all)] }
}

// inPairs makes count arrays of small whole numbers, whose sums are exact in any order.
func inPairs(seed uint64, count, length int) []float64 {
	return slices.Repeat(gputest.Whole[float64](seed, 2*length), (count+1)/2)[:count*length]
}

func (b batch) outputs() int { return b.count * b.m * b.n }

func testPlainTensors[T gpu.BFloat16 | float64](t *testing.T, dev *gpu.Device, b batch) {
	x, y := inPairs(1, b.count, b.m*b.k), inPairs(2, b.count, b.k*b.n)
	c := gputest.Output[float32](t, dev, b.outputs(), b.offset)
	gputest.Must(t, TensorPlain(dev, b.k, b.n, b.m, amidNaN[T](t, dev, x, b.offset), amidNaN[T](t, dev, y, b.offset), c))
	sum := b.sums(
		func(item, m, k int) float64 { return x[(item*b.m+m)*b.k+k] },
		func(item, n, k int) float64 { return y[(item*b.k+k)*b.n+n] })
	gputest.Equal(t, c, gputest.Make(c.Len(), func(i int) float32 { return float32(sum(i)) }))
}

func TestTensorPlain(t *testing.T)   { eachTensorCase(t, testPlainTensors[gpu.BFloat16]) }
func TestTensorDoubles(t *testing.T) { eachTensorCase(t, testPlainTensors[float64]) }

func TestTensorStacked(t *testing.T) {
	eachTensorCase(t, func(t *testing.T, dev *gpu.Device, b batch) {
		x, y := inPairs(1, b.count, b.m*b.k), inPairs(2, 1, b.n*b.k)
		bias, old := gputest.Whole[float32](3, b.n), gputest.Whole[float32](4, b.outputs())
		c := gputest.View(t, dev, old, b.offset)
		gputest.Must(t, TensorStacked(dev, b.k, b.n, b.m,
			amidNaN[gpu.Float16](t, dev, x, b.offset), amidNaN[gpu.Float16](t, dev, y, 0), gputest.View(t, dev, bias, 1), c))
		sum := b.sums(
			func(item, m, k int) float64 { return x[(item*b.m+m)*b.k+k] },
			func(_, n, k int) float64 { return y[n*b.k+k] })
		gputest.Equal(t, c, gputest.Make(len(old), func(i int) float32 {
			return old[i] + (float32(sum(i)) + bias[i%b.n] + float32(i/b.n/b.m+i/b.n%b.m))
		}))
	})
}

func testTurnedTensors(t *testing.T, dev *gpu.Device, b batch) {
	x, y := inPairs(1, b.count, b.k*b.m), gputest.Random[int8](2, b.k*b.n)
	c := gputest.Output[gpu.Float16](t, dev, b.outputs(), b.offset)
	gputest.Must(t, TensorTurned(dev, b.k, b.n, b.m, amidNaN[gpu.Float16](t, dev, x, b.offset), gputest.View(t, dev, y, b.offset), c))
	sum := b.sums(
		func(item, m, k int) float64 { return x[(item*b.k+k)*b.m+m] },
		func(_, n, k int) float64 { return float64(y[k*b.n+n]) })
	gputest.Equal(t, c, gputest.Make(c.Len(), func(i int) gpu.Float16 { return gpu.ToFloat16(float32(sum(i))) }))
}

func TestTensorTurned(t *testing.T) { eachTensorCase(t, testTurnedTensors) }

func testByteTensors(t *testing.T, dev *gpu.Device, b batch) {
	x := slices.Repeat(gputest.Random[int8](1, 2*b.m*b.k), (b.count+1)/2)[:b.count*b.m*b.k]
	y := slices.Repeat(gputest.Random[uint8](2, 2*b.k*b.n), (b.count+1)/2)[:b.count*b.k*b.n]
	c := gputest.Output[int32](t, dev, b.outputs(), b.offset)
	gputest.Must(t, TensorBytes(dev, b.k, b.n, b.m, gputest.View(t, dev, x, b.offset), gputest.View(t, dev, y, b.offset), c))
	sum := b.sums(
		func(item, m, k int) float64 { return float64(x[(item*b.m+m)*b.k+k]) },
		func(item, n, k int) float64 { return float64(y[(item*b.k+k)*b.n+n]) })
	gputest.Equal(t, c, gputest.Make(c.Len(), func(i int) int32 { return int32(sum(i)) }))
}

func TestTensorBytes(t *testing.T) { eachTensorCase(t, testByteTensors) }

func testRoundedTensors(t *testing.T, dev *gpu.Device, b batch) {
	x, y := inPairs(1, b.count, b.m*b.k), inPairs(2, 1, b.n*b.k)
	// Each scale falls just short of a whole number, to which the operand rounds and which truncation would miss.
	scale := gputest.Make(b.count, func(i int) float32 { return float32(1+i%2) * (1 - 0x1p-14) })
	c := gputest.Output[float32](t, dev, b.outputs(), b.offset)
	gputest.Must(t, TensorRounded(dev, b.k, b.n, b.m, gputest.Upload(t, dev, scale),
		amidNaN[float32](t, dev, x, b.offset), amidNaN[gpu.BFloat16](t, dev, y, b.offset), c))
	sum := b.sums(
		func(item, m, k int) float64 { return x[(item*b.m+m)*b.k+k] * float64(1+item) },
		func(_, n, k int) float64 { return max(y[n*b.k+k], 0) })
	gputest.Equal(t, c, gputest.Make(c.Len(), func(i int) float32 { return float32(sum(i)) }))
}

func TestTensorRounded(t *testing.T) { eachTensorCase(t, testRoundedTensors) }

func testPairedTensors(t *testing.T, dev *gpu.Device, b batch) {
	group, rowBytes := map[bool]int{true: 16, false: 3}[b.k%16 == 0], (b.k+1)/2
	x, y, scale := inPairs(1, b.count, b.m*b.k), inPairs(2, 1, b.k*b.n), inPairs(3, 1, b.n*b.k/group)
	w, c := gputest.Random[uint8](4, b.n*rowBytes), gputest.Output[float32](t, dev, b.outputs(), b.offset)
	gputest.Must(t, TensorPaired(dev, b.k, b.n, b.m, group, amidNaN[gpu.BFloat16](t, dev, x, b.offset),
		amidNaN[gpu.BFloat16](t, dev, y, 0), gputest.View(t, dev, w, b.offset), amidNaN[gpu.BFloat16](t, dev, scale, 0), c))
	sum := b.sums(
		func(item, m, k int) float64 { return x[(item*b.m+m)*b.k+k] },
		func(_, n, k int) float64 {
			return y[k*b.n+n] - 2*(float64(w[n*rowBytes+k/2]>>(k%2*4)&15)-8)*scale[(n*b.k+k)/group]
		})
	gputest.Equal(t, c, gputest.Make(c.Len(), func(i int) float32 { return float32(sum(i)) }))
}

func TestTensorPaired(t *testing.T) { eachTensorCase(t, testPairedTensors) }

func TestTensorAbreast(t *testing.T) {
	eachTensorCase(t, func(t *testing.T, dev *gpu.Device, b batch) {
		x, y, z := inPairs(1, b.count, b.m*b.k), inPairs(2, 1, b.n*b.k), inPairs(3, 1, b.n*b.k)
		c := gputest.Output[float32](t, dev, b.outputs(), b.offset)
		gputest.Must(t, TensorAbreast(dev, b.k, b.n, b.m,
			amidNaN[gpu.Float16](t, dev, x, 0), amidNaN[gpu.Float16](t, dev, y, b.offset), amidNaN[gpu.Float16](t, dev, z, 0), c))
		sum := b.sums(
			func(item, m, k int) float64 { return x[(item*b.m+m)*b.k+k] },
			func(_, n, k int) float64 { return y[n*b.k+k] - 2*z[n*b.k+k] })
		gputest.Equal(t, c, gputest.Make(c.Len(), func(i int) float32 { return float32(sum(i)) }))
	})
}

func TestTensorFew(t *testing.T) {
	const count, m, k, n = 2, 7, 8256, 77
	x, w, y := gputest.Random[uint8](1, count*m*k), gputest.Random[uint8](2, count*n*k/2), gputest.Random[int8](3, n*k)
	want := gputest.Products(count, m, k, n, func(i int) int32 { return int32(x[i]) }, func(i int) int32 {
		at := (i/n/k*n+i%n)*k + i/n%k
		return int32(w[at/2]>>(at%2*4)&15^8) - 8 - 2*int32(y[at%len(y)])
	})
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, offset := range gputest.Offsets {
			gputest.Must(t, TensorFew(dev, gputest.Upload(t, dev, x), gputest.View(t, dev, w, offset),
				gputest.Upload(t, dev, y), gputest.Expect(t, dev, want, offset)))
		}
	})
}

// The scales have 11 significant bits, so most weights are rounded.
func TestTensorZeroPoints(t *testing.T) {
	const count, m, k, n = 2, 3, 384, 77
	x, scale := gputest.Whole[float64](1, count*m*k), gputest.Make(n*k/64, func(i int) float64 { return float64(i*397%2047-1023) / 1024 })
	w, packedW := nibbles(2, n, k, 0)
	zero, packedZero := nibbles(3, n, k/32, 0)
	sums := gputest.Products(1, count*m, k, n, func(i int) float64 { return x[i] }, func(i int) float64 {
		at := i%n*k + i/n
		return gputest.ToFloat(gputest.FromFloat[gpu.Float16](scale[at/64] * float64(w[at]-zero[at/32])))
	})
	want := convert(sums, func(sum float64) float32 { return float32(sum) })
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, offset := range gputest.Offsets {
			gputest.Must(t, TensorZeroPoints(dev, amidNaN[gpu.Float16](t, dev, x, offset), gputest.View(t, dev, packedW, offset),
				gputest.Upload(t, dev, packedZero), amidNaN[gpu.Float16](t, dev, scale, 0), gputest.Expect(t, dev, want, offset)))
		}
	})
}

func TestTensorSmall(t *testing.T) {
	sizes := []product{{23, 21, 20}, {47, 47, 47}, {33, 130, 64}, {64, 1, 50}, {32, 32, 32}}
	eachExtent(t, 1, sizes, func(t *testing.T, dev *gpu.Device, p product) {
		for _, offset := range gputest.Offsets {
			b := batch{p, 11, offset}
			x, y, z := inPairs(1, b.count, p.m*p.k), inPairs(2, b.count, p.n*p.k), gputest.Random[int8](3, p.k*p.n)
			bias, old := gputest.Whole[float32](4, b.count*p.n), gputest.Whole[float32](5, b.outputs())
			c := gputest.View(t, dev, old, offset)
			gputest.Must(t, TensorSmall(dev, p.m, p.k, p.n, amidNaN[gpu.Float16](t, dev, x, offset), amidNaN[gpu.Float16](t, dev, y, 0),
				gputest.Upload(t, dev, z), gputest.Upload(t, dev, bias), c))
			sum := b.sums(
				func(item, m, k int) float64 { return x[(item*p.m+m)*p.k+k] },
				func(item, n, k int) float64 { return y[(item*p.n+n)*p.k+k] - 2*float64(z[k*p.n+n]) })
			gputest.Equal(t, c, gputest.Make(len(old), func(i int) float32 { return old[i] + float32(sum(i)) + bias[i/p.m/p.n*p.n+i%p.n] }))
		}
	})
}

// In some rows a part of each sum overflows, and in column 5 the whole does.
func TestTensorOverflow(t *testing.T) {
	eachTensorCase(t, func(t *testing.T, dev *gpu.Device, b batch) {
		factor := func(row int) float64 {
			if row%61 == 3 {
				return 0x1p64
			}
			return 1
		}
		signs := make([]float64, b.k)
		signs[0], signs[1], signs[2], signs[b.k-2], signs[b.k-1] = 1, 1, 1, -1, -1
		x := gputest.Make(b.count*b.m*b.k, func(i int) float64 { return factor(i / b.k) })
		y := gputest.Make(b.count*b.k*b.n, func(i int) float64 {
			if i%b.n == 5 {
				return 0x1p63
			}
			return 0x1p63 * signs[i/b.n%b.k]
		})
		c := gputest.Output[float32](t, dev, b.outputs(), b.offset)
		gputest.Must(t, TensorPlain(dev, b.k, b.n, b.m, amidNaN[gpu.BFloat16](t, dev, x, b.offset), amidNaN[gpu.BFloat16](t, dev, y, b.offset), c))
		gputest.Equal(t, c, gputest.Make(c.Len(), func(i int) float32 {
			if i%b.n == 5 {
				return float32(factor(i/b.n)*0x1p63) * float32(b.k)
			}
			return float32(factor(i/b.n) * 0x1p63)
		}))
	})
}
