package builtin

import "math"

// These spare a float32 the trip through float64, whose conversions chain the items of a loop on x86.

// IsNaN is math.IsNaN for either float.
func IsNaN[T float32 | float64](x T) bool { return x != x } //nolint:gocritic // that is the test

// Abs32 is Abs for a float32.
func Abs32(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
