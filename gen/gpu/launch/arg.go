package launch

import (
	"cmp"
	"math"
	"reflect"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// An Arg is one argument of a launch.
type Arg struct {
	view  *core.View
	other unsafe.Pointer // a batch, or the words of a value that bits cannot hold
	bits  uint64         // a scalar as the device takes it; an integer is extended to 64 bits
	class class
}

// A class is a scalar's size on the device, plus flags; 0 for the others. They
// share a field because the compiler keeps no more than four in registers.
type class int

const huge class = 1 << 30 // a uint64 that no formula can hold

func (c class) size() int { return int(c &^ huge) }

func (a *Arg) batch() *core.Batch {
	if a.class != 0 {
		return nil
	}
	return (*core.Batch)(a.other)
}

// value is a scalar as a driver takes it.
func (a *Arg) value() driver.Arg {
	return driver.Arg{Bits: a.bits, Size: a.class.size(), Wide: (*uint64)(a.other)}
}

// valueBytes are those of the same.
func (a *Arg) valueBytes() []byte {
	return unsafe.Slice((*byte)(cmp.Or(a.other, unsafe.Pointer(&a.bits))), a.class.size())
}

// Buffer passes a buffer, which may be nil.
func Buffer[T any](b *gpu.Buffer[T]) Arg { return Arg{view: (*core.TypedView[T])(b).View()} }

// Batch passes a batch, which may be nil.
func Batch[T any](b *gpu.Batch[T]) Arg {
	return Arg{other: unsafe.Pointer((*core.TypedBatch[T])(b).Batch())}
}

// Recast returns a buffer of bytes as one of wider elements, for tools that know a type only by its size. It is only for passing.
func Recast(b *gpu.Buffer[byte], width int) *gpu.Buffer[byte] {
	return (*gpu.Buffer[byte])(core.Typed[byte]((*core.TypedView[byte])(b).View().Recast(width)))
}

// Bytes passes a copy of some bytes as a value.
func Bytes(value []byte) Arg {
	a := Arg{class: class(len(value))}
	if len(value) > int(unsafe.Sizeof(a.bits)) {
		a.other = unsafe.Pointer(&make([]uint64, (len(value)+7)/8)[0])
	}
	copy(a.valueBytes(), value)
	return a
}

// Value passes a scalar or an open size.
func Value[T any](v T) Arg {
	a := Arg{class: class(unsafe.Sizeof(v))}
	if unsafe.Sizeof(v) > unsafe.Sizeof(a.bits) {
		return Bytes(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)))
	}
	*(*T)(unsafe.Pointer(&a.bits)) = v // every host is little-endian
	switch v := any(v).(type) {
	case int8:
		a.bits = uint64(v)
	case int16:
		a.bits = uint64(v)
	case int32:
		a.bits = uint64(v)
	case uint64:
		if v > math.MaxInt64 {
			a.class |= huge
		}
	case gpu.Float16:
		a.bits, a.class = uint64(math.Float32bits(v.Float32())), 4
	case gpu.BFloat16:
		a.bits, a.class = uint64(math.Float32bits(v.Float32())), 4
	}
	return a
}

// ValueOf returns the scalar at index i of Launch's arguments. A 16-bit float
// may also be read as a float32.
func ValueOf[T any](c *Call, i int) (v T) {
	if wide := c.args[i].other; wide != nil {
		return *(*T)(wide)
	}
	bits := c.args[i].bits
	v = *(*T)(unsafe.Pointer(&bits))
	switch v := any(&v).(type) {
	case *gpu.Float16:
		*v = gpu.ToFloat16(math.Float32frombits(uint32(bits)))
	case *gpu.BFloat16:
		*v = gpu.ToBFloat16(math.Float32frombits(uint32(bits)))
	}
	return v
}

// bytes is an argument's memory on the Go device. A scalar or an empty buffer has none.
func (a Arg) bytes(page int) []byte {
	view := a.view
	if a.batch() != nil {
		view = &a.batch().Pages[page]
	}
	if view.Len() == 0 {
		return nil
	}
	return view.Bytes()
}

// SliceOf returns the buffer at index i of Launch's arguments or, for a batch,
// the current page.
func SliceOf[T any](c *Call, i int) []T {
	// Folds call this for every few items, so it does little.
	var element T
	bytes := c.memory[i]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes))/unsafe.Sizeof(element))
}

// A Name is what a spec calls a type that Go code declares.
type Name struct {
	pointer any // a nil one to the type
	text    string
}

// Named returns one.
func Named[T any](text string) Name { return Name{(*T)(nil), text} }

// TypeName returns T as a spec writes it.
func TypeName[T any](declared ...Name) string {
	for _, name := range declared {
		if _, is := name.pointer.(*T); is {
			return name.text
		}
	}
	switch any((*T)(nil)).(type) {
	case *gpu.Float16:
		return "float16"
	case *gpu.BFloat16:
		return "bfloat16"
	}
	return reflect.TypeFor[T]().Kind().String() // only built-in types are left, and their Name takes longer
}
