package suite

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// eachSize runs test for compile-time sizes, side by side. Each costs a
// compilation, so only a GPU's machine takes more than the first few, and
// a CPU, which has one plan for all sizes, only the first.
func eachSize[S any](t *testing.T, few int, sizes []S, test func(t *testing.T, dev *gpu.Device, size S)) {
	t.Helper()
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		onePlan := strings.HasPrefix(dev.Info().ID, "opencl") && !strings.HasSuffix(t.Name(), "-as-gpu")
		for i, size := range sizes {
			if i == 0 || i < few && !onePlan || gputest.IsGPU(dev) {
				t.Run(fmt.Sprint(size), func(t *testing.T) {
					t.Parallel()
					test(t, dev, size)
				})
			}
		}
	})
}

// eachShape runs test on each grid, both aligned and not.
func eachShape(t *testing.T, grids []gputest.Grid, test func(t *testing.T, g gputest.Grid, offset int)) {
	t.Helper()
	for _, g := range grids {
		for _, offset := range gputest.Offsets {
			t.Run(fmt.Sprint(g, offset), func(t *testing.T) { test(t, g, offset) })
		}
	}
}

// planes are empty, thin and odd, and lie around the edges of tiles. The larger
// have tiles that touch no edge, in rows that are aligned and that are not.
func planes(dev *gpu.Device) []gputest.Grid {
	grids := []gputest.Grid{
		{1, 0, 0}, {1, 0, 5}, {1, 5, 0}, {1, 1, 1}, {1, 2, 2}, {1, 2, 3}, {1, 1, 5001}, {1, 1031, 1}, {1, 301, 2}, {1, 3, 300},
		{1, 31, 127}, {1, 32, 128}, {1, 33, 129}, {1, 64, 64}, {1, 101, 403}, {1, 144, 416}, {1, 3, 5501}, {1, 1, 17001}, {1, 19, 801}, {1, 801, 52}, {1, 3301, 5},
	}
	if gputest.IsGPU(dev) {
		grids = append(grids, gputest.Grid{1, 511, 513}, gputest.Grid{1, 512, 640}, gputest.Grid{1, 70001, 3})
	}
	return grids
}

// placeOf is what several bodies make of coord and index.
func placeOf(g gputest.Grid, i int) int32 {
	z, y, x := g.Place(i)
	return int32(z*1000003 + y*1009 + x - 7*i)
}

// farPair returns more than 2^32 bytes of which number i is i%251, and as many more.
func farPair(t *testing.T, dev *gpu.Device, n int) (x, y *gpu.Buffer[uint8]) {
	t.Helper()
	gputest.NeedGPU(t, dev, 24<<30)
	all := gputest.Alloc[uint8](t, dev, 2*n)
	gputest.Must(t, CountUp(dev, all.Slice(0, n)))
	return all.Slice(0, n), all.Slice(n, 2*n)
}

// checkFar compares the stretches of y where a 32-bit index would go wrong.
func checkFar(t *testing.T, y *gpu.Buffer[uint8], want func(i int) uint8) {
	t.Helper()
	const n = 140000
	for _, lo := range []int{0, 1<<31 - n/2, 1<<32 - n/2, y.Len() - n} {
		gputest.Equal(t, y.Slice(lo, lo+n), gputest.Make(n, func(i int) uint8 { return want(lo + i) }))
	}
}
