package builtin

import "math"

// These spare a float32 the trip through float64, whose conversions chain the items of a loop on x86.

// IsNaN is math.IsNaN for either float.
func IsNaN[T float32 | float64](x T) bool { return x != x } //nolint:gocritic // that is the test

// Abs32 is Abs for a float32.
func Abs32(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Ilogb is math.Ilogb for either float.
func Ilogb[T float32 | float64](x T) int { return math.Ilogb(float64(x)) }

// Ldexp is math.Ldexp, likewise.
func Ldexp[T float32 | float64](x T, exponent int32) T {
	return T(math.Ldexp(float64(x), int(exponent)))
}

// Lgamma is the first result of math.Lgamma.
func Lgamma[T float32 | float64](x T) T {
	if 0 < x && float64(x) < 0x1p-1022 {
		return T(-Log(float64(x)))
	}
	y, _ := math.Lgamma(float64(x))
	return T(y)
}

// Nextafter is math.Nextafter or math.Nextafter32.
func Nextafter[T float32 | float64](x, y T) T {
	if single, ok := any(x).(float32); ok {
		return T(math.Nextafter32(single, float32(y)))
	}
	return T(math.Nextafter(float64(x), float64(y)))
}
