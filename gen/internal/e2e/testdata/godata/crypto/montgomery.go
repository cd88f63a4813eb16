package crypto

import "math/bits"

// A Number has 256 bits, the least significant first.
type Number [4]uint64

// A Field is the integers below an odd modulus.
type Field struct {
	Modulus Number
	Inverse uint64 // of -Modulus, modulo 2⁶⁴
}

// addProduct adds x*y to t.
func addProduct(t *[6]uint64, x *Number, y uint64) {
	var above, carry uint64
	for i, limb := range x {
		hi, lo := bits.Mul64(limb, y)
		lo, carry = bits.Add64(lo, above, 0)
		hi += carry
		t[i], carry = bits.Add64(t[i], lo, 0)
		above = hi + carry
	}
	t[4], carry = bits.Add64(t[4], above, 0)
	t[5] += carry
}

// Mul sets z to x*y / 2²⁵⁶ in the field. Any of the three may be one variable.
func (f *Field) Mul(z, x, y *Number) {
	var t [6]uint64
	for _, limb := range y {
		addProduct(&t, x, limb)
		addProduct(&t, &f.Modulus, t[0]*f.Inverse)
		t = [6]uint64{t[1], t[2], t[3], t[4], t[5]}
	}
	var borrow uint64
	for i := range z {
		z[i], borrow = bits.Sub64(t[i], f.Modulus[i], borrow)
	}
	if borrow > t[4] {
		*z = Number{t[0], t[1], t[2], t[3]}
	}
}
