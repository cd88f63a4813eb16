// Package ir is the typed form of a body. It is small enough to print as C and
// as Go with the same meaning: expressions have no effects and cannot fail,
// every check is a statement, and large arrays are already flat.
package ir

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// A Kind is a family of types.
type Kind uint8

// The kinds.
const (
	Boolean Kind = iota
	Signed
	Unsigned
	Float
	Array
	Struct
)

// A Type is a scalar, an array or a struct. Equal types of one Program are one pointer.
type Type struct {
	Kind   Kind
	Name   string // of a scalar as a spec writes it; of a struct, if it has one
	Bytes  int64  // of a scalar
	Len    Extent
	Elem   *Type
	Fields []Field

	measures *measures // of an array or struct, once they are asked for
}

// A Field is a member of a struct.
type Field struct {
	Name string
	Type *Type
}

var scalars = map[string]*Type{}

func scalar(name string, kind Kind, bytes int64) *Type {
	scalars[name] = &Type{Kind: kind, Name: name, Bytes: bytes}
	return scalars[name]
}

// The scalar types. The 16-bit floats are only ever stored, never computed in.
var (
	Bool     = scalar("bool", Boolean, 1)
	Int8     = scalar("int8", Signed, 1)
	Int16    = scalar("int16", Signed, 2)
	Int32    = scalar("int32", Signed, 4)
	Int64    = scalar("int64", Signed, 8)
	Int      = scalar("int", Signed, 8)
	Uint8    = scalar("uint8", Unsigned, 1)
	Uint16   = scalar("uint16", Unsigned, 2)
	Uint32   = scalar("uint32", Unsigned, 4)
	Uint64   = scalar("uint64", Unsigned, 8)
	Uint     = scalar("uint", Unsigned, 8)
	Float16  = scalar("float16", Float, 2)
	BFloat16 = scalar("bfloat16", Float, 2)
	Float32  = scalar("float32", Float, 4)
	Float64  = scalar("float64", Float, 8)
)

// Scalar returns the scalar type of that name, or nil.
func Scalar(name string) *Type { return scalars[name] }

// IsScalar reports whether t is no array and no struct.
func (t *Type) IsScalar() bool { return t.Kind < Array }

// IsInteger reports whether t is an integer type.
func (t *Type) IsInteger() bool { return t.Kind == Signed || t.Kind == Unsigned }

// IsHalf reports whether t is a 16-bit float.
func (t *Type) IsHalf() bool { return t.Kind == Float && t.Bytes == 2 }

// Bits is the width of a scalar.
func (t *Type) Bits() int64 { return 8 * t.Bytes }

// Computed is the type in which a body sees a stored element.
func (t *Type) Computed() *Type {
	if t.IsHalf() {
		return Float32
	}
	return t
}

type measures struct {
	size    *formula.Formula
	align   int64 // the size of the widest scalar
	scalars int
}

func (t *Type) measured() *measures {
	switch {
	case t.IsScalar():
		return &measures{formula.Number(t.Bytes), t.Bytes, 1}
	case t.measures != nil:
	case t.Kind == Array:
		elem := t.Elem.measured()
		t.measures = &measures{formula.Apply("*", t.Len.Formula, elem.size), elem.align, elem.scalars}
	default:
		m := &measures{formula.Number(0), 1, 0}
		for _, field := range t.Fields {
			m.align, m.scalars = max(m.align, field.Type.measured().align), m.scalars+field.Type.Scalars()
		}
		align := formula.Number(m.align)
		for _, field := range t.Fields {
			m.size = formula.Apply("+", m.size, formula.Apply("*", formula.Apply("ceildiv", field.Type.Size(), align), align))
		}
		m.size = formula.Apply("max", m.size, formula.Number(1))
		t.measures = m
	}
	return t.measures
}

// Size is the bytes that a value takes, or a little more where it has padding.
func (t *Type) Size() *formula.Formula { return t.measured().size }

// Scalars is how many runs of memory hold a value: one for each scalar
// member, however many arrays it is inside.
func (t *Type) Scalars() int {
	if t.IsScalar() {
		return 1
	}
	return t.measured().scalars
}

// An Extent is an integer that is fixed when the kernel is compiled, though
// perhaps not when it is generated.
type Extent struct {
	*formula.Formula
	Min, Max int64 // bounds on the value
}

// Fixed returns the extent n.
func Fixed(n int64) Extent { return Extent{formula.Number(n), n, n} }

// Formula builds and simplifies a formula. It panics on bad syntax, which only
// the generator itself can have written, and with formula.ErrTooLong, which package plan reports.
func Formula(format string, args ...any) *formula.Formula {
	text := fmt.Sprintf(format, args...)
	f, err := formula.Parse(text)
	if err != nil {
		panic(fmt.Errorf("formula %.200q: %w", text, err))
	}
	return f.Fold(nil)
}
