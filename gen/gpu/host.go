package gpu

import (
	"runtime"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
)

// A HostBuffer is an array in host memory, or a view of part of one, that a queue
// can copy to and from while the program goes on. On CUDA it is pinned, which
// makes copies several times as fast as those of [Buffer.Read] and [Buffer.Write].
// It is released as a [Buffer] is.
type HostBuffer[T any] struct{ buffer Buffer[T] }

func (h *HostBuffer[T]) inner() *Buffer[T] {
	if h == nil {
		return nil
	}
	return &h.buffer
}

// AllocHost returns a host buffer of n zeros for q's device. Pinning is slow, so reuse it.
func AllocHost[T any](q Queue, n int) (*HostBuffer[T], error) {
	defer runtime.KeepAlive(q)
	b, err := makeBuffer[T]("AllocHost", func(width int) (core.View, error) { return core.QueueOf(q).AllocHost(n, width) })
	if err != nil {
		return nil, err
	}
	return &HostBuffer[T]{*b}, nil
}

// CopyToDevice enqueues copying src to dst, which must have one length.
func CopyToDevice[T any](q Queue, dst *Buffer[T], src *HostBuffer[T]) error {
	defer runtime.KeepAlive(q)
	return during("CopyToDevice", core.QueueOf(q).Copy(dst.view(), src.view()))
}

// CopyToHost enqueues copying src to dst, which must have one length.
func CopyToHost[T any](q Queue, dst *HostBuffer[T], src *Buffer[T]) error {
	defer runtime.KeepAlive(q)
	return during("CopyToHost", core.QueueOf(q).Copy(dst.view(), src.view()))
}

func (h *HostBuffer[T]) view() *core.View { return h.inner().view() }

// Data waits for the copies that use h, and returns its elements to read and
// change. After enqueuing another copy, call it again before touching them.
// If a fault had poisoned what was copied, it returns [ErrFault] until another
// copy or Clear has overwritten that.
func (h *HostBuffer[T]) Data() ([]T, error) {
	data, err := h.view().HostBytes()
	if err != nil || len(data) == 0 {
		return nil, during("Data", err)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), h.Len()), nil
}

// Clear waits for the copies that use h and sets its elements to zero, which
// makes it usable again after a fault.
func (h *HostBuffer[T]) Clear() error { return during("Clear", h.view().ClearHost()) }

// Len returns the number of elements, which is 0 for a nil buffer.
func (h *HostBuffer[T]) Len() int { return h.inner().Len() }

// Slice is as [Buffer.Slice].
func (h *HostBuffer[T]) Slice(lo, hi int) *HostBuffer[T] {
	part := h.inner().Slice(lo, hi)
	if part == nil {
		return nil
	}
	return &HostBuffer[T]{*part}
}

// Free waits for the copies that use h, and unpins it. Slices from Data stay valid.
func (h *HostBuffer[T]) Free() error { return h.inner().Free() }
