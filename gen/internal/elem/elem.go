// Package elem is the table of element types, from which the rest of the generator takes all that
// it knows about them. A new type needs a row here, its Go type in package gpu and, if it is
// computed in another type, the C helpers kg_widen and kg_narrow.
package elem

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
)

// A Kind is a family of types.
type Kind uint8

// The kinds of element. Package ir numbers its arrays and structs from Kinds on.
const (
	Boolean Kind = iota
	Signed
	Unsigned
	Float
	Kinds
)

// A Type is a row of the table.
type Type struct {
	Name       string // as a spec writes it
	Nicknames  []string
	Kind       Kind
	Bytes      int64
	ComputedIn string // what a body sees instead, if the type is only ever stored
	NotStored  bool   // whether it is for bodies and scalar arguments alone
	// Packed says that two elements share a byte, the first in its low half. Kind, Bytes and the
	// spellings are then those of that byte, which is all that Go and the tools see.
	Packed bool

	Go              string
	GoLoad, GoStore string // formats that convert to ComputedIn and back

	// How generated C spells it: in the name of a helper, in a variable and in a buffer.
	Suffix, C, CStored string

	// How hand-written kernels spell it.
	CUDA, CUDAHeader, OpenCL string
	CNames                   []string // all that import takes for it, without spaces
	CUDAKind                 string   // in signature.cuh

	NPY string // NumPy's code; if it has none, a file holds ComputedIn

	// Of floats.
	Digits    int // significant bits
	Tolerance Tolerance
	Decode    func(bits uint64) float64
	Encode    func(float64) uint64
}

// A Tolerance is how far two right answers may lie apart.
type Tolerance struct {
	Arithmetic float64 // relative, for a kernel with an argument of the type
	// Relative and Absolute allow for a stored result being rounded the other way.
	Relative, Absolute float64
}

// Types is the table, in the order in which messages list it.
var Types = []Type{
	{
		Name: "bool", Kind: Boolean, Bytes: 1, Go: "bool", Suffix: "bool", C: "bool", CStored: "u8",
		CUDA: "bool", OpenCL: "uchar", CNames: []string{"bool"}, CUDAKind: "kg_bool", NPY: "b1",
	},
	integer(Signed, 8, "signed char", "char"),
	integer(Signed, 16, "short", "short"),
	integer(Signed, 32, "int", "int"),
	integer(Signed, 64, "long long", "long", "longlong", "ptrdiff_t"),
	integer(Unsigned, 8, "unsigned char", "uchar").nicknamed("byte"),
	integer(Unsigned, 16, "unsigned short", "ushort"),
	integer(Unsigned, 32, "unsigned int", "uint"),
	integer(Unsigned, 64, "unsigned long long", "ulong", "ulonglong", "size_t"),
	{
		Name: "float16", Nicknames: []string{"half", "f16"}, Kind: Float, Bytes: 2, ComputedIn: "float32",
		Go: "gpu.Float16", GoLoad: "%s.Float32()", GoStore: "gpu.ToFloat16(%s)",
		Suffix: "f16", C: "u16", CStored: "u16",
		CUDA: "__half", CUDAHeader: "cuda_fp16.h", OpenCL: "half", CNames: []string{"half", "__half"}, CUDAKind: "kg_float",
		NPY: "f2", Digits: 11, Tolerance: Tolerance{Arithmetic: 1e-4, Relative: 0x1p-9, Absolute: 0x1p-24},
		Decode: decoder(gpu.Float16.Float32), Encode: encoder(gpu.ToFloat16),
	},
	{
		Name: "bfloat16", Nicknames: []string{"bf16"}, Kind: Float, Bytes: 2, ComputedIn: "float32",
		Go: "gpu.BFloat16", GoLoad: "%s.Float32()", GoStore: "gpu.ToBFloat16(%s)",
		Suffix: "bf16", C: "u16", CStored: "u16",
		CUDA: "__nv_bfloat16", CUDAHeader: "cuda_bf16.h", OpenCL: "ushort", CNames: []string{"__nv_bfloat16", "nv_bfloat16"}, CUDAKind: "kg_bfloat",
		Digits: 8, Tolerance: Tolerance{Arithmetic: 1e-4, Relative: 0x1p-6},
		Decode: decoder(gpu.BFloat16.Float32), Encode: encoder(gpu.ToBFloat16),
	},
	{
		Name: "float32", Nicknames: []string{"float", "f32"}, Kind: Float, Bytes: 4,
		Go: "float32", Suffix: "f32", C: "float", CStored: "float",
		CUDA: "float", OpenCL: "float", CNames: []string{"float"}, CUDAKind: "kg_float",
		NPY: "f4", Digits: 24, Tolerance: Tolerance{Arithmetic: 1e-4},
		Decode: decoder(math.Float32frombits), Encode: encoder(math.Float32bits),
	},
	{
		Name: "float64", Nicknames: []string{"double", "f64"}, Kind: Float, Bytes: 8,
		Go: "float64", Suffix: "f64", C: "double", CStored: "double",
		CUDA: "double", OpenCL: "double", CNames: []string{"double"}, CUDAKind: "kg_float",
		NPY: "f8", Digits: 53, Tolerance: Tolerance{Arithmetic: 1e-10},
		Decode: math.Float64frombits, Encode: math.Float64bits,
	},
	packed("int4", "i4", "int8", "(int8(%s<<4) >> 4)"),
	packed("uint4", "u4", "uint8", "%s"),
	integer(Signed, 64, "long long", "long").notStored("int"),
	integer(Unsigned, 64, "unsigned long long", "ulong").notStored("uint"),
}

// Names lists what any buffer can hold.
func Names() (names []string) {
	for _, t := range Types {
		if !t.NotStored && !t.Packed {
			names = append(names, t.Name)
		}
	}
	return names
}

// Complex lists the complex types. They have no rows, since package ir takes each for a record of two floats.
var Complex = []string{"complex64", "complex128"}

// Predeclared lists Names and Complex.
func Predeclared() []string { return append(Names(), Complex...) }

// IsPacked reports whether a name is that of a Packed type.
func IsPacked(name string) bool {
	return slices.ContainsFunc(Types, func(t Type) bool { return t.Packed && t.Name == name })
}

func packed(name, suffix, computedIn, goLoad string) Type {
	return Type{
		Name: name, Kind: Unsigned, Bytes: 1, ComputedIn: computedIn, Packed: true,
		Go: "uint8", GoLoad: goLoad, Suffix: suffix, C: "u8", CStored: "u8", NPY: "u1",
	}
}

func integer(kind Kind, bits int64, cuda, openCL string, others ...string) Type {
	name, cudaKind := fmt.Sprint("int", bits), "kg_signed"
	if kind == Unsigned {
		name, cudaKind = "u"+name, "kg_unsigned"
	}
	suffix := fmt.Sprint(name[:1], bits)
	return Type{
		Name: name, Kind: kind, Bytes: bits / 8, Go: name, Suffix: suffix, C: suffix, CStored: suffix,
		CUDA: cuda, OpenCL: openCL, CNames: append(others, openCL), CUDAKind: cudaKind, NPY: fmt.Sprint(name[:1], bits/8),
	}
}

func (t Type) nicknamed(names ...string) Type {
	t.Nicknames = names
	return t
}

func (t Type) notStored(name string) Type {
	t.Name, t.Go, t.CNames, t.NotStored = name, name, nil, true
	return t
}

// The narrow floats hide their bits, but are nothing else in memory.
func decoder[T any](widen func(T) float32) func(uint64) float64 {
	return func(bits uint64) float64 { return float64(widen(*(*T)(unsafe.Pointer(&bits)))) }
}

func encoder[T any](narrow func(float32) T) func(float64) uint64 {
	return func(f float64) (bits uint64) {
		*(*T)(unsafe.Pointer(&bits)) = narrow(float32(f))
		return bits
	}
}
