package suite

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/suite/plain"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// anyProducts have each plan, with extents that vectors divide and that they do not.
var anyProducts = []product{
	{1, 4112, 24}, {67, 37, 70}, {67, 80, 132}, {3, 37, 70}, {1, 1031, 5}, {0, 5, 3}, {5, 0, 3}, {4, 8, 0}, {1, 0, 1}, {1, 1, 1},
	{40, 5003, 1}, {9, 48, 1}, {130, 19, 131}, {20, 64, 200}, {9, 5000, 12}, {136, 48, 136},
}

func posesAsGPU(t *testing.T) bool { return strings.HasSuffix(t.Name(), "-as-gpu") }

// eachExtent is eachSize for extents that are arguments, which cost a CPU more compiles only where it poses as a GPU.
func eachExtent[E any](t *testing.T, few int, extents []E, test func(t *testing.T, dev *gpu.Device, e E)) {
	t.Helper()
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for i, e := range extents {
			if i < few || !posesAsGPU(t) {
				t.Run(fmt.Sprint(e), func(t *testing.T) { test(t, dev, e) })
			}
		}
	})
}

// eachBatch runs test on one product and on several, aligned and not.
func eachBatch(t *testing.T, dev *gpu.Device, p product, test func(t *testing.T, count, offset int)) {
	t.Helper()
	if gputest.IsGPU(dev) && p.m*p.k*p.n > 0 {
		eachCount(t, dev, p, test)
		return
	}
	t.Run("one", func(t *testing.T) { test(t, 1, 0) })
	t.Run("three", func(t *testing.T) { test(t, 3, 1) })
}

// amidNaN uploads whole numbers to a view that has NaN on both sides.
func amidNaN[T gpu.Element](t *testing.T, dev *gpu.Device, values []float64, offset int) *gpu.Buffer[T] {
	t.Helper()
	margin := slices.Repeat([]float64{math.NaN()}, 256+offset)
	all := slices.Concat(margin, values, margin)
	return gputest.Upload(t, dev, convert(all, gputest.FromFloat[T])).Slice(len(margin), len(margin)+len(values))
}

func convert[A, B any](values []A, f func(A) B) []B {
	return gputest.Make(len(values), func(i int) B { return f(values[i]) })
}

// sums adds up the terms of count products. A term is given its row, counted over all of them.
func sums[T int32 | int64 | float64](count int, p product, term func(row, k, n int) T) []T {
	return gputest.Make(count*p.m*p.n, func(i int) (sum T) {
		for k := range p.k {
			sum += term(i/p.n, k, i%p.n)
		}
		return sum
	})
}

// nibbles returns rows of 4-bit values from least on, and their bytes. A half that ends a row holds junk.
func nibbles(seed uint64, rows, cols, least int) (values []int32, bytes []uint8) {
	pitch := (cols + 1) / 2
	bytes = gputest.Random[uint8](seed, rows*pitch)
	return gputest.Make(rows*cols, func(i int) int32 {
		both := int(bytes[i/cols*pitch+i%cols/2])
		half := []int{both % 16, both / 16}[i%cols%2]
		return int32((half-least)%16 + least)
	}), bytes
}

func TestAnyHalf(t *testing.T) {
	eachExtent(t, 2, anyProducts, func(t *testing.T, dev *gpu.Device, p product) {
		eachBatch(t, dev, p, func(t *testing.T, count, offset int) {
			x, w := gputest.Whole[float64](1, count*p.m*p.k), gputest.Whole[float64](2, p.k*p.n)
			want := sums(count, p, func(row, k, n int) float64 { return x[row*p.k+k] * w[k*p.n+n] })
			y := gputest.Expect(t, dev, convert(want, gputest.FromFloat[float32]), offset)
			gputest.Must(t, AnyHalf(dev, p.m, p.k, p.n, amidNaN[gpu.Float16](t, dev, x, offset), amidNaN[gpu.Float16](t, dev, w, offset), y))
		})
	})
}

func TestAnyInt8(t *testing.T) {
	eachExtent(t, 0, anyProducts, func(t *testing.T, dev *gpu.Device, p product) {
		eachBatch(t, dev, p, func(t *testing.T, count, offset int) {
			x, w := gputest.Random[int8](1, count*p.m*p.k), gputest.Random[int8](2, p.n*p.k)
			y := gputest.Expect(t, dev, sums(count, p, func(row, k, n int) int32 { return int32(x[row*p.k+k]) * int32(w[n*p.k+k]) }), offset)
			gputest.Must(t, AnyInt8(dev, p.m, p.k, p.n, gputest.View(t, dev, x, offset), gputest.View(t, dev, w, offset), y))
		})
	})
}

func filled[T gpu.Element](t *testing.T, dev *gpu.Device, n int, value T) *gpu.Buffer[T] {
	t.Helper()
	return gputest.Upload(t, dev, slices.Repeat([]T{value}, n))
}

func TestAnyLongSums(t *testing.T) {
	eachExtent(t, 1, [][2]int{{1, 8}, {16, 8}, {33, 3}}, func(t *testing.T, dev *gpu.Device, e [2]int) {
		const k = 1 << 16
		m, n, one := e[0], e[1], gpu.ToFloat16(1)
		y := gputest.Expect(t, dev, slices.Repeat([]float32{k}, m*n), 0)
		gputest.Must(t, AnyHalf(dev, m, k, n, filled(t, dev, m*k, one), filled(t, dev, k*n, one), y))
		wrapped := gputest.Expect(t, dev, slices.Repeat([]int32{math.MinInt32}, m*n), 0)
		gputest.Must(t, AnyInt8(dev, m, 2*k, n, filled[int8](t, dev, m*2*k, -128), filled[int8](t, dev, n*2*k, -128), wrapped))
	})
}

func TestAnyGated(t *testing.T) {
	eachExtent(t, 2, anyProducts, func(t *testing.T, dev *gpu.Device, p product) {
		eachBatch(t, dev, p, func(t *testing.T, count, offset int) {
			x, gate, up := gputest.Whole[float64](1, count*p.m*p.k), gputest.Whole[float64](2, p.n*p.k), gputest.Whole[float64](3, p.n*p.k)
			if p.k > 1 && count*p.m*p.n > 0 { // two terms of the second dot overflow, and cancel
				clear(x[:p.k])
				x[0], x[p.k-1], up[0], up[p.k-1] = 0x1p100, -0x1p100, 0x1p40, 0x1p40
				for row := 1; row < count*p.m; row++ {
					x[row*p.k], x[row*p.k+p.k-1] = 0, 0
				}
			}
			times := func(w []float64, factor float64) *gpu.Buffer[float32] {
				want := sums(count, p, func(row, k, n int) float64 { return factor * x[row*p.k+k] * w[n*p.k+k] })
				return gputest.Expect(t, dev, convert(want, gputest.FromFloat[float32]), offset)
			}
			rising := gputest.Expect(t, dev, sums(count, p, func(row, k, n int) int64 {
				if x[row*p.k+k] > 0 && gate[n*p.k+k] < up[n*p.k+k] {
					return 1 << 33
				}
				return 0
			}), offset)
			gputest.Must(t, AnyGated(dev, p.m, p.k, p.n, amidNaN[float32](t, dev, x, offset),
				amidNaN[gpu.BFloat16](t, dev, gate, offset), amidNaN[gpu.BFloat16](t, dev, up, 0), times(gate, 2), times(up, 1), rising))
		})
	})
}

func TestBothLayouts(t *testing.T) {
	sizes := []product{{2, 1030, 72}, {5, 7, 3}, {67, 37, 131}, {68, 40, 132}, {100, 2050, 2}, {20, 100, 200}, {64, 64, 64}, {200, 96, 16}}
	eachSize(t, 1, sizes, func(t *testing.T, dev *gpu.Device, p product) {
		eachBatch(t, dev, p, func(t *testing.T, count, offset int) {
			a, turned, b := gputest.Random[int32](1, count*p.m*p.k), gputest.Random[int32](2, count*p.k*p.m), gputest.Random[int32](3, p.k*p.n)
			y := gputest.Expect(t, dev, sums(count, p, func(row, k, n int) int32 {
				right := b[k*p.n+n]
				return a[row*p.k+k]*right - 3*turned[(row/p.m*p.k+k)*p.m+row%p.m]*right*right
			}), offset)
			gputest.Must(t, BothLayouts(dev, p.m, p.k, p.n, gputest.View(t, dev, a, offset), gputest.View(t, dev, turned, offset), gputest.View(t, dev, b, offset), y))
		})
	})
}

// A grouped product has one scale for g neighbours along k.
type grouped struct {
	product
	g int
}

func TestAnyQuantized(t *testing.T) {
	extents := []grouped{
		{product{1, 4224, 9}, 128}, {product{67, 39, 70}, 13}, {product{67, 96, 132}, 32}, {product{1, 35, 7}, 5}, {product{1, 48, 7}, 6},
		{product{5, 0, 3}, 4}, {product{40, 64, 1}, 16}, {product{20, 24, 200}, 1}, {product{72, 128, 72}, 64},
	}
	eachExtent(t, 1, extents, func(t *testing.T, dev *gpu.Device, p grouped) {
		eachBatch(t, dev, p.product, func(t *testing.T, count, offset int) {
			groups := p.k / p.g
			x := gputest.Whole[float64](1, count*p.m*p.k)
			w, wBytes := nibbles(2, p.n, p.k, 0)
			zero, zeroBytes := nibbles(3, p.n, groups, -8)
			scale := convert(gputest.Random[uint8](4, p.n*groups), func(bits uint8) float64 { return float64(bits % 32) })
			want := sums(count, p.product, func(row, k, n int) float64 {
				group := n*groups + k/p.g
				return x[row*p.k+k] * float64(plain.ToBFloat16(float32(w[n*p.k+k]-zero[group])*float32(scale[group])))
			})
			gputest.Must(t, AnyQuantized(dev, p.m, p.k, p.n, p.g, amidNaN[gpu.BFloat16](t, dev, x, offset), gputest.View(t, dev, wBytes, offset),
				gputest.View(t, dev, zeroBytes, offset), amidNaN[gpu.BFloat16](t, dev, scale, offset),
				gputest.Expect(t, dev, convert(want, gputest.FromFloat[float32]), offset)))
		})
	})
}

func TestPackedAcross(t *testing.T) {
	sizes := []grouped{
		{product{67, 35, 131}, 7}, {product{2, 1040, 96}, 16}, {product{5, 9, 3}, 3}, {product{68, 48, 132}, 8}, {product{68, 36, 130}, 6},
		{product{100, 2048, 3}, 32}, {product{3, 1035, 71}, 5}, {product{200, 96, 16}, 96},
	}
	eachSize(t, 1, sizes, func(t *testing.T, dev *gpu.Device, p grouped) {
		eachBatch(t, dev, p.product, func(t *testing.T, count, offset int) {
			groups := p.k / p.g
			x, xBytes := nibbles(1, count*p.m, p.k, -8)
			w, wBytes := nibbles(2, count*p.k, p.n, -8)
			scale, scaleBytes := nibbles(3, groups, p.n, 0)
			step := gputest.Random[int8](4, count*p.m*groups)
			y := gputest.Expect(t, dev, sums(count, p.product, func(row, k, n int) int32 {
				return (x[row*p.k+k] + int32(step[row*groups+k/p.g])) * w[(row/p.m*p.k+k)*p.n+n] * scale[k/p.g*p.n+n]
			}), offset)
			gputest.Must(t, PackedAcross(dev, p.m, p.k, p.n, p.g, gputest.View(t, dev, xBytes, offset), gputest.View(t, dev, step, offset),
				gputest.View(t, dev, wBytes, offset), gputest.View(t, dev, scaleBytes, offset), y))
		})
	})
}

func TestBadExtentsOfProducts(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		bytes, shorts, y := filled[uint8](t, dev, 1, 0), filled(t, dev, 1, gpu.BFloat16{}), filled[int32](t, dev, 1, 0)
		for _, g := range []int{0, -2, 4, 7} {
			err := AnyQuantized(dev, 1, 6, 1, g, shorts, bytes, bytes, shorts, filled[float32](t, dev, 1, 0))
			gputest.Fails(t, err, gpu.ErrArgument, fmt.Sprintf("g must divide k, but k is 6 and g is %d", g))
		}
		small := filled[int8](t, dev, 1, 0)
		gputest.Fails(t, PackedAcross(dev, 1, 3, 1, 2, bytes, small, bytes, bytes, y), gpu.ErrArgument, "G must divide K, but K is 3 and G is 2")
		gputest.Fails(t, AnyInt8(dev, -1, -1, -1, small, small, y), gpu.ErrArgument, "m must be 0 or more, but m is -1")
	})
}
