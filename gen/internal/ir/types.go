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

// align is the size of the widest scalar in t.
func (t *Type) align() int64 {
	if t.Kind == Array {
		return t.Elem.align()
	}
	align := max(t.Bytes, 1)
	for _, field := range t.Fields {
		align = max(align, field.Type.align())
	}
	return align
}

// Size is the bytes that a value takes, or a little more where it has padding.
func (t *Type) Size() *formula.Formula {
	switch t.Kind {
	case Array:
		return Formula("(%s) * (%s)", t.Len, t.Elem.Size())
	case Struct:
		size := Formula("0")
		for _, field := range t.Fields {
			size = Formula("%s + ceildiv(%s, %d) * %[3]d", size, field.Type.Size(), t.align())
		}
		return Formula("max(%s, 1)", size)
	}
	return Formula("%d", t.Bytes)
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
// the generator itself can have written.
func Formula(format string, args ...any) *formula.Formula {
	text := fmt.Sprintf(format, args...)
	f, err := formula.Parse(text)
	if err != nil {
		panic(fmt.Errorf("formula %.200q: %w", text, err))
	}
	return f.Fold(nil)
}
