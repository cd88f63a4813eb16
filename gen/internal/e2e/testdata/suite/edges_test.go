package suite

import (
	"math"
	"unsafe"

	"github.com/kerngen/kerngen/gen/internal/gputest"
)

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	float  interface{ float32 | float64 }
	number interface{ integer | float }
)

func bitsOf[T number]() int { return 8 * int(unsafe.Sizeof(T(0))) }

// integerEdges are the values at which wrapping, division and shifts go wrong.
func integerEdges[T integer]() []T {
	width := T(bitsOf[T]())
	top := T(1) << (width - 1)
	edges := []T{0, 1, 2, 3, 7, 31, 32, 100, width - 1, width, width + 1, top - 1, top >> 1, top, T(1) << (width / 2)}
	for _, v := range edges {
		edges = append(edges, -v)
	}
	return append(edges, gputest.Random[T](3, 8)...)
}

// floatEdges are the special values, ties, and the limits of each integer type.
func floatEdges[T float]() []T {
	edges := []T{
		0, 1, 0.1, 0.5, 1.5, 2, 2.5, 3, 9, 0.49999997, 0.49999999999999994, 8388609, 4503599627370497,
		127.9, 128, 129, 255.9, 256, 32767.5, 32768, 65535.5, 65536, 0x1p31 - 128, 0x1p31 - 1, 0x1p31, 0x1p32, 0x1p63, 0x1.8p63, 0x1p64,
		math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat32, T(math.Inf(1)), T(math.NaN()),
	}
	for _, v := range edges {
		edges = append(edges, -v)
	}
	return edges
}

// withEdges returns random values, a quarter of them edges.
func withEdges[T number](n int, edges []T) []T {
	values := gputest.Random[T](1, n)
	for i, pick := range gputest.Random[uint32](2, n) {
		if pick%4 == 0 {
			values[i] = edges[int(pick/4)%len(edges)]
		}
	}
	return values
}
