package godata

import (
	"cmp"
	"math/bits"

	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/godata/space"
)

type counter struct{ at, calls int64 }

func (c *counter) next() int64 {
	c.calls++
	c.at = c.at*5 + 1
	return c.at
}

func (c *counter) peek() int64 { return c.at }

// set must see the old value in from, although it writes through c first.
func (c *counter) set(from counter) {
	c.at = 0
	c.calls = from.at
}

type tagged struct {
	tag int8
	counter
}

type stack[V cmp.Ordered] struct {
	items [4]V
	depth int
}

func (s *stack[V]) push(v V) {
	if s.depth == len(s.items) {
		return
	}
	s.items[s.depth] = v
	s.depth++
}

func (s stack[V]) top() (best V) {
	for _, v := range s.items {
		best = max(best, v)
	}
	return best
}

type (
	double int64
	square int64
)

func (d double) measure() int64 { return 2 * int64(d) }
func (s square) measure() int64 { return int64(s * s) }

func measured[M interface{ measure() int64 }](m M) int64 { return m.measure() + 1 }

func swap(a, b *int64) { *a, *b = *b, *a }

// shift must range over a copy, although to may be from.
func shift(to, from *[4]int64) {
	for i, v := range *from {
		to[(i+1)%4] = v
	}
}

// smear must not.
func smear(to, from *[4]int64) {
	for i, v := range from {
		to[(i+1)%4] += v
	}
}

func bump(i *int) int64 {
	*i = (*i + 1) % 4
	return 1
}

type rule struct {
	weight int16
	turn   complex64
	active bool
}

var rules = [3]rule{{weight: -3, turn: 1i}, 2: {7, 2 - 1i, true}}

// tour is one long way through methods, pointers and tables.
func tour(x int64) (r [12]int64) {
	c := counter{at: x}
	r[0] = c.peek()*1000 + c.next() - c.next()
	c.set(c)
	r[1] = c.calls
	t := [2]tagged{1: {counter: c}}
	for t[x&1].calls%4 != 3 && t[x&1].next() != 0 {
		t[x&1].tag++
	}
	r[2] = int64(t[x&1].tag) + (*counter).peek(&t[1].counter)
	var s stack[int64]
	for i := range x & 7 {
		s.push(x ^ i)
	}
	r[3], r[4] = s.top(), measured(double(x))-measured(square(x))
	a := [4]int64{x, 1, 2, 3}
	swap(&a[x&3], &a[0])
	swap(&a[1], &a[1])
	shift(&a, &a)
	r[5] = a[0] + 10*a[1] + 100*a[2] + 1000*a[3]
	smear(&a, &a)
	r[6] = a[0] + 10*a[3]
	i := int(x & 3)
	r[7] = bump(&i) + bump(&i)
	r[8] = int64(i) + (&counter{at: x}).next()
	for _, each := range rules {
		if each.active == (x > 0) {
			r[9] += int64(each.weight) + int64(imag(each.turn*each.turn))
		}
	}
	r[10], r[11] = int64(rules[uint64(x)%3].weight), int64(cmp.Compare(x, 3))
	return r
}

// risky faults in one of several ways.
func risky(way int32, x uint64) uint64 {
	switch way {
	case 0:
		return uint64(space.Sign(int(x)))
	case 1:
		q, _ := bits.Div64(5, 0, x)
		return q
	}
	return bits.Rem64(1, 2, x)
}

// allOfBits calls each function of package bits.
func allOfBits(x, y, z uint64) (r [53]uint64) {
	u, k, carry := uint(x), int(int8(y)), z&1
	x32, y32 := uint32(x), uint32(y)
	r[0], r[1] = bits.Add64(x, y, carry)
	r[2], r[3] = bits.Sub64(x, y, carry)
	r[4], r[5] = bits.Mul64(x, y)
	r[6], r[7] = bits.Div64(x%max(z, 1), y, max(z, 1))
	r[8], r[9] = bits.Rem64(x, y, max(z, 1)), uint64(bits.Rem32(x32, y32, uint32(z)|1))
	r[10], r[11] = joined(bits.Add32(x32, y32, uint32(carry))), joined(bits.Sub32(x32, y32, uint32(carry)))
	r[12], r[13] = joined(bits.Mul32(x32, y32)), joined(bits.Div32(x32%(uint32(z)|1), y32, uint32(z)|1))
	r[14], r[15] = mixed(bits.Add(u, uint(y), uint(carry))), mixed(bits.Sub(u, uint(y), uint(carry)))
	r[16], r[17] = mixed(bits.Mul(u, uint(y))), mixed(bits.Div(u%uint(z|1), uint(y), uint(z|1)))
	r[18] = uint64(bits.Rem(u, uint(y), uint(z|1))) + bits.UintSize
	for i, n := range [...]int{
		bits.LeadingZeros(u), bits.LeadingZeros8(uint8(x)), bits.LeadingZeros16(uint16(x)), bits.LeadingZeros32(x32), bits.LeadingZeros64(x),
		bits.TrailingZeros(u), bits.TrailingZeros8(uint8(x)), bits.TrailingZeros16(uint16(x)), bits.TrailingZeros32(x32), bits.TrailingZeros64(x),
		bits.OnesCount(u), bits.OnesCount8(uint8(x)), bits.OnesCount16(uint16(x)), bits.OnesCount32(x32), bits.OnesCount64(x),
		bits.Len(u), bits.Len8(uint8(x)), bits.Len16(uint16(x)), bits.Len32(x32), bits.Len64(x),
	} {
		r[19+i] = uint64(n)
	}
	r[39], r[40], r[41] = uint64(bits.RotateLeft(u, k)), uint64(bits.RotateLeft8(uint8(x), k)), uint64(bits.RotateLeft16(uint16(x), k))
	r[42], r[43] = uint64(bits.RotateLeft32(x32, k)), bits.RotateLeft64(x, k)
	r[44], r[45], r[46] = uint64(bits.Reverse(u)), uint64(bits.Reverse8(uint8(x))), uint64(bits.Reverse16(uint16(x)))
	r[47], r[48] = uint64(bits.Reverse32(x32)), bits.Reverse64(x)
	r[49], r[50] = uint64(bits.ReverseBytes(u)), uint64(bits.ReverseBytes16(uint16(x)))
	r[51], r[52] = uint64(bits.ReverseBytes32(x32)), bits.ReverseBytes64(x)
	return r
}

func joined(a, b uint32) uint64 { return uint64(a)<<32 | uint64(b) }

func mixed(a, b uint) uint64 { return uint64(a ^ b*3) }
