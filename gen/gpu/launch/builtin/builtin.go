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

// FMA32 returns x*y + z with one rounding.
func FMA32(x, y, z float32) float32 {
	product := float64(x) * float64(y) // exact
	sum := product + float64(z)
	// Rounding to float64 first could make a tie of what is none. An odd last bit keeps the difference.
	part := sum - product
	lost := (product - (sum - part)) + (float64(z) - part)
	if math.Float64bits(sum)&1 == 0 && (lost < 0 || lost > 0) {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

// Log is math.Log, which on amd64 is far off for a subnormal number.
func Log(x float64) float64 {
	if 0 < x && x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// Log2 is math.Log2, which loses its digits just above 1.
func Log2(x float64) float64 {
	if 1 < x && x < 2 {
		return math.Log(x) * math.Log2E
	}
	return math.Log2(x)
}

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
