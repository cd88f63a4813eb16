package builtin

import "testing"

func TestFloats(t *testing.T) {
	expect(t, []float32{Abs32(float32(negativeZero)), Abs32(float32(-inf)), Abs32(float32(nan)), Abs32(-0.1), Abs32(2)}, "[0 +Inf NaN 0.1 2]")
	expect(t, []bool{IsNaN(nan), IsNaN(float32(nan)), IsNaN(inf), IsNaN[float32](0)}, "[true true false false]")
}
