package opencl

import (
	"errors"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Pin maps a buffer object that is made over the memory. OpenCL has no call that pins, but this is
// when drivers do. Copies then use the memory by its address, and never the object.
func (d *device) Pin(memory []byte) error {
	if d.Traits().CPU || int64(len(memory)) > d.maxAlloc {
		return nil // a CPU needs no pinning, and copies work without it
	}
	if err := d.mapOver(memory); !errors.Is(err, driver.ErrOutOfMemory) { // the object may take the device's memory too
		return err
	}
	return nil
}

func (d *device) mapOver(memory []byte) error {
	start, size := unsafe.Pointer(&memory[0]), uintptr(len(memory))
	object, err := create(clCreateBuffer, d.context, memReadWrite|memUseHostPtr, size, uintptr(start))
	if err != nil {
		return err
	}
	err = d.transfers.With(func(queue uintptr) error {
		_, err := create(clEnqueueMapBuffer, queue, object, blocking, mapRead, 0, size, 0, 0, 0) // so unmapping copies nothing
		return err
	})
	if err != nil {
		return errors.Join(err, call(clReleaseMemObject, object))
	}
	d.pinned.Store(start, object)
	return nil
}

func (d *device) Unpin(memory []byte) error {
	start := unsafe.Pointer(&memory[0])
	object, pinned := d.pinned.LoadAndDelete(start)
	if !pinned {
		return nil
	}
	return errors.Join(d.transfers.With(func(queue uintptr) error {
		return errors.Join(call(clEnqueueUnmapMemObject, queue, object.(uintptr), uintptr(start), 0, 0, 0), call(clFinish, queue))
	}), call(clReleaseMemObject, object.(uintptr)))
}

var _ driver.Pinner = (*device)(nil)
