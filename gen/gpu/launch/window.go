package launch

// A Boundary says what a window sees past the edge of its grid.
type Boundary uint8

// The boundaries.
const (
	Clamp  Boundary = iota // the nearest item
	Wrap                   // the far side
	Mirror                 // the reflection, without the edge repeated
	Zero
)

// inside maps a place on an axis of n items to one inside it, or to -1 for a zero.
func (b Boundary) inside(at, n int) int {
	switch {
	case at >= 0 && at < n:
		return at
	case b == Zero:
		return -1
	case b == Clamp || n == 1:
		return min(max(at, 0), n-1)
	case b == Wrap:
		return (at%n + n) % n
	}
	at = Wrap.inside(at, 2*n-2)
	return min(at, 2*n-2-at)
}

// A Window moves over the items of a grid in order.
type Window[T any] struct {
	// Pitch and Plane are how far apart the rows and the planes of the latest neighbourhood lie.
	Pitch, Plane int

	grid, gathered []T
	boundary       Boundary
	shape, extents [maxAxes]int // as planes, rows and columns
	pixel          int          // the elements of an item
	next           int          // the item that Next gives
	interiorEnd    int          // up to this item, neighbourhoods lie within the grid
	reach          int          // from the corner of such a neighbourhood to its item
}

// NewWindow returns a window over the buffer at index i of Launch's arguments,
// which starts at item first. Each item has pixel elements, and the window has an
// extent for each axis of the shape.
func NewWindow[T any](c *Call, i, first int, boundary Boundary, pixel int, extents ...int) *Window[T] {
	w := &Window[T]{grid: SliceOf[T](c, i), boundary: boundary, pixel: pixel, next: first, shape: [maxAxes]int{1, 1, 1}, extents: [maxAxes]int{1, 1, 1}}
	copy(w.shape[maxAxes-len(extents):], c.extents[:])
	copy(w.extents[maxAxes-len(extents):], extents)
	w.gathered = make([]T, w.extents[0]*w.extents[1]*w.extents[2]*pixel)
	w.reach = (w.extents[0]/2*w.shape[1]+w.extents[1]/2)*w.shape[2] + w.extents[2]/2
	return w
}

// Next returns the next item's neighbourhood, from its first corner on.
func (w *Window[T]) Next() []T {
	if w.next++; w.next <= w.interiorEnd {
		return w.grid[(w.next-1-w.reach)*w.pixel:]
	}
	return w.locate(w.next - 1)
}

func (w *Window[T]) locate(item int) []T {
	rows, cols := w.shape[1], w.shape[2]
	corner, interior := [maxAxes]int{item / cols / rows, item / cols % rows, item % cols}, true
	for axis, extent := range w.extents {
		corner[axis] -= extent / 2
		interior = interior && corner[axis] >= 0 && corner[axis]+extent <= w.shape[axis]
	}
	if interior {
		w.Pitch, w.Plane, w.interiorEnd = cols*w.pixel, rows*cols*w.pixel, item+1+cols-corner[2]-w.extents[2]
		return w.grid[(item-w.reach)*w.pixel:]
	}
	w.Pitch, w.Plane = w.extents[2]*w.pixel, w.extents[1]*w.extents[2]*w.pixel
	clear(w.gathered)
	for line := range w.extents[0] * w.extents[1] {
		z, y := w.boundary.inside(corner[0]+line/w.extents[1], w.shape[0]), w.boundary.inside(corner[1]+line%w.extents[1], rows)
		for dx := range w.extents[2] {
			if x := w.boundary.inside(corner[2]+dx, cols); min(z, y, x) >= 0 {
				copy(w.gathered[line*w.Pitch+dx*w.pixel:], w.grid[((z*rows+y)*cols+x)*w.pixel:][:w.pixel])
			}
		}
	}
	return w.gathered
}
