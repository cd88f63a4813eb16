package gpu

import (
	"runtime"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// AnyBuffer is a [*Buffer] or [*HostBuffer] of any element type.
type AnyBuffer interface {
	Len() int

	view() *core.View
}

// WithCUDA lets other CUDA code, such as cuBLAS, enqueue work on q. It calls work
// with q's CUstream, on a thread where the device's primary context is current.
// What work enqueues there counts as a launch that reads and writes the buffers:
// it follows the work pending on them, and transfers and other queues follow it.
//
// Closing q or its device from work is [ErrArgument].
//
// On any other kind of device it returns [ErrUnsupported].
func WithCUDA(q Queue, work func(stream uintptr) error, buffers ...AnyBuffer) error {
	defer runtime.KeepAlive(q)
	if work == nil {
		return driver.Errorf(ErrArgument, "gpu.WithCUDA: work is nil")
	}
	views := make([]*core.View, len(buffers))
	for i, b := range buffers {
		if b != nil {
			views[i] = b.view()
		}
	}
	return during("WithCUDA", core.QueueOf(q).WithStream(views, work))
}

// CUDAPointer returns the CUdeviceptr of b's first element, for other CUDA code.
// It is valid until Free or the device's Close: b is no longer garbage collected.
// From now on b's work is ordered with CUDA's default streams, as in [WrapCUDA].
func (b *Buffer[T]) CUDAPointer() (uintptr, error) {
	pointer, err := b.view().Address()
	return pointer, during("CUDAPointer", err)
}

// WrapCUDA returns a buffer over n elements that other code has allocated on q's
// device. The memory stays that code's: Free waits for the buffer's work and
// releases nothing. Memory that is part of another buffer, or not all mapped, is [ErrArgument].
// The pointer must be a multiple of the largest power of two, up to 16, that divides the size of T.
//
// Each use of the buffer follows what CUDA's default streams, legacy or per-thread,
// have been given by then, and what they are given later follows it.
func WrapCUDA[T any](q Queue, pointer uintptr, n int) (*Buffer[T], error) {
	defer runtime.KeepAlive(q)
	return makeBuffer[T]("WrapCUDA", func(width int) (core.View, error) { return core.QueueOf(q).Wrap(pointer, n, width) })
}

// SetStackLimit sets the bytes of stack that each CUDA thread has for recursion
// and alloca. It holds for the GPU's primary context, and so for the whole process.
func (d *Device) SetStackLimit(bytes int64) error {
	defer runtime.KeepAlive(d)
	return during("SetStackLimit", core.QueueOf(d).SetLimit(driver.StackLimit, bytes))
}

// SetHeapLimit sets the bytes that CUDA kernels can malloc, likewise. It must
// come before the first launch of any kernel that does.
func (d *Device) SetHeapLimit(bytes int64) error {
	defer runtime.KeepAlive(d)
	return during("SetHeapLimit", core.QueueOf(d).SetLimit(driver.HeapLimit, bytes))
}
