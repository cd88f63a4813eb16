package ir

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/elem"
)

// A record is an array or struct that Go and a device share, and that therefore has Go's layout.

// The complex types are records of a real and an imaginary part.
var (
	Complex64  = complexType(elem.Complex[0], Float32)
	Complex128 = complexType(elem.Complex[1], Float64)
)

func complexType(name string, part *Type) *Type {
	t := StructOf(name, Field{Name: "re", Type: part}, Field{Name: "im", Type: part}).LaidOut()
	t.Go, t.NPY, t.CUDA, t.OpenCL = name, fmt.Sprint("c", t.Bytes), part.CUDA+"2", part.OpenCL+"2"
	return t
}

// ComplexOf returns the complex type whose parts are of a float type.
func ComplexOf(part *Type) *Type {
	if part == Float32 {
		return Complex64
	}
	return Complex128
}

// Predeclared returns the scalar or complex type of that name, or nil.
func Predeclared(name string) *Type {
	for _, t := range []*Type{Complex64, Complex128} {
		if t.Name == name {
			return t
		}
	}
	return Scalar(name)
}

// IsComplex reports whether t is one of the complex types.
func (t *Type) IsComplex() bool { return t == Complex64 || t == Complex128 }

// IsRecord reports whether t is an array or struct that has Go's layout.
func (t *Type) IsRecord() bool { return !t.IsScalar() && t.Bytes > 0 }

// Count is the length of an array in a record.
func (t *Type) Count() int64 { return t.Len.Max }

// LaidOut makes a record of a new array or struct, whose parts are scalars and records.
func (t *Type) LaidOut() *Type {
	m := *t.measured()
	roundUp := func(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }
	if t.Kind == Array {
		t.Bytes = t.Count() * t.Elem.Bytes
	}
	for i, field := range t.Fields {
		t.Fields[i].Offset = roundUp(t.Bytes, field.Type.measured().align)
		t.Bytes = t.Fields[i].Offset + field.Type.Bytes
	}
	t.Bytes = roundUp(t.Bytes, m.align)
	m.size = formula.Number(t.Bytes)
	t.measures = &m
	return t
}

const widestAccess = 16

// Alignment is that of each element of a buffer.
func (t *Type) Alignment() int64 { return min(t.Bytes&-t.Bytes, widestAccess) }

// IsWide reports whether a stored type is a record that no single access can move.
func (t *Type) IsWide() bool { return t.Bytes > t.Alignment() }

// Word is the type in which a block copies elements of a stored type: an unsigned integer for a record.
func (t *Type) Word() *Type {
	if t.IsScalar() {
		return t
	}
	return Scalar(fmt.Sprint("uint", 8*min(t.Alignment(), Uint32.Bytes)))
}

// Part returns the type of a record's field or element number i, and where that starts in the record.
func (t *Type) Part(i int) (part *Type, offset int64) {
	if t.Kind == Array {
		return t.Elem, int64(i) * t.Elem.Bytes
	}
	return t.Fields[i].Type, t.Fields[i].Offset
}

// A Column is one scalar member of a stored type, however many arrays it is inside.
// The two parts of a complex number are one column.
type Column struct {
	Path    string // such as .Position.X; empty for a scalar
	Type    *Type
	Offsets []int64
}

// Columns lists those of a stored type, but for blank fields.
func (t *Type) Columns() (columns []Column) {
	if t.IsScalar() {
		return []Column{{Type: t, Offsets: []int64{0}}}
	} else if t.IsComplex() {
		return []Column{{Type: t.Fields[0].Type, Offsets: []int64{0, t.Fields[1].Offset}}}
	}
	add := func(path string, part *Type, start, count int64) {
		for _, inner := range part.Columns() {
			column := Column{Path: path + inner.Path, Type: inner.Type}
			for i := range count {
				for _, offset := range inner.Offsets {
					column.Offsets = append(column.Offsets, start+i*part.Bytes+offset)
				}
			}
			columns = append(columns, column)
		}
	}
	if t.Kind == Array {
		add("", t.Elem, 0, t.Count())
	}
	for _, field := range t.Fields {
		if !field.Blank {
			add("."+field.Name, field.Type, field.Offset, 1)
		}
	}
	return columns
}

// Types keeps one pointer for each shape of array and struct.
type Types map[string]*Type

// Intern returns the first type that it was given of t's shape. The parts of t must be interned.
func (known Types) Intern(t *Type) *Type {
	key := []byte("struct")
	if t.Kind == Array {
		key = fmt.Appendf(nil, "[%s]%p", t.Len, t.Elem)
	}
	for _, field := range t.Fields {
		key = fmt.Appendf(key, " %s %p", field.Name, field.Type)
	}
	if known[string(key)] == nil {
		known[string(key)] = t
	}
	return known[string(key)]
}

// Adopt interns a stored type with all its parts.
func (known Types) Adopt(t *Type) {
	if t.IsScalar() || t.IsComplex() {
		return
	}
	if known.Intern(t); t.Kind == Array {
		known.Adopt(t.Elem)
	}
	for _, field := range t.Fields {
		known.Adopt(field.Type)
	}
}

// AddField appends a field to a new struct. A blank one gets a name of its own.
func (t *Type) AddField(name string, of *Type) {
	field := Field{Name: name, Type: of, Blank: name == "_"}
	if field.Blank {
		field.Name = fmt.Sprint("_blank", len(t.Fields))
	}
	t.Fields = append(t.Fields, field)
}
