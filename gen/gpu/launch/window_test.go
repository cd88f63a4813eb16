package launch

import (
	"encoding/binary"
	"slices"
	"testing"
)

func TestBoundaries(t *testing.T) {
	// The places from -5 to 7, on an axis of three items.
	for boundary, want := range map[Boundary][]int{
		Clamp:  {0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 2},
		Wrap:   {1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1},
		Mirror: {1, 0, 1, 2, 1, 0, 1, 2, 1, 0, 1, 2, 1},
		Zero:   {-1, -1, -1, -1, -1, 0, 1, 2, -1, -1, -1, -1, -1},
	} {
		var got []int
		for at := -5; at <= 7; at++ {
			got = append(got, boundary.inside(at, 3))
			if alone := boundary.inside(at, 1); boundary != Zero && alone != 0 {
				t.Errorf("boundary %d maps %d to %d on an axis of one item", boundary, at, alone)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("boundary %d gives %v, want %v", boundary, got, want)
		}
	}
}

// A worker can start at any item, and a window passes in and out of the interior.
func TestWindowFromEachItem(t *testing.T) {
	const planes, rows, cols = 4, 5, 7
	grid := make([]int32, planes*rows*cols)
	for i := range grid {
		grid[i] = int32(i + 1)
	}
	memory, _ := binary.Append(nil, binary.NativeEndian, grid)
	call := &Call{portion: portion{memory: [][]byte{memory}, extents: [maxAxes]int{planes, rows, cols}}}
	for _, e := range [][3]int{{1, 1, 1}, {3, 3, 3}, {1, 5, 7}, {3, 1, 17}} {
		for first := range grid {
			w := NewWindow[int32](call, 0, first, Zero, 1, e[:]...)
			for item := first; item < min(first+2*cols, len(grid)); item++ {
				got := w.Next()
				for i := range e[0] * e[1] * e[2] {
					dz, dy, dx := i/e[2]/e[1], i/e[2]%e[1], i%e[2]
					z, y, x := item/cols/rows+dz-e[0]/2, item/cols%rows+dy-e[1]/2, item%cols+dx-e[2]/2
					var want int32
					if min(z, y, x) >= 0 && z < planes && y < rows && x < cols {
						want = grid[(z*rows+y)*cols+x]
					}
					if v := got[dz*w.Plane+dy*w.Pitch+dx]; v != want {
						t.Fatalf("window %v from %d: neighbour %d of item %d is %d, want %d", e, first, i, item, v, want)
					}
				}
			}
		}
	}
}
