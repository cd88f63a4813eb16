package launch

import (
	"math"
	"math/bits"
)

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
