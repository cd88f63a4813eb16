package values

import (
	"math"
	"math/rand/v2"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// Zeros returns n zeros.
func Zeros(t *ir.Type, n int64) Array { return Array{Type: t, Data: make([]byte, n*t.Bytes)} }

// Random returns n values from the first of two bounds to the second.
func Random(bounds Array, n int64, source *rand.Rand) Array {
	t := bounds.Type
	a := Array{Type: t, Data: make([]byte, 0, n*t.Bytes+8)}
	if t.Kind == ir.Float {
		// Floats seldom steer a kernel, so a long array repeats after a prime count.
		const period = 1<<20 + 7
		least, most := bounds.float(0), bounds.float(1)
		for range min(n, period) {
			share := float64(source.Float32())
			a.appendFloat(least*(1-share) + most*share)
		}
		for a.Len() < n {
			a.Data = append(a.Data, a.Data[:min(n-a.Len(), period)*t.Bytes]...)
		}
		return a
	}
	least, span := uint64(bounds.Int(0)), uint64(bounds.Int(1)-bounds.Int(0))
	for range n {
		if span == math.MaxUint64 {
			a.appendBits(source.Uint64())
		} else {
			a.appendBits(least + source.Uint64N(span+1))
		}
	}
	return a
}

// Shuffled returns n integers within two bounds, of which none repeats until all have come.
func Shuffled(bounds Array, n int64, source *rand.Rand) Array {
	a, order := Array{Type: bounds.Type}, source.Perm(int(bounds.Int(1)-bounds.Int(0))+1)
	for i := range int(n) {
		a.appendBits(uint64(bounds.Int(0)) + uint64(order[i%len(order)]))
	}
	return a
}

// Offsets returns n integers that rise from near the first of two bounds to the second. Many are equal, and one step takes
// a quarter of the way.
func Offsets(bounds Array, n int64, source *rand.Rand) Array {
	totals := make([]float64, n+1)
	for i := range n {
		share := source.Float64()
		totals[i+1] = totals[i] + share*share*share*share
	}
	a, least, span := Array{Type: bounds.Type}, bounds.Int(0), bounds.Int(1)-bounds.Int(0)
	for i, total := range totals[1:] {
		offset := least + int64(total/totals[n]*float64(span-span/4))
		if int64(i) >= n/2 {
			offset += span / 4
		}
		a.appendBits(uint64(offset))
	}
	return a
}
