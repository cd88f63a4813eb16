package random

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

type class int

const (
	boolean class = iota
	signed
	unsigned
	floating
	complexNumber
	array
	record
)

type goType struct {
	name   string
	class  class
	bits   int
	length int       // of an array
	parts  []*goType // an array's element, a complex number's part, or a struct's fields f0, f1 and so on
}

func (t *goType) isInteger() bool { return t.class == signed || t.class == unsigned }
func (t *goType) isNumber() bool  { return t.isInteger() || t.class == floating }

// takesMethods is true of the types that sharedFuncs defines.
func (t *goType) takesMethods() bool { return t.name == "level" || t == nestedType || t == affineType }

func structOf(name string, fields ...*goType) *goType {
	return &goType{name: name, class: record, parts: fields}
}

func scalar(name string, c class, bits int) *goType { return &goType{name: name, class: c, bits: bits} }

func arrayOf(length int, element *goType) *goType {
	return &goType{name: fmt.Sprintf("[%d]%s", length, element.name), class: array, length: length, parts: []*goType{element}}
}

var (
	boolType, intType        = scalar("bool", boolean, 8), scalar("int", signed, 64)
	int8Type, uint8Type      = scalar("int8", signed, 8), scalar("uint8", unsigned, 8)
	int16Type, uint16Type    = scalar("int16", signed, 16), scalar("uint16", unsigned, 16)
	int32Type, uint32Type    = scalar("int32", signed, 32), scalar("uint32", unsigned, 32)
	int64Type, uint64Type    = scalar("int64", signed, 64), scalar("uint64", unsigned, 64)
	float32Type, float64Type = scalar("float32", floating, 32), scalar("float64", floating, 64)

	sizedIntegers = []*goType{int8Type, uint8Type, int16Type, uint16Type, int32Type, uint32Type, int64Type, uint64Type}
	integers      = slices.Concat(sizedIntegers, []*goType{intType, scalar("uint", unsigned, 64), scalar("level", signed, 16)})
	floats        = []*goType{float32Type, float64Type}
	numbers       = slices.Concat(integers, floats, floats)
	keyTypes      = slices.Concat(numbers, []*goType{boolType, boolType})
	complexes     = []*goType{
		{name: "complex64", class: complexNumber, parts: floats[:1]}, {name: "complex128", class: complexNumber, parts: floats[1:]},
	}
	scalars = slices.Concat(keyTypes, complexes)

	pairType   = structOf("pair", int8Type, float32Type)
	nestedType = structOf("nested", boolType, arrayOf(2, uint16Type), pairType, int64Type)
	affineType = structOf("affine", uint32Type, uint32Type)

	// These are in testdata/records.go.
	tripleType  = &goType{name: "triple", class: array, length: 3, parts: []*goType{int16Type}}
	paddedType  = structOf("padded", int8Type, float32Type, tripleType, boolType)
	recordTypes = []*goType{
		structOf("tiny", uint8Type, boolType), tripleType, paddedType,
		structOf("wide", uint8Type, arrayOf(5, int64Type), complexes[0], paddedType),
	}
	tables = []variable{{"primes", arrayOf(5, uint16Type), true}, {"samples", arrayOf(2, paddedType), true}}
)

// sharedFuncs serve every program. The bits of a NaN are the device's own, so they are not compared.
const sharedFuncs = `type integer interface {
	int | int8 | ~int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}
type float interface{ float32 | float64 }
type level int16
type couple[A, B any] struct {
	f0 A
	f1 B
}
type pair = couple[int8, float32]
type nested struct {
	f0 bool
	f1 [2]uint16
	f2 pair
	f3 int64
}
type affine struct{ f0, f1 uint32 }

const (
	one = iota + 1
	two
	three
)

func compose(f, g affine) affine { return affine{f.f0 * g.f0, f.f1*g.f0 + g.f1} }
func swap[A, B any](a A, b B) (B, A) { return b, a }
func clamp[V integer | float](x, lo, hi V) V { return min(max(x, lo), hi) }
func bits32(x float32) uint32 { return where(isnan(x), 1, float32bits(x)) }
func bits64(x float64) uint64 { return where(isnan(x), 1, float64bits(x)) }

// Beside an infinite part, the sign of a NaN decides that of a zero. Adding 0 hides it, as the bits of a NaN may differ.
func quotient[C complex64 | complex128](x, y C) C { return where(y != y, x/y+0, x/y) }
`

// saturateFunc is the one function that the judge has in other words: Go leaves
// to the platform what a float gives that does not fit the integer.
const saturateFunc = "func saturate[I integer, F float](x F) I { return I(x) }\n"

// An element is a buffer's type, and what a body sees of it.
type element struct {
	stored string
	seen   *goType
}

func randomElement(r *rand.Rand) element {
	elements := []element{{"bool", boolType}, {"float16", float32Type}, {"bfloat16", float32Type}}
	for _, t := range slices.Concat(sizedIntegers, floats, floats, complexes, recordTypes) {
		elements = append(elements, element{t.name, t})
	}
	return pick(r, elements...)
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomType(r *rand.Rand) *goType {
	switch r.IntN(14) {
	case 0, 1:
		return arrayOf(1+r.IntN(5), pick(r, scalars...))
	case 2:
		return arrayOf(2, pick(r, pairType, arrayOf(3, pick(r, scalars...))))
	case 3:
		return pick(r, pairType, nestedType, nestedType, pick(r, recordTypes...))
	}
	return pick(r, scalars...)
}

// literal is an untyped constant that fits the scalar type t, often at an edge.
func literal(r *rand.Rand, t *goType) string {
	switch t.class {
	case boolean:
		return pick(r, "true", "false")
	case complexNumber:
		return pick(r, "0", "1", "1i", "(0.5 - 2i)", "(3e38 + 1e-40i)", literal(r, t.parts[0]))
	case floating:
		return pick(r, "0", "1", "-1", "2", "0.5", "0.1", "-2.5", "1e-40", "3e38", "16777217", "0x1p31", "three",
			strconv.FormatFloat(math.Ldexp(r.NormFloat64(), r.IntN(20)-5), 'g', 9, 64))
	}
	top := uint64(1) << (t.bits - 1)
	bits := pick(r, 0, 1, 2, 3, 7, top, top-1, math.MaxUint64, 1<<r.IntN(t.bits), r.Uint64(), r.Uint64N(100)) << (64 - t.bits)
	if t.class == signed {
		return strconv.FormatInt(int64(bits)>>(64-t.bits), 10)
	}
	return strconv.FormatUint(bits>>(64-t.bits), 10)
}
