// Package builtin holds the parts of the body language that Go lacks. Twins in
// generated code call it; programs have no need of it.
package builtin

import (
	"math"
	"slices"
	"unsafe"
)

type (
	integer interface {
		int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
	}
	number interface{ integer | float32 | float64 }
)

// Where returns a if c holds, and else b.
func Where[T any](c bool, a, b T) T {
	if c {
		return a
	}
	return b
}

// Min is Go's min, which the package around a twin may have hidden with its own.
func Min[T number](a, b T) T { return min(a, b) }

// Max is Go's max, likewise.
func Max[T number](a, b T) T { return max(a, b) }

// Abs returns the magnitude of x. That of the least signed integer wraps.
func Abs[T number](x T) T {
	if isFloat := T(1)/2 != 0; isFloat {
		return T(math.Abs(float64(x)))
	}
	return Where(x < 0, -x, x)
}

// Saturate truncates x to the nearest value that I has. NaN gives 0.
func Saturate[I integer](x float64) I {
	least, greatest := I(0), ^I(0)
	if greatest < 0 {
		least = 1 << (8*unsafe.Sizeof(least) - 1)
		greatest = ^least
	}
	switch {
	case x >= float64(greatest):
		return greatest
	case x > float64(least):
		return I(x)
	case x < 0:
		return least
	}
	return 0
}

// Nibble returns half number i of some bytes, in each of which the low half comes first.
func Nibble(bytes []uint8, i int) uint8 { return bytes[i>>1] >> (i & 1 * 4) & 15 }

// IsFinite reports whether x is neither an infinity nor NaN.
func IsFinite[T float32 | float64](x T) bool { return x*0 == 0 }

// Sort orders values with NaN first, and -0 before 0.
func Sort[T number](values []T) {
	slices.Sort(values)
	if isFloat := T(1)/2 != 0; !isFloat {
		return
	}
	negatives, _ := slices.BinarySearch(values, 0)
	for i := negatives; i < len(values) && values[i] == 0; i++ {
		if math.Signbit(float64(values[i])) {
			values[i], values[negatives] = values[negatives], values[i]
			negatives++
		}
	}
}

// BeatsMax reports whether argmax prefers a to b: NaN, then the greater, then a if first. It is short enough
// for its caller to be inlined.
func BeatsMax[T number](a, b T, first bool) bool {
	return !(a < b) && (a > b || a != a && b == b || first && (a == b || a != a)) //nolint:gocritic,staticcheck // tests for NaN
}

// BeatsMin is BeatsMax for argmin.
func BeatsMin[T number](a, b T, first bool) bool {
	return !(a > b) && (a < b || a != a && b == b || first && (a == b || a != a)) //nolint:gocritic,staticcheck // as above
}
