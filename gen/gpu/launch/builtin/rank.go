package builtin

import "math"

// BeatsMax reports whether argmax prefers a to b: NaN, then the greater, then a if first.
func BeatsMax[T number](a, b T, first bool) bool {
	if a < b {
		return false
	}
	return a > b || breaksTie(a, b, first)
}

// BeatsMin is BeatsMax for argmin.
func BeatsMin[T number](a, b T, first bool) bool {
	if a > b {
		return false
	}
	return a < b || breaksTie(a, b, first)
}

// breaksTie decides between values that are equal, or of which one is NaN.
func breaksTie[T number](a, b T, first bool) bool {
	if isNaN(a) != isNaN(b) {
		return isNaN(a)
	}
	return first
}

func isNaN[T number](x T) bool { return math.IsNaN(float64(x)) }
