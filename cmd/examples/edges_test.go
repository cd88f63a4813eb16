package examples

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/cmd/examples/edges/pipeline"
	"github.com/kerngen/kerngen/gen/gpu"
)

func TestEdges(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for _, size := range []image.Point{{0, 0}, {1, 1}, {2, 7}, {403, 131}} {
			whole := image.NewRGBA(image.Rect(-3, -2, size.X+1, size.Y))
			for i, v := range noise(1, len(whole.Pix)) {
				whole.Pix[i] = uint8(v*60) + uint8(i/4%whole.Rect.Dx()/9%2*190)
			}
			picture := whole.SubImage(image.Rectangle{Max: size}).(*image.RGBA)
			got, err := pipeline.Edges(t.Context(), dev, picture)
			must(t, err)
			if got.Rect.Size() != size || !slices.Equal(got.Pix, plainEdges(picture)) {
				t.Errorf("the edges of a picture of %v are wrong", size)
			}
		}
	})
}

func plainEdges(picture *image.RGBA) (levels []uint8) {
	w, h := picture.Rect.Dx(), picture.Rect.Dy()
	mirror := func(i, n int) int {
		period := max(2*n-2, 1)
		i = (i + 2*period) % period
		return min(i, period-i)
	}
	blurred, binomial := make([]float64, w*h), []float64{1.0 / 16, 4.0 / 16, 6.0 / 16, 4.0 / 16, 1.0 / 16}
	for i := range blurred {
		for k := range 25 {
			c := picture.RGBAAt(mirror(i%w+k%5-2, w), mirror(i/w+k/5-2, h))
			blurred[i] += binomial[k%5] * binomial[k/5] * (77*float64(c.R) + 150*float64(c.G) + 29*float64(c.B)) / 256
		}
	}
	var slopes []int
	for i := range blurred {
		at := func(dx, dy int) float64 {
			return math.Round(blurred[min(max(i/w+dy, 0), h-1)*w+min(max(i%w+dx, 0), w-1)])
		}
		across := at(1, -1) + 2*at(1, 0) + at(1, 1) - at(-1, -1) - 2*at(-1, 0) - at(-1, 1)
		down := at(-1, 1) + 2*at(0, 1) + at(1, 1) - at(-1, -1) - 2*at(0, -1) - at(1, -1)
		slopes = append(slopes, min(int(math.Abs(across)+math.Abs(down))/4, 255))
	}
	lit := slices.DeleteFunc(slices.Sorted(slices.Values(slopes)), func(v int) bool { return v == 0 })
	for _, slope := range slopes {
		rank, _ := slices.BinarySearch(lit, slope+1)
		levels = append(levels, uint8(255*rank/max(len(lit), 1)))
	}
	return levels
}
