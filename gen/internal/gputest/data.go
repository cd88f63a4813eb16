package gputest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
)

// Lengths are item counts around the edges of vectors, blocks and tiles.
var Lengths = []int{0, 1, 2, 3, 17, 255, 256, 257, 2047, 2048, 2049, 8192, 70001}

// Offsets make views that are aligned for vector access, and that are not.
var Offsets = []int{0, 1}

// Random returns n values that depend only on the seed. Integers cover their
// type's whole range, and floats lie between -1 and 1.
func Random[T gpu.Element](seed uint64, n int) []T {
	source := rand.New(rand.NewPCG(seed, 0))
	return Make(n, func(int) (v T) {
		bits := source.Uint64()
		if _, isFloat := asFloat(v); isFloat {
			return FromFloat[T](float64(int64(bits)) / (1 << 63))
		} else if _, isBool := any(v).(bool); isBool {
			bits &= 1
		}
		return *(*T)(unsafe.Pointer(&bits))
	})
}

// Make returns f(0) to f(n-1).
func Make[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// FromFloat rounds x to T, which is one of the four float types.
func FromFloat[T gpu.Element](x float64) T {
	var v any = x
	switch any(*new(T)).(type) {
	case gpu.Float16:
		v = gpu.ToFloat16(float32(x))
	case gpu.BFloat16:
		v = gpu.ToBFloat16(float32(x))
	case float32:
		v = float32(x)
	}
	return v.(T)
}

// ToFloat widens v, which is of one of the four float types.
func ToFloat[T gpu.Element](v T) float64 {
	x, ok := asFloat(v)
	if !ok {
		panic("gputest: not a float")
	}
	return x
}

func asFloat[T gpu.Element](v T) (float64, bool) {
	switch x := any(v).(type) {
	case gpu.Float16:
		return float64(x.Float32()), true
	case gpu.BFloat16:
		return float64(x.Float32()), true
	case float32:
		return float64(x), true
	case float64:
		return x, true
	}
	return 0, false
}

// SortedRows sorts a copy of each row, with NaN first and -0 before 0.
func SortedRows[T float32 | float64 | int32](x []T, n int) []T {
	x = slices.Clone(x)
	for row := range slices.Chunk(x, n) {
		slices.SortFunc(row, func(a, b T) int {
			return cmp.Or(cmp.Compare(a, b), cmp.Compare(math.Copysign(1, float64(a)), math.Copysign(1, float64(b))))
		})
	}
	return x
}

// Systems returns n×n linear systems a·x = b with their solutions. They are well
// conditioned, but their first pivot is zero unless rows are swapped.
func Systems[T float32 | float64](count, n int) (a, b []T, x []float64) {
	a, b, x = Random[T](1, count*n*n), make([]T, count*n), Random[float64](2, count*n)
	for i := range b {
		system, row := i/n, a[i*n:][:n]
		if i%n == 0 {
			row[0] = 0
		}
		row[(i+1)%n] = T(2 * n)
		var sum float64
		for j, v := range row {
			sum += float64(v) * x[system*n+j]
		}
		b[i] = T(sum)
	}
	return a, b, x
}

// Limits are a float type's unit of rounding, least value above 0, and greatest value.
func Limits[T float32 | float64]() (unit, least, greatest float64) {
	if unsafe.Sizeof(T(0)) == 4 {
		return 0x1p-24, math.SmallestNonzeroFloat32, math.MaxFloat32
	}
	return 0x1p-53, math.SmallestNonzeroFloat64, math.MaxFloat64
}
