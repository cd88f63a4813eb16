package gpu

import (
	"math"
	"strconv"
)

const (
	float32Sign     = 1 << 31
	float32Infinity = 0xff << 23
)

// A Float16 is an IEEE 754 half-precision number. The zero value is 0. The ==
// operator compares bits; compare the results of Float32 instead.
type Float16 struct{ half uint16 }

const (
	halfInfinity = 0x1f << 10
	halfQuiet    = 1 << 9
	halfFraction = 1<<10 - 1
	halfDropped  = 23 - 10          // the fraction bits that it lacks
	halfRebias   = (127 - 15) << 23 // the difference of the exponents' biases
)

// ToFloat16 rounds to the nearest Float16, and ties to even.
func ToFloat16(f float32) Float16 {
	bits := math.Float32bits(f)
	sign, magnitude := uint16(bits&float32Sign>>16), bits&^float32Sign
	switch {
	case magnitude > float32Infinity:
		return Float16{sign | halfInfinity | halfQuiet | uint16(magnitude>>halfDropped&halfFraction)}
	case magnitude >= halfRebias+1<<23: // at least the smallest normal number
		return Float16{sign | uint16(min(shiftToEven(magnitude-halfRebias, halfDropped), halfInfinity))}
	}
	// In the sum with 0.5 the last place is worth 2⁻²⁴, as in a subnormal
	// Float16, so the addition does the rounding.
	return Float16{sign | uint16(math.Float32bits(math.Float32frombits(magnitude)+0.5))}
}

// Float32 returns the same number, exactly.
func (f Float16) Float32() float32 {
	sign, magnitude := uint32(f.half)<<16&float32Sign, uint32(f.half&0x7fff)
	switch {
	case magnitude >= halfInfinity:
		return math.Float32frombits(sign | float32Infinity | magnitude<<halfDropped)
	case magnitude > halfFraction:
		return math.Float32frombits(sign | (magnitude<<halfDropped + halfRebias))
	}
	return math.Float32frombits(sign | math.Float32bits(float32(magnitude)*0x1p-24))
}

// String formats the number as fmt does a float32.
func (f Float16) String() string { return format(f.Float32()) }

// A BFloat16 is the upper half of a float32: the same range, with 8 significant
// bits. The zero value is 0. The == operator compares bits.
type BFloat16 struct{ upper uint16 }

// ToBFloat16 rounds to the nearest BFloat16, and ties to even.
func ToBFloat16(f float32) BFloat16 {
	const quiet = 1 << 6
	bits := math.Float32bits(f)
	if bits&^float32Sign > float32Infinity {
		return BFloat16{uint16(bits>>16) | quiet}
	}
	return BFloat16{uint16(shiftToEven(bits, 16))}
}

// Float32 returns the same number, exactly.
func (f BFloat16) Float32() float32 { return math.Float32frombits(uint32(f.upper) << 16) }

// String formats the number as fmt does a float32.
func (f BFloat16) String() string { return format(f.Float32()) }

// shiftToEven divides by 2ⁿ, rounding to nearest and ties to even.
func shiftToEven(bits uint32, n uint) uint32 {
	return (bits + 1<<(n-1) - 1 + bits>>n&1) >> n
}

func format(f float32) string { return strconv.FormatFloat(float64(f), 'g', -1, 32) }
