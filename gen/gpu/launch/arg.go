package launch

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// An Arg is one argument of a launch.
type Arg struct {
	view  *core.View
	batch *core.Batch
	bits  uint64 // a scalar as the device takes it; an integer is extended to 64 bits
	class class
}

// A class is a scalar's size on the device, plus flags; 0 for the others. They
// share a field because the compiler keeps no more than four in registers.
type class int

const huge class = 1 << 4 // a uint64 that no formula can hold

func (c class) size() int { return int(c &^ huge) }

// Buffer passes a buffer, which may be nil.
func Buffer[T gpu.Element](b *gpu.Buffer[T]) Arg { return Arg{view: (*core.TypedView[T])(b).View()} }

// Batch passes a batch, which may be nil.
func Batch[T gpu.Element](b *gpu.Batch[T]) Arg { return Arg{batch: (*core.TypedBatch[T])(b).Batch()} }

// Value passes a scalar or an open size.
func Value[T gpu.Element | int](v T) Arg {
	a := Arg{class: class(unsafe.Sizeof(v))}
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
func ValueOf[T gpu.Element | int](c *Call, i int) (v T) {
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
	if a.batch != nil {
		view = &a.batch.Pages[page]
	}
	if view.Len() == 0 {
		return nil
	}
	return view.Bytes()
}

// SliceOf returns the buffer at index i of Launch's arguments or, for a batch,
// the current page.
func SliceOf[T gpu.Element](c *Call, i int) []T {
	// Folds call this for every few items, so it does little.
	var element T
	bytes := c.memory[i]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes))/unsafe.Sizeof(element))
}

// TypeName returns T as a spec writes it.
func TypeName[T gpu.Element]() string {
	switch any((*T)(nil)).(type) {
	case *gpu.Float16:
		return "float16"
	case *gpu.BFloat16:
		return "bfloat16"
	}
	return reflect.TypeFor[T]().Name()
}
