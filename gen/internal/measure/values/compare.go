package values

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A Tolerance is how far a float may be off: by the largest of these that applies.
type Tolerance struct {
	Relative float64 // to the wanted value
	Absolute float64
	AtZero   float64 // where 0 is wanted
}

// Compare fails unless two arrays of one type and length agree. Integers must be equal, and a NaN or
// infinity agrees only with its like. Each column of records has its own tolerance, and padding does not count.
func Compare(got, want Array, toleranceOf func(want Array) Tolerance) error {
	for _, c := range want.Type.Columns() {
		if err := compareColumn(got, want, c, toleranceOf); err != nil {
			return err
		}
	}
	return nil
}

func compareColumn(allGot, allWanted Array, c ir.Column, toleranceOf func(want Array) Tolerance) error {
	got, want := allGot.Column(c), allWanted.Column(c)
	if bytes.Equal(got.Data, want.Data) {
		return nil
	}
	tolerance := toleranceOf(want)
	var first, wrong int64
	for i := want.Len() - 1; i >= 0; i-- {
		if !tolerance.agree(got, i, want, i) {
			first, wrong = i, wrong+1
		}
	}
	if wrong == 0 {
		return nil
	}
	beyond := ""
	if want.Type.Kind == ir.Float {
		beyond = fmt.Sprintf(" by more than the tolerance of %.2g", tolerance.Relative)
	}
	element, within := first/int64(len(c.Offsets)), strings.TrimPrefix(c.Path, ".")
	if len(c.Offsets) > 1 {
		within = strings.TrimSuffix(fmt.Sprintf("number %d of %s", first%int64(len(c.Offsets)), within), " of ")
	}
	if within != "" {
		within += " in "
	}
	return fmt.Errorf("%selement %d is %s, want %s (%d of %d differ%s)", within, element, got.Text(first), want.Text(first), wrong, want.Len(), beyond)
}

func (tolerance Tolerance) agree(got Array, i int64, want Array, j int64) bool {
	if want.Type.Kind != ir.Float {
		return got.bits(i) == want.bits(j)
	}
	g, w := got.float(i), want.float(j)
	if !isFinite(w) {
		return g == w || math.IsNaN(g) && math.IsNaN(w)
	}
	return math.Abs(g-w) <= max(tolerance.Relative*math.Abs(w), tolerance.Absolute) || w == 0 && math.Abs(g) <= tolerance.AtZero
}

// Matcher returns Compare for two single elements, with the tolerances of a whole array.
func Matcher(all Array, toleranceOf func(want Array) Tolerance) func(got, want []byte) bool {
	columns := all.Type.Columns()
	tolerances := make([]Tolerance, len(columns))
	for i, c := range columns {
		tolerances[i] = toleranceOf(all.Column(c))
	}
	return func(got, want []byte) bool {
		for i, c := range columns {
			g, w := Array{Type: all.Type, Data: got}.Column(c), Array{Type: all.Type, Data: want}.Column(c)
			for at := range w.Len() {
				if !tolerances[i].agree(g, at, w, at) {
					return false
				}
			}
		}
		return true
	}
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// Magnitudes sum up an array's finite floats. All are 0 if it has none but zeros.
type Magnitudes struct {
	Mean   float64   // with all other elements as 0
	Least  float64   // above 0
	Sample []float64 // of those above 0, sorted
}

// Magnitudes gives the same sample every time.
func (a Array) Magnitudes() (m Magnitudes) {
	if a.Type.Kind != ir.Float {
		return m
	}
	const sampleSize = 4096
	source, seen := rand.New(rand.NewPCG(1, 2)), int64(0)
	for i := range a.Len() {
		f := math.Abs(a.float(i))
		if f == 0 || !isFinite(f) {
			continue
		}
		m.Mean, m.Least, seen = m.Mean+f/float64(a.Len()), min(f, cmp.Or(m.Least, f)), seen+1
		if seen <= sampleSize {
			m.Sample = append(m.Sample, f)
		} else if at := source.Int64N(seen); at < sampleSize {
			m.Sample[at] = f
		}
	}
	slices.Sort(m.Sample)
	return m
}

// Quantile is the magnitude that a share of the sample lies below.
func (m Magnitudes) Quantile(share float64) float64 {
	if len(m.Sample) == 0 {
		return 0
	}
	return m.Sample[int(share*float64(len(m.Sample)-1))]
}
