package builtin

import "math/bits"

// Each of these is one result of a function of package bits. Go's compiler makes one instruction of a pair.

// MulHigh is the upper half of bits.Mul64.
func MulHigh(x, y uint64) uint64 {
	high, _ := bits.Mul64(x, y)
	return high
}

// AddSum is the sum of bits.Add64.
func AddSum(x, y, carry uint64) uint64 {
	sum, _ := bits.Add64(x, y, carry)
	return sum
}

// AddCarry is its carry.
func AddCarry(x, y, carry uint64) uint64 {
	_, carry = bits.Add64(x, y, carry)
	return carry
}

// SubRest is the difference of bits.Sub64.
func SubRest(x, y, borrow uint64) uint64 {
	rest, _ := bits.Sub64(x, y, borrow)
	return rest
}

// SubBorrow is its borrow.
func SubBorrow(x, y, borrow uint64) uint64 {
	_, borrow = bits.Sub64(x, y, borrow)
	return borrow
}
