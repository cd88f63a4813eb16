package builtin

import (
	"math"
	"testing"
)

func TestBeats(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	// Each list goes from worst to best, and values in one group tie.
	for name, c := range map[string]struct {
		beats  func(a, b float64, first bool) bool
		groups [][]float64
	}{
		"max": {BeatsMax[float64], [][]float64{{-inf}, {-1}, {0, math.Copysign(0, -1)}, {2}, {inf}, {nan, -nan}}},
		"min": {BeatsMin[float64], [][]float64{{inf}, {2}, {0, math.Copysign(0, -1)}, {-1}, {-inf}, {nan, -nan}}},
	} {
		for i, as := range c.groups {
			for j, bs := range c.groups {
				for _, first := range []bool{false, true} {
					a, b := as[0], bs[len(bs)-1]
					if got, want := c.beats(a, b, first), i > j || i == j && first; got != want {
						t.Errorf("%s: beats(%v, %v, %v) = %v", name, a, b, first, got)
					}
				}
			}
		}
	}
}

func TestBeatsIntegers(t *testing.T) {
	const top = uint64(math.MaxUint64)
	if !BeatsMax(top, top-1, false) || BeatsMin(top, top-1, true) || !BeatsMin[int8](-128, 127, false) || BeatsMax[int8](0, 0, false) {
		t.Error("integers are ranked wrongly")
	}
}
