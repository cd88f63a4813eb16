package gpu

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// Element is the real numbers and booleans that specs have built in.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		Float16 | BFloat16 | float32 | float64
}

// A Buffer is an array on a device, or a view of part of one. The memory is
// released by Free, by closing the device, or when the buffer and all its views
// have been garbage collected.
//
// T may be any type that holds only numbers and booleans, at any depth of arrays
// and structs. Making a buffer of any other is [ErrArgument].
type Buffer[T any] core.TypedView[T]

func newBuffer[T any](v core.View) *Buffer[T] { return (*Buffer[T])(core.Typed[T](v)) }

// makeBuffer is the one way to new memory, and so sees to it that no buffer holds a pointer.
func makeBuffer[T any](call string, reserve func(width int) (core.View, error)) (*Buffer[T], error) {
	if err := checkElement(reflect.TypeFor[T]()); err != nil {
		return nil, during(call, err)
	}
	view, err := reserve(widthOf[T]())
	if err != nil {
		return nil, during(call, err)
	}
	return newBuffer[T](view), nil
}

func (b *Buffer[T]) view() *core.View { return (*core.TypedView[T])(b).View() }

// Alloc returns a buffer of n zeros on q's device.
func Alloc[T any](q Queue, n int) (*Buffer[T], error) {
	defer runtime.KeepAlive(q)
	return makeBuffer[T]("Alloc", func(width int) (core.View, error) { return core.QueueOf(q).Alloc(n, width) })
}

// Upload returns a buffer on q's device with a copy of data, which the caller
// may then change.
func Upload[T any](q Queue, data []T) (*Buffer[T], error) {
	defer runtime.KeepAlive(q)
	return makeBuffer[T]("Upload", func(width int) (core.View, error) { return core.QueueOf(q).Upload(bytesOf(data), width) })
}

// Fill enqueues setting every element of b to v.
func Fill[T any](q Queue, b *Buffer[T], v T) error {
	defer runtime.KeepAlive(q)
	return during("Fill", core.QueueOf(q).Fill(b.view(), bytesOf([]T{v})))
}

// Copy enqueues copying src to dst. They must have one length, and be the very
// same range or not overlap.
func Copy[T any](q Queue, dst, src *Buffer[T]) error {
	defer runtime.KeepAlive(q)
	return during("Copy", core.QueueOf(q).Copy(dst.view(), src.view()))
}

// Len returns the number of elements, which is 0 for a nil buffer.
func (b *Buffer[T]) Len() int { return b.view().Len() }

// Slice returns a view of elements lo to hi-1, which shares b's memory. It
// panics unless 0 ≤ lo ≤ hi ≤ b.Len(). A nil buffer gives nil, whose use is [ErrArgument].
func (b *Buffer[T]) Slice(lo, hi int) *Buffer[T] {
	if b == nil || *b.view() == (core.View{}) {
		return nil
	}
	if lo < 0 || hi < lo || hi > b.Len() {
		panic(fmt.Sprintf("gpu: slice bounds out of range [%d:%d] with length %d", lo, hi, b.Len()))
	}
	return newBuffer[T](b.view().Slice(lo, hi))
}

// Read waits for the work that writes b, then copies it to dst, which must have
// its length. If a fault has poisoned any of b, it copies nothing and returns
// [ErrFault].
func (b *Buffer[T]) Read(dst []T) error { return during("Read", b.view().Read(bytesOf(dst))) }

// Download is Read into a new slice.
func (b *Buffer[T]) Download() ([]T, error) {
	data := make([]T, b.Len())
	if err := b.view().Read(bytesOf(data)); err != nil {
		return nil, during("Download", err)
	}
	return data, nil
}

// Write waits for the work that uses b, then overwrites it with src, which must
// have its length. The caller may then change src.
func (b *Buffer[T]) Write(src []T) error { return during("Write", b.view().Write(bytesOf(src))) }

// Free ends b and all its views. Its memory is released once the work that uses it is done.
// Freeing it again does nothing; freeing a view is [ErrArgument].
func (b *Buffer[T]) Free() error { return during("Free", b.view().Free()) }

func widthOf[T any]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

func bytesOf[T any](data []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*widthOf[T]())
}
