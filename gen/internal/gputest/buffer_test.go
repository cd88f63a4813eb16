package gputest

import (
	"math"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

func TestComparisons(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		got, want    float64
		same, within bool
	}{
		{1, 1, true, true},
		{1.05, 1, false, true},
		{1.2, 1, false, false},
		{math.Copysign(0, -1), 0, false, true},
		{nan, nan, true, false},
		{nan, 1, false, false},
		{1, nan, false, false},
		{inf, inf, true, true},
		{1, inf, false, false},
		{-inf, inf, false, false},
	} {
		if got := Same(gpu.ToFloat16(float32(c.got)), gpu.ToFloat16(float32(c.want))); got != c.same {
			t.Errorf("Same(%v, %v) = %v", c.got, c.want, got)
		}
		if got := (Tolerance{Rel: 0.1}).Within(c.got, c.want); got != c.within {
			t.Errorf("Within(%v, %v) = %v", c.got, c.want, got)
		}
	}
}
