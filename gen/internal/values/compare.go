package values

import (
	"bytes"
	"fmt"
	"math"

	"github.com/kerngen/kerngen/gen/internal/ir"
)

// Compare fails unless two arrays of one type and length agree. Integers must be
// equal. Errors do not shrink where terms cancel, so a float may be off by the
// tolerance times the largest of its wanted magnitude, the array's mean one and a
// floor. A NaN or infinity agrees only with its like.
func Compare(got, want Array, tolerance, floor float64) error {
	if bytes.Equal(got.Data, want.Data) {
		return nil
	}
	agree := func(i int64) bool { return got.bits(i) == want.bits(i) }
	if want.Type.Kind == ir.Float {
		typical := max(want.MeanMagnitude(), floor)
		agree = func(i int64) bool {
			g, w := got.float(i), want.float(i)
			if !isFinite(w) {
				return g == w || math.IsNaN(g) && math.IsNaN(w)
			}
			return math.Abs(g-w) <= tolerance*max(math.Abs(w), typical)
		}
	}
	var first, wrong int64
	for i := want.Len() - 1; i >= 0; i-- {
		if !agree(i) {
			first, wrong = i, wrong+1
		}
	}
	if wrong == 0 {
		return nil
	}
	beyond := ""
	if want.Type.Kind == ir.Float {
		beyond = fmt.Sprintf(" by more than the tolerance of %.2g", tolerance)
	}
	return fmt.Errorf("element %d is %s, want %s (%d of %d differ%s)", first, got.Text(first), want.Text(first), wrong, want.Len(), beyond)
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// MeanMagnitude is that of an array of floats, with those that are not finite as 0.
func (a Array) MeanMagnitude() (mean float64) {
	for i := range a.Len() {
		if f := a.float(i); isFinite(f) {
			mean += math.Abs(f) / float64(a.Len())
		}
	}
	return mean
}
