package builtin

// Lift scales the terms of a sum, so that subnormal ones keep their digits.
const Lift = 0x1p32

// A ScaledDot adds up products at several scales. The extremes are Down squared and its inverse.
type ScaledDot[T float32 | float64] struct {
	Down          T
	total, recent [scales]T
	count         int
}

const (
	grown = iota
	lifted
	plain
	shrunk
	scales
)

// Add adds a times b. It scales the greater down and the lesser up, which keeps each in range.
func (d *ScaledDot[T]) Add(a, b T) {
	if Abs(a) < Abs(b) {
		a, b = b, a
	}
	for scale, term := range [scales]T{a * (b / d.Down / d.Down), a * (b * Lift), a * b, a * d.Down * d.Down * b} {
		d.recent[scale] += T(term) //nolint:unconvert // keeps the product from fusing with the addition
	}
	if d.count++; d.count%1024 == 0 {
		for scale := range scales {
			d.total[scale], d.recent[scale] = d.at(scale), 0
		}
	}
}

func (d *ScaledDot[T]) at(scale int) T { return d.total[scale] + d.recent[scale] }

// Sum returns the sum at its true scale.
func (d *ScaledDot[T]) Sum() T {
	switch {
	case IsFinite(d.at(lifted)):
		return d.at(lifted) / Lift
	case IsFinite(d.at(plain)):
		return d.at(plain)
	}
	return d.at(shrunk) / d.Down / d.Down
}

// Underflow returns the sum scaled up, or 0 if it is tiny only because large terms cancel.
func (d *ScaledDot[T]) Underflow() T {
	if !IsFinite(d.at(grown)) {
		return 0
	}
	return d.at(grown)
}

// Overflow returns the sum scaled down, or 0 if it is finite at its true scale.
func (d *ScaledDot[T]) Overflow() T {
	if IsFinite(d.Sum()) {
		return 0
	}
	return d.at(shrunk)
}
