package suite

import (
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func hashes[T integer](x []T, g gputest.Grid, boundary string, window gputest.Grid, seed func(i int) uint32) []uint32 {
	return gputest.Make(len(x), func(i int) uint32 {
		hash := seed(i)
		for j := range window.Len() {
			dz, dy, dx := window.Place(j)
			hash = hash*31 + uint32(gputest.Neighbour(x, g, boundary, i, dz-window[0]/2, dy-window[1]/2, dx-window[2]/2))
		}
		return hash
	})
}

// checkHashes tests a kernel that hashes a window of the given extents, which it takes as (extent+1)/2.
func checkHashes[T integer](t *testing.T, dev *gpu.Device, boundary string, window gputest.Grid, grids []gputest.Grid,
	launch func(half, g gputest.Grid, x *gpu.Buffer[T], y *gpu.Buffer[uint32]) error,
) {
	t.Helper()
	grids = slices.DeleteFunc(grids, func(g gputest.Grid) bool { return g.Len()*window.Len() > 12e6 })
	for _, g := range grids {
		x := gputest.Random[T](1, g.Len())
		want := hashes(x, g, boundary, window, func(i int) uint32 { return uint32(i) })
		eachShape(t, []gputest.Grid{g}, func(t *testing.T, g gputest.Grid, offset int) {
			half := gputest.Grid{window[0]/2 + 1, window[1]/2 + 1, window[2]/2 + 1}
			gputest.Must(t, launch(half, g, gputest.View(t, dev, x, offset), gputest.Expect(t, dev, want, offset)))
		})
	}
}

func lines() (grids []gputest.Grid) {
	for _, n := range []int{0, 1, 2, 3, 17, 255, 256, 257, 4095, 4096, 4097, 70001} {
		grids = append(grids, gputest.Grid{1, 1, n})
	}
	return grids
}

func TestLineWrap(t *testing.T) {
	eachSize(t, 1, []int{37, 1, 3, 1001}, func(t *testing.T, dev *gpu.Device, width int) {
		checkHashes(t, dev, "wrap", gputest.Grid{1, 1, width}, lines(), func(half, _ gputest.Grid, x *gpu.Buffer[uint8], y *gpu.Buffer[uint32]) error {
			return LineWrap(dev, half[2], x, y)
		})
	})
}

func TestLineZero(t *testing.T) {
	// The second is too large for shared memory on a GPU.
	eachSize(t, 1, []int{5, 7001}, func(t *testing.T, dev *gpu.Device, width int) {
		checkHashes(t, dev, "zero", gputest.Grid{1, 1, width}, lines(), func(half, g gputest.Grid, x *gpu.Buffer[int64], y *gpu.Buffer[uint32]) error {
			return LineZero(dev, half[2], g[2], x, y)
		})
	})
}

func TestPlaneMirror(t *testing.T) {
	eachSize(t, 1, []gputest.Grid{{1, 7, 3}, {1, 1, 19}, {1, 9, 1}, {1, 21, 35}}, func(t *testing.T, dev *gpu.Device, window gputest.Grid) {
		checkHashes(t, dev, "mirror", window, planes(dev), func(half, g gputest.Grid, x *gpu.Buffer[int16], y *gpu.Buffer[uint32]) error {
			return PlaneMirror(dev, half[1], half[2], g[1], g[2], x, y)
		})
	})
}

func TestPlaneWrap(t *testing.T) {
	// No tile holds the first window's halo, and only the smaller tile holds the second's.
	eachSize(t, 1, []gputest.Grid{{1, 9001, 1}, {1, 151, 3}, {1, 3, 5}}, func(t *testing.T, dev *gpu.Device, window gputest.Grid) {
		grids := append(planes(dev), gputest.Grid{1, 200, 130})
		if window[1] > 1000 {
			grids = []gputest.Grid{{1, 0, 1}, {1, 1, 3}, {1, 300, 2}}
		}
		checkHashes(t, dev, "wrap", window, grids, func(half, g gputest.Grid, x *gpu.Buffer[int16], y *gpu.Buffer[uint32]) error {
			return PlaneWrap(dev, half[1], half[2], g[1], g[2], x, y)
		})
	})
}

func TestWordPlanes(t *testing.T) {
	grids := []gputest.Grid{{1, 1, 96}, {1, 2, 9000}, {1, 4, 516}, {1, 5, 1540}, {1, 23, 1028}, {1, 25, 96}, {1, 96, 384}, {1, 131, 516}}
	eachSize(t, 1, []int{3, 9}, func(t *testing.T, dev *gpu.Device, height int) {
		eachShape(t, grids, func(t *testing.T, g gputest.Grid, offset int) {
			x, seed, y := gputest.Random[int32](1, g.Len()), gputest.Random[uint32](2, g.Len()), gputest.Random[uint32](3, g.Len())
			want, total := hashes(x, g, "mirror", gputest.Grid{1, height, 5}, func(i int) uint32 { return y[i] + seed[i] + uint32(i) }), uint32(0)
			for _, hash := range want {
				total += hash
			}
			yBuf := gputest.View(t, dev, y, offset)
			gputest.Must(t, WordPlanes(dev, height/2+1, g[1], g[2], gputest.View(t, dev, x, offset), gputest.Upload(t, dev, seed), yBuf,
				gputest.Expect(t, dev, []uint32{total}, 0)))
			gputest.Equal(t, yBuf, want)
		})
	})
}

func TestVolumes(t *testing.T) {
	type size struct {
		boundary string
		window   gputest.Grid
	}
	sizes := []size{{"mirror", gputest.Grid{5, 3, 3}}, {"clamp", gputest.Grid{3, 1, 7}}, {"mirror", gputest.Grid{1, 5, 1}}, {"clamp", gputest.Grid{1501, 1, 3}}}
	eachSize(t, 1, sizes, func(t *testing.T, dev *gpu.Device, s size) {
		kernel := VolumeMirror
		if s.boundary == "clamp" {
			kernel = VolumeClamp
		}
		grids := []gputest.Grid{{0, 3, 3}, {3, 0, 3}, {1, 1, 1}, {2, 2, 2}, {300, 1, 1}, {1, 300, 1}, {1, 1, 300}, {9, 10, 11}, {8, 8, 64}, {9, 9, 65}, {19, 19, 135}, {20, 20, 136}, {1, 131, 133}, {2, 91, 93}, {71, 79, 3}}
		checkHashes(t, dev, s.boundary, s.window, grids, func(half, g gputest.Grid, x *gpu.Buffer[int32], y *gpu.Buffer[uint32]) error {
			return kernel(dev, half[0], half[1], half[2], g[0], g[1], g[2], x, y)
		})
	})
}

func TestMixedWindows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q := gputest.Stream(t, dev)
		eachShape(t, planes(dev), func(t *testing.T, g gputest.Grid, offset int) {
			n := g.Len()
			a, b, c := gputest.Random[uint8](1, n), gputest.Whole[float64](2, n), gputest.Whole[float64](3, n)
			pick, pair, total := gputest.Make(n, func(i int) int8 { return int8(i % 15) }), gputest.Random[int16](4, 2*n), gputest.Whole[float64](5, n)
			wantTotal, wantPlace := slices.Clone(total), make([]int32, 3*n)
			for i := range n {
				at := func(data []float64, dy, dx int) float64 { return gputest.Neighbour(data, g, "zero", i, 0, dy, dx) }
				wantTotal[i] += at(b, 0, -1) - 2*at(b, 0, 1) + at(c, -3, 0) - 4*at(c, 3, 0)
				if pair[2*i] >= 0 {
					picked := gputest.Neighbour(a, g, "zero", i, 0, i%15/5-1, i%5-2)
					copy(wantPlace[3*i:], []int32{int32(i/g[2]*1000 + i%g[2]), int32(i), int32(picked) + int32(pair[2*i+1])})
				}
			}
			halves := gputest.Make(n, func(i int) gpu.Float16 { return gputest.FromFloat[gpu.Float16](b[i]) })
			totalBuf, place := gputest.View(t, q, total, offset), gputest.Output[int32](t, q, 3*n, offset)
			launch := func() error {
				return MixedWindows(q, g[1], int32(g[2]), gputest.View(t, q, a, offset), gputest.Upload(t, q, halves), gputest.View(t, q, c, offset),
					gputest.Output[int32](t, q, n, 0), gputest.View(t, q, pick, offset), gputest.Upload(t, q, pair), totalBuf, place)
			}
			gputest.Must(t, launch())
			gputest.Equal(t, totalBuf, wantTotal)
			gputest.Equal(t, place, wantPlace)
			if n > 0 {
				bad := []int{n - 1, n / 2}[offset]
				pick[bad], pair[2*bad] = []int8{15, -1}[offset], 0
				gputest.Must(t, launch())
				gputest.Fails(t, q.Sync(), gpu.ErrFault, faultAt("stencils.yaml", "picked", badIndex))
			}
		})
	})
}

func TestRankedBytes(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		eachShape(t, append(planes(dev), gputest.Grid{1, 140, 784}, gputest.Grid{1, 140, 781}), func(t *testing.T, g gputest.Grid, offset int) {
			a, b := gputest.Random[uint8](1, g.Len()), gputest.Random[uint8](2, g.Len())
			eroded, second := slices.Repeat([]uint8{200}, g.Len()), make([]uint8, g.Len())
			for i := range g.Len() {
				at := func(data []uint8, dy, dx int) uint8 { return gputest.Neighbour(data, g, "zero", i, 0, dy, dx) }
				for j := 0; j < 15; j += 2 {
					eroded[i] = min(eroded[i], max(at(a, j/5-1, j%5-2), 7))
				}
				second[i] = slices.Sorted(slices.Values([]uint8{at(b, -2, 0), at(b, 2, 0), at(a, -1, 2), at(a, 1, -1)}))[1]
			}
			gputest.Must(t, RankedBytes(dev, g[1], g[2], gputest.View(t, dev, a, offset), gputest.Upload(t, dev, b),
				gputest.Expect(t, dev, eroded, offset), gputest.Expect(t, dev, second, 0)))
		})
	})
}

func TestStencilPast32Bits(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		const n = 65552 * 65536
		x, y := farPair(t, dev, n)
		for _, cols := range []int{65536, n / 4} {
			rows := n / cols
			gputest.Must(t, FarStencil(dev, rows, cols, x, y))
			checkFar(t, y, func(i int) uint8 {
				at := func(d int) uint8 { return uint8(((i/cols+d+rows)%rows*cols + (i+d+cols)%cols) % 251) }
				return at(-1) + 3*at(1) + uint8(i%241)
			})
		}
	})
}
