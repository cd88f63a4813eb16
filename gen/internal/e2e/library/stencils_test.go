package library

import (
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

var images = []gputest.Grid{{1, 0, 3}, {1, 1, 1}, {1, 2, 301}, {1, 101, 403}, {1, 112, 416}}

func TestConvolve(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		radii, grids := []int{3}, images
		if gputest.IsGPU(dev) {
			radii = append(radii, 1, 4, 20, 64)
		}
		for _, r := range radii {
			if r > 4 {
				grids = images[:3]
			}
			side := 2*r + 1
			for i, g := range grids {
				x, w, y := gputest.Whole[float32](1, g.Len()), gputest.Whole[float32](2, side*side), gputest.Output[float32](t, dev, g.Len(), i%2)
				gputest.Must(t, generated.Convolve(dev, r, g[1], g[2], gputest.View(t, dev, x, i%2), gputest.Upload(t, dev, w), y))
				gputest.Equal(t, y, gputest.Make(len(x), func(i int) (sum float32) {
					for j, weight := range w {
						sum += weight * gputest.Neighbour(x, g, "clamp", i, 0, j/side-r, j%side-r)
					}
					return sum
				}))
			}
		}
	})
}

func TestMedian(t *testing.T) {
	t.Parallel()
	t.Run("uint8", testMedian[uint8])
	t.Run("float32", testMedian[float32])
}

func testMedian[T uint8 | float32](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for i, g := range images {
			x, y := gputest.Random[T](1, g.Len()), gputest.Output[T](t, dev, g.Len(), i%2)
			gputest.Must(t, generated.Median(dev, g[1], g[2], gputest.View(t, dev, x, i%2), y))
			gputest.Equal(t, y, gputest.Make(len(x), func(i int) T {
				around := gputest.Make(9, func(j int) T { return gputest.Neighbour(x, g, "clamp", i, 0, j/3-1, j%3-1) })
				slices.Sort(around)
				return around[4]
			}))
		}
	})
}

// laplacian adds up the differences to the neighbours, which are 0 along an axis of one item.
func laplacian[T float32 | float64](x []T, g gputest.Grid) []float64 {
	return gputest.Make(len(x), func(i int) (sum float64) {
		for _, d := range [][3]int{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}} {
			sum += float64(gputest.Neighbour(x, g, "clamp", i, d[0], d[1], d[2]) - x[i])
		}
		return sum
	})
}

func TestLaplacians(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for i, g := range images {
			x, y := gputest.Whole[float64](1, g.Len()), gputest.Output[float64](t, dev, g.Len(), i%2)
			gputest.Must(t, generated.Laplacian2D(dev, g[1], g[2], gputest.View(t, dev, x, i%2), y))
			gputest.Near(t, y, laplacian(x, g), gputest.Tolerance{})
		}
		for i, g := range []gputest.Grid{{2, 0, 2}, {5, 1, 3}, {20, 20, 136}, {19, 19, 135}} {
			x, y := gputest.Whole[float32](1, g.Len()), gputest.Output[float32](t, dev, g.Len(), i%2)
			gputest.Must(t, generated.Laplacian3D(dev, g[0], g[1], g[2], gputest.View(t, dev, x, i%2), y))
			gputest.Near(t, y, laplacian(x, g), gputest.Tolerance{})
		}
	})
}

func TestHeatStep(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		grids := []gputest.Grid{{1, 1, 1}, {5, 1, 3}, {20, 20, 136}, {19, 19, 135}}
		if gputest.IsGPU(dev) {
			grids = append(grids, gputest.Grid{130, 127, 260})
		}
		for i, g := range grids {
			x := gputest.Whole[float32](1, g.Len())
			x[len(x)*2/3] = 100 // so that one item gives the residual
			y, residual := gputest.Output[float32](t, dev, len(x), i%2), gputest.Output[float32](t, dev, 1, 0)
			gputest.Must(t, generated.HeatStep(dev, g[0], g[1], g[2], 0.125, gputest.View(t, dev, x, i%2), y, residual))
			want, largest := laplacian(x, g), 0.0
			for j, flow := range want {
				want[j], largest = float64(x[j])+flow/8, max(largest, flow/8, -flow/8)
			}
			gputest.Near(t, y, want, gputest.Tolerance{})
			gputest.Near(t, residual, []float64{largest}, gputest.Tolerance{})
		}
	})
}
