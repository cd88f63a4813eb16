package launch

import (
	"math"
	"math/bits"
	"slices"
	"sync"
)

const (
	// leastSpan is how many items a set of private bins serves. Fewer would not repay making them.
	leastSpan = 1 << 16
	// itemsPerBin is how many more items than bins repay clearing and adding them.
	itemsPerBin = 4
)

// tally is the state of Call.Tally.
type tally struct {
	private bool // whether each worker adds to bins of its own, and not straight to the buffers
	merging sync.Mutex
}

// Serial leaves later work to one worker, for a twin whose items may write the same place.
func (c *Call) Serial() { c.workers = 1 }

// Tally is Parallel for work that updates the buffers at the given indexes of
// Launch's arguments, which it must get from Bins or BinsBy.
func (c *Call) Tally(cost int, buffers []int, work func(lo, hi int) *Fault) {
	bins, bytes := 0, 0
	for _, i := range buffers {
		bins, bytes = bins+int(c.args[i].bits), bytes+len(c.memory[i])
	}
	span := max(leastSpan, itemsPerBin*bins)
	if c.tally.private = c.items > itemsPerBin*bins && int64(bytes) <= c.scratchLimit; !c.tally.private {
		c.Fail(work(0, c.items))
		return
	}
	c.Reserve(bytes)
	chunks{span, (c.items + span - 1) / span, c.items, cost}.each(c, func(_, lo, hi int) *Fault { return work(lo, hi) })
}

type bin interface {
	int32 | int64 | uint32 | uint64 | float32 | float64
}

// Bins returns where one call of Tally's work adds for the buffer at index i,
// and the function to call when it has done so.
func Bins[T bin](c *Call, i int) (bins []T, done func()) {
	return privateBins(c, i, 0, func(buffer []T, k int, v T) {
		if floats, ok := any(buffer).([]float32); ok && c.carries != nil {
			c.carries[i].Add(floats, k, float32(v))
		} else {
			buffer[k] += v
		}
	})
}

// BinsBy is Bins for work that updates them with another function, which is associative and commutative.
func BinsBy[T bin](c *Call, i int, identity T, join func(a, b T) T) (bins []T, done func()) {
	return privateBins(c, i, identity, func(buffer []T, k int, v T) { buffer[k] = join(buffer[k], v) })
}

func privateBins[T bin](c *Call, i int, identity T, merge func(buffer []T, k int, v T)) (bins []T, done func()) {
	buffer := SliceOf[T](c, i)
	if !c.tally.private {
		return buffer, func() {}
	}
	bins = slices.Repeat([]T{identity}, len(buffer))
	return bins, func() {
		c.tally.merging.Lock()
		defer c.tally.merging.Unlock()
		for k, v := range bins {
			if v != identity {
				merge(buffer, k, v)
			}
		}
	}
}

// A float32 bin that is far larger than a value rounds most of that value away, and at 2²⁴ stops
// counting ones. So each launch keeps the lost parts aside, and carries them back into the bins.

// maxCarries bounds the table that a launch on a device must clear. Further bins share its entries.
const maxCarries = 1 << 22

// carriesFor is the length of the table for so many bins.
func carriesFor(bins int) int64 { return min(maxCarries, int64(1)<<bits.Len(uint(max(bins, 1)-1))) }

// Carries holds what a twin's additions have lost of some bins. Its pages are made on first use.
type Carries struct{ pages []*[carriesInPage]float32 }

const carriesInPage = 256

// Carries returns the table for the bins at index i of Launch's arguments, as this worker sees them.
func (c *Call) Carries(i int) *Carries {
	if c.tally.private {
		return new(Carries)
	}
	return &c.carries[i]
}

// Add adds v to bins[k].
func (c *Carries) Add(bins []float32, k int, v float32) {
	v = float32(v) // keeps a product from fusing with the additions
	lost := addTo(&bins[k], v)
	if size, whole := math.Abs(float64(lost)), math.Abs(float64(v)); !(size*0x1p16 > whole && size <= whole) {
		return
	}
	if c.pages == nil {
		c.pages = make([]*[carriesInPage]float32, len(bins)/carriesInPage+1)
	}
	page := &c.pages[k/carriesInPage]
	if *page == nil {
		*page = new([carriesInPage]float32)
	}
	carry := &(*page)[k%carriesInPage]
	*carry = addTo(&bins[k], *carry+lost)
}

// addTo returns the part of v that rounding lost, if the bin is the larger.
func addTo(bin *float32, v float32) (lost float32) {
	old := *bin
	*bin = old + v
	return v - (*bin - old)
}
