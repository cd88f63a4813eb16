// Package ir is the typed form of a body. It is small enough to print as C and
// as Go with the same meaning: expressions have no effects and cannot fail,
// every check is a statement, and large arrays are already flat.
package ir

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/elem"
)

// A Kind is a family of types.
type Kind = elem.Kind

// The kinds.
const (
	Boolean  = elem.Boolean
	Signed   = elem.Signed
	Unsigned = elem.Unsigned
	Float    = elem.Float
	Array    = elem.Kinds
	Struct   = elem.Kinds + 1
)

// A Type is a scalar, an array or a struct. Equal types of one Program are one pointer.
type Type struct {
	elem.Type // of an array or struct only the Kind, a struct's Name if it has one, and a record's Bytes

	Len    Extent
	Elem   *Type
	Fields []Field

	measures *measures // of an array or struct, once they are asked for
}

// A Field is a member of a struct.
type Field struct {
	Name   string
	Type   *Type
	Offset int64 // in a record
	Blank  bool  // whether Go calls it _
}

var scalars = func() map[string]*Type {
	byName := map[string]*Type{}
	for _, row := range elem.Types {
		byName[row.Name] = &Type{Type: row}
	}
	return byName
}()

// The scalar types that the generator has rules for.
var (
	Bool    = Scalar("bool")
	Int16   = Scalar("int16")
	Int32   = Scalar("int32")
	Int64   = Scalar("int64")
	Int     = Scalar("int")
	Uint32  = Scalar("uint32")
	Uint64  = Scalar("uint64")
	Float16 = Scalar("float16")
	Float32 = Scalar("float32")
	Float64 = Scalar("float64")
)

// ArrayOf returns a new array type.
func ArrayOf(length Extent, element *Type) *Type {
	return &Type{Type: elem.Type{Kind: Array}, Len: length, Elem: element}
}

// StructOf returns a new struct type.
func StructOf(name string, fields ...Field) *Type {
	return &Type{Type: elem.Type{Kind: Struct, Name: name}, Fields: fields}
}

// Scalar returns the scalar type of that name, or nil.
func Scalar(name string) *Type { return scalars[name] }

// IsScalar reports whether t is no array and no struct.
func (t *Type) IsScalar() bool { return t.Kind < Array }

// IsInteger reports whether t is an integer type.
func (t *Type) IsInteger() bool { return t.Kind == Signed || t.Kind == Unsigned }

// IsNarrow reports whether t is only ever stored, and computed in a wider type.
func (t *Type) IsNarrow() bool { return t.ComputedIn != "" }

// Bits is the width of a scalar.
func (t *Type) Bits() int64 { return 8 * t.Bytes }

// Computed is the type in which a body sees a stored element.
func (t *Type) Computed() *Type {
	if t.IsNarrow() {
		return Scalar(t.ComputedIn)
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
	case t.Kind == Array: // a record has its measures from the start
		each := t.Elem.measured()
		t.measures = &measures{formula.Apply("*", t.Len.Formula, each.size), each.align, each.scalars}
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

// Size is the bytes that a value takes, or a little more where it has padding and is no record.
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

// Expr is the extent as an int.
func (e Extent) Expr() Expr {
	if n, ok := e.Constant(); ok {
		return Integer(Int, n)
	}
	return &Size{Extent: e}
}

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
