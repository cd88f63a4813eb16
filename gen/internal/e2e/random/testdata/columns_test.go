package plain

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// A column is the host's side of a buffer. Its values go in and out as a body sees them.
type column interface {
	get(i int) reflect.Value
	set(i int, v reflect.Value)
	zeros(n int) column
	window(i int, boundary string) reflect.Value
	upload(t *testing.T, q gpu.Queue, offset int) reflect.Value
	junk(t *testing.T, q gpu.Queue, offset int) reflect.Value
	// differs returns the first place at which the buffer holds something else, or -1.
	differs(t *testing.T, buffer reflect.Value) (at int, got any)
}

var newColumn = map[string]func(r *rand.Rand, n int) column{
	"int8": integers[int8], "int16": integers[int16], "int32": integers[int32], "int64": integers[int64],
	"uint8": integers[uint8], "uint16": integers[uint16], "uint32": integers[uint32], "uint64": integers[uint64],
	"float16": floats[gpu.Float16], "bfloat16": floats[gpu.BFloat16], "float32": floats[float32], "float64": floats[float64],
	"int4": halves[int8], "uint4": halves[uint8],
	"bool": func(r *rand.Rand, n int) column { return values[bool](gputest.Random[bool](r.Uint64(), n)) },
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](r *rand.Rand, n int) column {
	top := uint64(1) << (reflect.TypeFor[T]().Bits() - 1)
	return values[T](gputest.Make(n, func(int) T {
		return T(oneOf(r, r.Uint64(), r.Uint64(), r.Uint64()>>r.IntN(64), r.Uint64N(9)-4, top+r.Uint64N(3)-1, 1<<r.IntN(64)-r.Uint64N(2)))
	}))
}

// floats leaves NaN and the infinities out of half the columns, where they would drown every fold.
func floats[T gpu.Element](r *rand.Rand, n int) column {
	special := []float64{0, math.Copysign(0, -1), 1e-40, 5e-324, 0.49999997}
	if r.IntN(2) == 0 {
		special = append(special, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, -math.MaxFloat64)
	}
	return values[T](gputest.Make(n, func(int) T {
		edge := math.Ldexp(oneOf(r, 1.0, -1), oneOf(r, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64)) + oneOf(r, -1, -0.5, 0, 1)
		return gputest.FromFloat[T](oneOf(r, r.NormFloat64(), math.Ldexp(r.NormFloat64(), r.IntN(50)-10), float64(r.IntN(21)-10)/2, edge, oneOf(r, special...)))
	}))
}

type values[T gpu.Element] []T

func seen(v any) reflect.Value {
	if half, ok := v.(interface{ Float32() float32 }); ok {
		v = half.Float32()
	}
	return reflect.ValueOf(v)
}

func (c values[T]) get(i int) reflect.Value { return seen(c[i]) }

func (c values[T]) set(i int, v reflect.Value) {
	var ok bool
	if c[i], ok = v.Interface().(T); !ok {
		c[i] = gputest.FromFloat[T](v.Float())
	}
}

func (c values[T]) zeros(n int) column { return make(values[T], n) }

func converted[T int32 | int64](all []int) values[T] {
	return gputest.Make(len(all), func(i int) T { return T(all[i]) })
}

func (c values[T]) window(i int, boundary string) reflect.Value {
	w := reflect.New(reflect.ArrayOf(3, reflect.ArrayOf(3, c.get(0).Type()))).Elem()
	for j := range 9 {
		w.Index(j / 3).Index(j % 3).Set(seen(gputest.Neighbour(c, grid, boundary, i, 0, j/3-1, j%3-1)))
	}
	return w
}

func (c values[T]) upload(t *testing.T, q gpu.Queue, offset int) reflect.Value {
	return reflect.ValueOf(gputest.View(t, q, c, offset))
}

func (c values[T]) junk(t *testing.T, q gpu.Queue, offset int) reflect.Value {
	return reflect.ValueOf(gputest.Output[T](t, q, len(c), offset))
}

func (c values[T]) differs(t *testing.T, buffer reflect.Value) (int, any) {
	for i, got := range gputest.Download(t, buffer.Interface().(*gpu.Buffer[T])) {
		if !gputest.Same(got, c[i]) {
			return i, seen(got)
		}
	}
	return -1, nil
}

const packedRow = 19

// A packed column has rows of packedRow values of 4 bits.
type packed[T int8 | uint8] struct{ values[T] }

func halves[T int8 | uint8](r *rand.Rand, n int) column {
	return packed[T]{gputest.Make(n, func(int) T { return T(r.Uint64()) >> 4 })}
}

func (c packed[T]) upload(t *testing.T, q gpu.Queue, offset int) reflect.Value {
	var bytes values[uint8]
	for i, v := range c.values {
		if i%packedRow%2 == 0 {
			bytes = append(bytes, uint8(v)&15)
		} else {
			bytes[len(bytes)-1] |= uint8(v) << 4
		}
	}
	return bytes.upload(t, q, offset)
}
