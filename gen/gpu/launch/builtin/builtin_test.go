package builtin

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

var nan, inf, negativeZero = math.NaN(), math.Inf(1), math.Copysign(0, -1)

// expect compares as text, which tells -0 from 0 and finds NaN equal to NaN.
func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestWhere(t *testing.T) {
	expect(t, []int{Where(true, 1, 2), Where(false, 1, 2)}, "[1 2]")
}

func TestAbs(t *testing.T) {
	expect(t, []any{Abs(-3), Abs[int8](-128), Abs[uint8](200), Abs[int64](math.MinInt64 + 1)}, "[3 -128 200 9223372036854775807]")
	expect(t, []any{Abs(negativeZero), Abs(float32(negativeZero)), Abs(-inf), Abs(nan), Abs[float32](-0.1)}, "[0 0 +Inf NaN 0.1]")
}

func TestLog(t *testing.T) {
	for exponent := -1074; exponent < -1020; exponent++ {
		x, want := math.Ldexp(1, exponent), float64(exponent)
		if got := Log(x) / math.Ln2; !(math.Abs(got-want) < 1e-12) || Log2(x) != want {
			t.Errorf("2^%d has the logarithms %v and %v", exponent, got, Log2(x))
		}
	}
	expect(t, []float64{Log(0), Log(-0x1p-1074), Log(inf), Log2(1), Log2(2), Log2(nan)}, "[-Inf NaN +Inf 0 1 NaN]")
}

func TestAtan2(t *testing.T) {
	if got, want := Atan2(-1e-200, -1e200), math.Atan2(negativeZero, -1); got != want {
		t.Errorf("just below the negative axis the angle is %v, want %v", got, want)
	}
	expect(t, []float64{Atan2(negativeZero, 1), Atan2(1, inf), Atan2(nan, 1), Atan2(-1, 0) / math.Pi}, "[-0 0 NaN -0.5]")
}

func saturateAll[I integer](values ...float64) (results []I) {
	for _, x := range values {
		results = append(results, Saturate[I](x))
	}
	return results
}

func TestSaturate(t *testing.T) {
	expect(t, saturateAll[int8](nan, -inf, -129, -127.9, -0.9, 126.9, 128, inf), "[0 -128 -128 -127 0 126 127 127]")
	expect(t, saturateAll[uint8](nan, -inf, -0.9, 0.9, 254.9, 256), "[0 0 0 0 254 255]")
	expect(t, saturateAll[int64](nan, -0x1p64, -0x1p63, 0x1p63-1024, 0x1p63),
		"[0 -9223372036854775808 -9223372036854775808 9223372036854774784 9223372036854775807]")
	expect(t, saturateAll[uint64](nan, -1, 0x1p63, 0x1p64-2048, 0x1p64),
		"[0 0 9223372036854775808 18446744073709549568 18446744073709551615]")
}

func TestFMA32(t *testing.T) {
	check := func(x, y, z float32) {
		exact := big.NewFloat(float64(x) * float64(y)).SetPrec(1000)
		want, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
		if got := FMA32(x, y, z); got != want {
			t.Fatalf("FMA32(%x, %x, %x) = %x, want %x", x, y, z, got, want)
		}
	}
	// Each product is a tie that only the tiny addend breaks, and float64 would lose it.
	for _, z := range []float32{0x1p-100, -0x1p-100} {
		check(1+0x1p-12, 1+0x1p-12, z)
		check(1+0x1p-12, -1-0x3p-12, z)
	}
	source := rand.New(rand.NewPCG(1, 2))
	random := func() float32 { return float32(math.Ldexp(float64(source.IntN(1<<14)-1<<13), source.IntN(170)-100)) }
	for range 100000 {
		check(random(), random(), random())
	}
	huge, zero := float32(inf), float32(negativeZero)
	expect(t, []float32{FMA32(huge, 0, 1), FMA32(huge, -1, 1), FMA32(1, 1, huge), FMA32(zero, 1, zero), FMA32(1, 1, -1)}, "[NaN -Inf +Inf -0 0]")
}

func TestSort(t *testing.T) {
	floats := []float64{0, 1, nan, negativeZero, -inf, 0, nan, negativeZero, inf, -1}
	Sort(floats)
	expect(t, floats, "[NaN NaN -Inf -1 -0 -0 0 0 1 +Inf]")
	integers := []int8{3, -128, 0, 127, -1}
	Sort(integers)
	expect(t, integers, "[-128 -1 0 3 127]")
}

func TestBeats(t *testing.T) {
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

func TestExp32(t *testing.T) {
	for bits := uint64(0); bits < 1<<32; bits += 1021 {
		x := math.Float32frombits(uint32(bits))
		got, exact := Exp32(x), math.Exp(float64(x))
		if got != float32(exact*(1-0x1p-40)) && got != float32(exact*(1+0x1p-40)) && !(IsNaN(x) && IsNaN(got)) {
			t.Fatalf("Exp32(%v) is %v, want %v", x, got, exact)
		}
	}
}
