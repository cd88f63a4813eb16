package cprint

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A Generic spells a variant's element type as T, so that a kernel's variants can share their code.
// The zero value spells each type as it is.
type Generic struct {
	T          *ir.Type
	Narrow     bool         // whether any variant stores T in another type, which is then stored_t
	BothFloats bool         // whether T is float32 in one variant and float64 in another
	Slots      map[int]bool // of the arguments whose elements are T
}

// Value spells a type that code computes in.
func (g Generic) Value(t *ir.Type) Scalar {
	return Scalar{of: t, generic: g.T != nil && t == g.T.Computed()}
}

// Element spells the stored type of an argument.
func (p *Printer) Element(slot int, t *ir.Type) Scalar {
	if t.IsRecord() {
		return Scalar{of: t, record: &record{p, slot}}
	} else if p.Generic.Slots[slot] && t.Computed() == p.Generic.T.Computed() { // not so for bytes in pairs
		return p.Generic.Scalar()
	}
	return Scalar{of: t}
}

// Scalar is T itself.
func (g Generic) Scalar() Scalar { return Scalar{of: g.T, generic: true, narrow: g.Narrow} }

// A Scalar is a type as C spells it, or the record that an argument holds. It prints as the type of a variable.
type Scalar struct {
	of              *ir.Type
	generic, narrow bool
	record          *record
}

// Concrete spells a type as it is.
func Concrete(t *ir.Type) Scalar { return Scalar{of: t} }

// Concrete is the type of a variable, never spelled as T.
func (s Scalar) Concrete() Scalar { return Concrete(s.of.Computed()) }

// Type is what is spelled.
func (s Scalar) Type() *ir.Type { return s.of }

func (s Scalar) spell(concrete string) string {
	if s.record != nil {
		return s.record.printer.Type(s.of)
	} else if s.generic {
		return "T"
	}
	return concrete
}

func (s Scalar) String() string { return s.spell(s.of.Computed().C) }

// Suffix ends the name of a helper for the type.
func (s Scalar) Suffix() string {
	if s.record != nil {
		return fmt.Sprint(RecordSuffix, s.record.slot)
	}
	return s.spell(s.of.Suffix)
}

// Stored is the type in a buffer.
func (s Scalar) Stored() string {
	if s.narrow {
		return "stored_t"
	}
	return s.spell(s.of.CStored)
}

// Element is the type in a buffer, never spelled as T.
func (s Scalar) Element() Scalar { return Concrete(s.of) }

// Load converts an element from how it is stored to how a body sees it.
func (s Scalar) Load(element string) string {
	if s.of == ir.Bool {
		return "(" + element + " != 0)"
	}
	return s.convert("kg_from_T", "kg_widen_", element)
}

// Store undoes Load.
func (s Scalar) Store(value string) string { return s.convert("kg_to_T", "kg_narrow_", value) }

func (s Scalar) convert(generic, concrete, operand string) string {
	switch {
	case s.narrow:
		return generic + "(" + operand + ")"
	case s.of.IsNarrow():
		return concrete + s.of.Suffix + "(" + operand + ")"
	}
	return operand
}

// Sum adds two values, and wraps as Go does.
func (s Scalar) Sum(a, b string) string {
	if s.IsSigned() {
		return fmt.Sprintf("kg_add_%s(%s, %s)", s.Suffix(), a, b)
	}
	return a + " + " + b
}

// Bits is the width of a variable.
func (s Scalar) Bits() int64 { return s.of.Computed().Bits() }

// IsFloat is true of all floats.
func (s Scalar) IsFloat() bool { return s.of.Kind == ir.Float }

// IsSigned is true of signed integers.
func (s Scalar) IsSigned() bool { return s.of.Kind == ir.Signed }

// Unsigned is the unsigned type of the same width.
func (s Scalar) Unsigned() string { return fmt.Sprint("u", s.Bits()) }

// Wide is the unsigned type in which arithmetic wraps without being promoted.
func (s Scalar) Wide() string { return fmt.Sprint("u", max(32, s.Bits())) }

// ByWidth chooses between the texts for 32 and for 64 bits.
func (s Scalar) ByWidth(narrow, wide string) string {
	if s.Bits() == 64 {
		return wide
	}
	return narrow
}

// Max is the literal for an integer's largest value.
func (s Scalar) Max() string {
	if s.IsSigned() {
		return fmt.Sprint(uint64(1)<<(s.Bits()-1) - 1)
	}
	return fmt.Sprint(^uint64(0)>>(64-s.Bits()), "u")
}

// Min is the same for its smallest.
func (s Scalar) Min() string {
	if s.IsSigned() {
		return "(-" + s.Max() + " - 1)"
	}
	return "0"
}
