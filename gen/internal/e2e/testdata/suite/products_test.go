package suite

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A product is m by k times k by n.
type product struct{ m, k, n int }

// eachCount runs test on a few products and on many. Few get small tiles or a split
// inner extent; enough to fill the device get large tiles, and no split.
func eachCount(t *testing.T, dev *gpu.Device, p product, test func(t *testing.T, count, offset int)) {
	t.Helper()
	units, budget := runtime.NumCPU(), int(2e7)
	if gputest.IsGPU(dev) {
		units, budget = 150, 1.2e8
	}
	many := max(6*units, min(301, units*16384/(p.m*p.n))) + 1
	many = max(2, min(many, budget/(p.m*p.k*p.n), budget/20/(p.k*(p.m+p.n))))
	for _, c := range [][2]int{{0, 0}, {1, 0}, {1, 1}, {3, 1}, {many, 0}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) { test(t, c[0], c[1]) })
	}
}

func TestFusedProduct(t *testing.T) {
	sizes := []product{
		{5, 7, 3}, {3, 9001, 3}, {3, 1030, 70}, {67, 37, 131}, // staged, narrow, flat and tiles
		{1, 1, 1}, {33, 17, 61}, {64, 64, 64}, {301, 1028, 4}, {1000, 3, 1}, {8, 9, 260}, {1, 4099, 101}, {132, 20, 136}, {65, 1, 65}, {9, 2050, 5},
		{47, 47, 47}, {35, 3, 63}, {200, 130, 7}, {200, 96, 16}, {200, 96, 7}, {200, 94, 4}, {20, 100, 200},
	}
	eachSize(t, 4, sizes, func(t *testing.T, dev *gpu.Device, p product) {
		eachCount(t, dev, p, func(t *testing.T, count, offset int) {
			// Every sum is a small multiple of a quarter, and so exact in any order.
			whole, picks := gputest.Whole[float32](1, count*p.m*p.k), gputest.Random[uint8](2, count*p.k*p.n)
			a := gputest.Make(len(whole), func(i int) int8 { return int8(whole[i]) })
			b := gputest.Make(len(picks), func(i int) float32 { return []float32{1, -1, 2, -4}[picks[i]%4] })
			if count > 1 {
				b[len(b)-1] = 0 // an infinite operand, which a zero for padding would turn into NaN
			}
			scale := gputest.Make(count, func(i int) float32 { return float32(i%5) - 1.5 })
			bias := gputest.Make(p.n, func(i int) gpu.Float16 { return gpu.ToFloat16(float32(i % 13)) })
			g := gputest.Grid{count, p.m, p.n}
			mask, c := gputest.Random[int16](3, p.m*p.n), gputest.Whole[float32](4, g.Len())
			shift := gputest.Random[int8](5, count*p.n)
			cBuf, place := gputest.View(t, dev, c, offset), gputest.Output[int32](t, dev, len(c), 0)
			gputest.Must(t, FusedProduct(dev, p.m, p.k, p.n, gputest.View(t, dev, a, offset), gputest.View(t, dev, scale, offset), gputest.Upload(t, dev, b),
				gputest.View(t, dev, bias, offset), gputest.View(t, dev, shift, offset), gputest.Upload(t, dev, mask), cBuf, place))
			sums := gputest.Products(count, p.m, p.k, p.n,
				func(i int) float64 { return float64(a[i])*float64(scale[i/(p.m*p.k)]) + 1 }, func(i int) float64 { return 2 / float64(b[i]) })
			gputest.Equal(t, cBuf, gputest.Make(len(c), func(i int) float32 {
				return c[i] + (float32(sums[i]) + bias[i%p.n].Float32()*scale[i/len(mask)] + float32(shift[i/len(mask)*p.n+i%p.n]))
			}))
			gputest.Equal(t, place, gputest.Make(len(c), func(i int) int32 {
				if mask[i%len(mask)] <= 0 {
					return 0
				}
				return placeOf(g, i)
			}))
		})
	})
}

func TestSharedRight(t *testing.T) {
	// One item of the first is flat, and more are stacked into tiles.
	sizes := []product{{7, 70, 60}, {7, 70, 68}, {3, 5, 6}, {1, 5000, 2}, {1, 33, 1001}, {70, 19, 129}, {100, 200, 20}, {9, 300, 4}, {140, 66, 67}}
	eachSize(t, 1, sizes, func(t *testing.T, dev *gpu.Device, p product) {
		q := gputest.Stream(t, dev)
		eachCount(t, dev, p, func(t *testing.T, count, offset int) {
			g := gputest.Grid{count, p.m, p.n}
			x, w := gputest.Random[int32](1, count*p.m*p.k), gputest.Random[int32](2, p.k*p.n)
			divisor := gputest.Make(g.Len(), func(i int) int32 { return int32(1 + i%3) })
			var y *gpu.Buffer[int32]
			launch := func() error { // in place, as only its own element reads a divisor
				y = gputest.View(t, q, divisor, offset)
				return SharedRight(q, p.m, p.k, p.n, gputest.Upload(t, q, x), gputest.View(t, q, w, offset), y, y)
			}
			gputest.Must(t, launch())
			sums := gputest.Products(1, count*p.m, p.k, p.n, func(i int) int32 { return x[i] + 1000/x[i] }, func(i int) int32 { return w[i] - 1000/w[i] })
			gputest.Equal(t, y, gputest.Make(len(sums), func(i int) int32 { return (sums[i] + placeOf(g, i)) / divisor[i] }))
			if count == 0 {
				return
			}
			for comment, data := range map[string][]int32{"left": x, "right": w, "epilogue": divisor} {
				data[len(data)-1] = 0
				gputest.Must(t, launch())
				gputest.Fails(t, q.Sync(), gpu.ErrFault, faultAt("products.yaml", comment, zeroDivisor))
				data[len(data)-1] = 1
			}
		})
	})
}

func TestSharedLeft(t *testing.T) {
	sizes := []product{{35, 18, 66}, {6, 6, 6}, {70, 300, 2}, {2, 700, 90}, {129, 65, 127}, {45, 21, 43}, {140, 200, 6}}
	eachSize(t, 1, sizes, func(t *testing.T, dev *gpu.Device, p product) {
		eachCount(t, dev, p, func(t *testing.T, count, offset int) {
			// With two terms to a sum the order is of no account, but fusing is.
			w, x := make([]float64, p.m*p.k), gputest.Random[float64](1, count*p.k*p.n)
			for i, v := range gputest.Random[float64](2, 2*p.m) {
				w[i/2*p.k+i%p.k] = v
			}
			w[len(w)-1] = math.Inf(-1)
			y := gputest.Output[float64](t, dev, count*p.m*p.n, offset)
			gputest.Must(t, SharedLeft(dev, p.m, p.k, p.n, gputest.View(t, dev, w, offset), gputest.View(t, dev, x, offset), y))
			gputest.Equal(t, y, gputest.Products(count, p.m, p.k, p.n, func(i int) float64 { return w[i%len(w)] }, func(i int) float64 { return x[i] }))
		})
	})
}

func TestSquared(t *testing.T) {
	eachSize(t, 1, []int{7, 68, 2, 13, 23, 32, 37, 63}, func(t *testing.T, dev *gpu.Device, n int) {
		eachCount(t, dev, product{n, n, n}, func(t *testing.T, count, offset int) {
			x := gputest.Random[uint8](1, count*n*n)
			in, y := gputest.View(t, dev, x, offset), gputest.Output[uint8](t, dev, len(x), offset)
			gputest.Must(t, Squared(dev, n, in, y))
			sums := gputest.Products(count, n, n, n, func(i int) uint8 { return x[i] }, func(i int) uint8 { return x[i] + 1 })
			gputest.Equal(t, y, gputest.Make(len(x), func(i int) uint8 { return sums[i]/2 + x[i] }))
			if count > 0 {
				gputest.Fails(t, Squared(dev, n, in, in), gpu.ErrArgument, "y overlaps x")
			}
		})
	})
}
