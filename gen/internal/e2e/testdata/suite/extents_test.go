package suite

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func reversed[T any](x []T) []T { return gputest.Make(len(x), func(i int) T { return x[len(x)-1-i] }) }

func firstGreatest(x []uint32) int64 {
	if len(x) == 0 {
		return -1
	}
	return int64(slices.Index(x, slices.Max(x)))
}

// eachMatrix tries widths around each power of two up to most, as every plan's limit is one.
func eachMatrix(t *testing.T, dev *gpu.Device, most int, test func(t *testing.T, rows, n, offset int)) {
	widths, elements := []int{0, 1, 2, 3, 100}, 20000
	if gputest.IsGPU(dev) {
		most, elements = max(most, 1<<16), 1<<20
	}
	for n := 8; n <= most; n *= 2 {
		widths = append(widths, n-1, n, n+1)
	}
	for i, n := range widths {
		for j, rows := range []int{0, 1, 3, elements/max(n, 1) + 5} {
			t.Run(fmt.Sprint(rows, "x", n), func(t *testing.T) { test(t, rows, n, (i+j)%2) })
		}
	}
}

func TestAnyWidth(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		check := func(t *testing.T, rows, n, offset int) {
			x, weight, total := gputest.Random[uint32](1, rows*n), gputest.Random[uint32](2, n), gputest.Random[uint32](3, rows)
			var y, shifted []uint32
			bins := []uint32{5, 6}
			totalBuf, binsBuf := gputest.Mirror(t, dev, total, 0), gputest.Mirror(t, dev, bins, 0)
			high := gputest.Make(rows, func(r int) int64 {
				row := x[r*n:][:n]
				var all, most uint32
				for c, v := range row {
					all += v * weight[c]
				}
				for _, v := range row {
					most, bins[0], bins[1] = max(most, v^all), bins[0]+v, bins[1]+all
				}
				for c, v := range row {
					y, shifted = append(y, v-most+uint32(3*r+c)), append(shifted, v+all)
				}
				total[r] += all + uint32(n)
				return firstGreatest(row)
			})
			gputest.Must(t, AnyWidth(dev, int32(n), gputest.View(t, dev, x, offset), gputest.Upload(t, dev, weight),
				gputest.Expect(t, dev, y, offset), totalBuf, gputest.Expect(t, dev, high, 0), binsBuf, gputest.Expect(t, dev, reversed(shifted), 0)))
		}
		eachMatrix(t, dev, 1<<15, check)
		if gputest.IsGPU(dev) {
			check(t, 200, 1<<15+1, 0) // more wide rows than there are multiprocessors
		}
		words := func(n int) *gpu.Buffer[uint32] { return gputest.Output[uint32](t, dev, n, 0) }
		for n, message := range map[int32]string{-1: "is -1", 4: "x has 6 elements, want a multiple of 4", 2: "weight has 3 elements, want 2"} {
			err := AnyWidth(dev, n, words(6), words(3), words(6), words(2), gputest.Output[int64](t, dev, 2, 0), words(2), words(6))
			gputest.Fails(t, err, gpu.ErrArgument, message)
		}
	})
}

func TestAnySpan(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		widths := []int{40}
		if gputest.IsGPU(dev) {
			for n := 16; n <= 1<<17; n *= 2 {
				widths = append(widths, n-1, n, n+1, n+8)
			}
		}
		for i, n := range widths {
			t.Run(fmt.Sprint(n), func(t *testing.T) {
				rows := 20000/n + 3
				x := gputest.Random[uint16](1, rows*n)
				var y []uint16
				var sums, digests []uint32
				for row := range slices.Chunk(x, n) {
					var sum uint32
					var most uint16
					for _, v := range row {
						sum += uint32(v)
					}
					for _, v := range row {
						most = max(most, v^uint16(sum))
					}
					y, sums = append(y, gputest.Make(n, func(c int) uint16 { return row[c] - most })...), append(sums, sum)
					digests = append(digests, followed(gputest.Make(n, func(c int) uint32 { return uint32(row[c]) }), 1))
				}
				in, out, digest := gputest.View(t, dev, x, i/4%2), gputest.Output[uint16](t, dev, len(x), 0), gputest.Output[uint32](t, dev, rows, 0)
				gputest.Must(t, AnySpanSum(dev, n, in, out, digest))
				gputest.Equal(t, out, y)
				gputest.Equal(t, digest, sums)
				gputest.Must(t, AnySpanOrdered(dev, n, in, in, digest))
				gputest.Equal(t, in, y)
				gputest.Equal(t, digest, digests)
			})
		}
	})
}

func TestUnreadRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const rows = 10000
		x, want := gputest.Output[int32](t, dev, 5*rows, 0), gputest.Make(rows, func(r int) int32 { return int32(25*r + 10) })
		gputest.Must(t, Unread(dev, x, gputest.Expect(t, dev, want, 0)))
		gputest.Must(t, AnyUnread(dev, 5, x, gputest.Expect(t, dev, want, 0)))
	})
}

func TestDown(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachMatrix(t, dev, 512, func(t *testing.T, rows, n, offset int) {
			x, y := gputest.Random[uint32](1, rows*n), gputest.Random[uint32](2, rows*n)
			byRow, byColumn, bins := gputest.Random[uint8](3, rows), gputest.Random[uint32](4, n), []uint32{5, 6}
			total := gputest.Make(n, func(c int) uint32 { return byColumn[c] + uint32(c) })
			high := gputest.Make(n, func(c int) int64 {
				return firstGreatest(gputest.Make(rows, func(r int) uint32 { return x[r*n+c] >> 28 }))
			})
			gputest.Must(t, Down(dev, n, gputest.Upload(t, dev, x), gputest.View(t, dev, byRow, offset), gputest.View(t, dev, byColumn, offset),
				gputest.Mirror(t, dev, y, offset), gputest.Expect(t, dev, total, offset), gputest.Expect(t, dev, high, 0),
				gputest.Mirror(t, dev, bins, 0), gputest.Expect(t, dev, reversed(x), 0)))
			for i, v := range x {
				r, c := i/n, i%n
				y[i] += v*byColumn[c] + uint32(3*r+c)
				total[c] += v * uint32(byRow[r])
				bins[r%2] += v
			}
		})
	})
}

// followed is what fold gives with follow, for the values at every stride-th place.
func followed(x []uint32, stride int) (v uint32) {
	for i := 0; i < len(x); i += stride {
		v = v*(x[i]|1) + x[i]
	}
	return v
}

func TestOrderedDown(t *testing.T) {
	eachSize(t, 1, []int{36, 1, 7, 1024, 4099}, func(t *testing.T, dev *gpu.Device, n int) {
		for i, rows := range []int{0, 1, 2, 15, 16, 17, 255, 257, 1000, 1<<20/n + 1} {
			x, last := gputest.Random[uint32](1, rows*n), gputest.Output[uint32](t, dev, n, 0)
			gputest.Must(t, OrderedDown(dev, n, gputest.View(t, dev, x, i%2), last))
			gputest.Equal(t, last, gputest.Make(n, func(c int) uint32 { return followed(x[min(c, len(x)):], n) }))
		}
	})
}

func TestAnyHeight(t *testing.T) {
	// One row is thin, and more are tiled. In the second, the right operand is thin at any height.
	sizes := []product{{k: 516, n: 70}, {k: 1030, n: 3}, {k: 1, n: 1}, {k: 37, n: 131}, {k: 9001, n: 8}}
	eachSize(t, 1, sizes, func(t *testing.T, dev *gpu.Device, p product) {
		shapes := [][2]int{{0, 5}, {3, 0}, {1, 1}, {2, 1}, {11, 1}, {1, 2}, {3, 5}, {1, 63}, {1, 64}, {1, 65}, {2, 129}}
		if gputest.IsGPU(dev) && p.k < 100 {
			shapes = append(shapes, [2]int{3, 9001}) // large tiles
		}
		for i, shape := range shapes {
			count, m, offset := shape[0], shape[1], i%2
			t.Run(fmt.Sprint(shape), func(t *testing.T) {
				g := gputest.Grid{count, m, p.n}
				a, b, c := gputest.Random[int32](1, count*m*p.k), gputest.Random[int32](2, p.n*p.k), gputest.Random[int32](3, g.Len())
				sums := gputest.Products(1, count*m, p.k, p.n, func(i int) int32 { return a[i] + 1 }, turnedOperand(b, 1, p.n, p.k, -1))
				bins := []int32{0, 0}
				gputest.Must(t, AnyHeight(dev, p.k, p.n, m, gputest.View(t, dev, a, offset), gputest.Upload(t, dev, b),
					gputest.Mirror(t, dev, c, offset), gputest.Mirror(t, dev, bins, 0), gputest.Expect(t, dev, reversed(sums), 0)))
				for i, v := range sums {
					c[i], bins[0], bins[1] = c[i]+v+placeOf(g, i), bins[0]+1, bins[1]+v
				}
			})
		}
	})
}

// turnedOperand gives the elements of the transposes of count matrices, each plus shift.
func turnedOperand(x []int32, count, rows, cols int, shift int32) func(int) int32 {
	return func(i int) int32 { return x[gputest.Grid{count, rows, cols}.Source(i)] + shift }
}

func TestTurned(t *testing.T) {
	sizes := []product{
		{67, 37, 31}, {70, 1030, 3}, // tiles and flat
		{5, 7, 3}, {67, 37, 131}, {3, 1030, 70}, {132, 20, 136}, {1, 1, 1}, {64, 64, 64}, {1, 4099, 101}, {260, 9, 8}, {4, 9001, 4},
		{57, 59, 61}, {132, 64, 8}, {200, 4100, 12}, {20, 70, 140},
	}
	eachSize(t, 2, sizes, func(t *testing.T, dev *gpu.Device, p product) {
		eachCount(t, dev, p, func(t *testing.T, count, offset int) {
			a, b, c := gputest.Random[int32](1, count*p.m*p.k), gputest.Random[int32](2, count*p.k*p.n), gputest.Output[int32](t, dev, count*p.m*p.n, offset)
			gputest.Must(t, Turned(dev, p.m, p.k, p.n, gputest.View(t, dev, a, offset), gputest.Upload(t, dev, b), c))
			gputest.Equal(t, c, gputest.Products(count, p.m, p.k, p.n, turnedOperand(a, count, p.k, p.m, 1), turnedOperand(b, count, p.n, p.k, -1)))
		})
	})
}

func TestGram(t *testing.T) {
	p := product{6, 9, 6} // staged
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachCount(t, dev, p, func(t *testing.T, count, offset int) {
			a, c := gputest.Random[int32](1, count*p.k*p.n), gputest.Output[int32](t, dev, count*p.n*p.n, offset)
			gputest.Must(t, Gram(dev, gputest.View(t, dev, a, offset), c))
			gputest.Equal(t, c, gputest.Products(count, p.n, p.k, p.n, turnedOperand(a, count, p.k, p.n, 1), func(i int) int32 { return a[i] - 1 }))
		})
	})
}
