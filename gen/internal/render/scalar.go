package render

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
)

// A scalar is a type as templates see it. It prints as its C type.
type scalar struct {
	t *ir.Type
	d *dialect.Dialect
}

func (s scalar) String() string   { return s.t.C }
func (s scalar) Stored() string   { return s.t.CStored }
func (s scalar) Suffix() string   { return s.t.Suffix }
func (s scalar) Bits() int64      { return s.t.Bits() }
func (s scalar) IsFloat() bool    { return s.t.Kind == ir.Float }
func (s scalar) IsSigned() bool   { return s.t.Kind == ir.Signed }
func (s scalar) Unsigned() string { return fmt.Sprint("u", s.t.Bits()) }

// Wide is the unsigned type in which arithmetic wraps without being promoted.
func (s scalar) Wide() string { return fmt.Sprint("u", max(32, s.t.Bits())) }

func (s scalar) byWidth(narrow, wide string) string {
	if s.t.Bytes == 8 {
		return wide
	}
	return narrow
}

func (s scalar) MathSuffix() string   { return s.byWidth(s.d.FloatSuffix, "") }
func (s scalar) OpenCLBits() string   { return s.byWidth("uint", "ulong") }
func (s scalar) Register() string     { return s.byWidth("f", "d") }
func (s scalar) SignBit() string      { return s.byWidth("0x80000000u", "0x8000000000000000u") }
func (s scalar) InfBits() string      { return s.byWidth("0x7f800000u", "0x7ff0000000000000u") }
func (s scalar) FractionBits() string { return s.byWidth("0x7fffffu", "0xfffffffffffffu") }

// CUDAName is how CUDA's conversions spell an integer type.
func (s scalar) CUDAName() string {
	if s.IsSigned() {
		return s.byWidth("int", "ll")
	}
	return s.byWidth("uint", "ull")
}

func (s scalar) Max() string {
	if s.IsSigned() {
		return fmt.Sprint(uint64(1)<<(s.Bits()-1) - 1)
	}
	return fmt.Sprint(^uint64(0)>>(64-s.Bits()), "u")
}

func (s scalar) Min() string {
	if s.IsSigned() {
		return "(-" + s.Max() + " - 1)"
	}
	return "0"
}
