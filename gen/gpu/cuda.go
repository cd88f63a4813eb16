package gpu

import (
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
// On any other kind of device it returns [ErrUnsupported].
func WithCUDA(q Queue, work func(stream uintptr) error, buffers ...AnyBuffer) error {
	if work == nil {
		return driver.Errorf(ErrArgument, "gpu.WithCUDA: work is nil")
	}
	views := make([]*core.View, len(buffers))
	for i, b := range buffers {
		if b != nil {
			views[i] = b.view()
		}
	}
	return during("WithCUDA", queueOf(q).WithStream(views, work))
}

// CUDAPointer returns the CUdeviceptr of b's first element, for use in
// [WithCUDA]. It is valid until b is freed or collected.
func (b *Buffer[T]) CUDAPointer() (uintptr, error) {
	pointer, err := b.view().Address()
	return pointer, during("CUDAPointer", err)
}

// WrapCUDA returns a buffer over n elements that other code has allocated on q's
// device. The memory stays that code's: Free waits for the buffer's work and
// releases nothing. Memory that is part of another buffer is [ErrArgument].
// In a range from cuMemAddressReserve, the caller must have mapped all n elements.
func WrapCUDA[T Element](q Queue, pointer uintptr, n int) (*Buffer[T], error) {
	view, err := queueOf(q).Wrap(pointer, n, widthOf[T]())
	if err != nil {
		return nil, during("WrapCUDA", err)
	}
	return &Buffer[T]{core: view}, nil
}

// SetStackLimit sets the bytes of stack that each CUDA thread has for recursion
// and alloca. It holds for the GPU's primary context, and so for the whole process.
func (d *Device) SetStackLimit(bytes int64) error {
	return during("SetStackLimit", d.queue().SetLimit(driver.StackLimit, bytes))
}

// SetHeapLimit sets the bytes that CUDA kernels can malloc, likewise. It must
// come before the first launch of any kernel that does.
func (d *Device) SetHeapLimit(bytes int64) error {
	return during("SetHeapLimit", d.queue().SetLimit(driver.HeapLimit, bytes))
}
