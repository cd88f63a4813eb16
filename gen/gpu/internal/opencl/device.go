package opencl

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

type device struct {
	*hardware
	context   uintptr
	onlyQueue uintptr // on a CPU
	asGPU     bool
	transfers driver.Pool
	releases  atomic.Uint64 // of buffer objects
	pinned    sync.Map      // buffer objects, by the address of their host memory
}

func (h *hardware) open() (driver.Device, error) {
	defer handlers.Restore()
	d := &device{hardware: h, asGPU: h.kind == driver.CPU && os.Getenv("KERNGEN_OPENCL_AS_GPU") == "1"}
	d.transfers.Create = func() (uintptr, error) { return create(clCreateCommandQueue, d.context, d.id, 0) }
	d.transfers.Destroy = func(queue uintptr) error { return call(clReleaseCommandQueue, queue) }
	properties := [...]uintptr{contextPlatform, h.platform, 0}
	var err error
	d.context, err = create(clCreateContext, uintptr(unsafe.Pointer(&properties)), 1, uintptr(unsafe.Pointer(&h.id)), 0, 0)
	if err != nil {
		return nil, err
	}
	if h.kind == driver.CPU {
		if d.onlyQueue, err = d.commandQueue(); err != nil {
			return nil, errors.Join(err, d.Close())
		}
	}
	return d, nil
}

func (d *device) Traits() driver.Traits {
	traits := d.traits
	if traits.CPU = d.kind == driver.CPU && !d.asGPU; d.asGPU {
		traits.Toolchain += "as GPU"
		traits.Pairs = true // templates emulate them, so that tests reach those plans
	}
	return traits
}

func (d *device) Close() (err error) {
	if d.onlyQueue != 0 {
		err = call(clReleaseCommandQueue, d.onlyQueue)
	}
	return errors.Join(err, d.transfers.Close(), call(clReleaseContext, d.context))
}

// Alloc leaves the size limit to the driver, since some allow more than they state.
func (d *device) Alloc(bytes int64) (driver.Memory, error) {
	handle, err := create(clCreateBuffer, d.context, memReadWrite, uintptr(bytes), 0)
	if errors.Is(err, invalidBufferSize) {
		err = driver.Errorf(driver.ErrOutOfMemory, "the device's limit for one buffer is %d bytes: %w", d.maxAlloc, err)
	}
	return driver.Memory{Handle: handle}, err
}

func (d *device) Free(memory driver.Memory) error { return d.release(memory.Handle) }

func (d *device) Read(dst []byte, src driver.Address) error {
	return d.transfers.With(func(queue uintptr) error {
		return call(clEnqueueReadBuffer, queue, src.Handle, blocking,
			uintptr(src.Offset), uintptr(len(dst)), uintptr(unsafe.Pointer(&dst[0])), 0, 0, 0)
	})
}

func (d *device) Write(dst driver.Address, src []byte) error {
	return d.transfers.With(func(queue uintptr) error {
		err := call(clEnqueueWriteBuffer, queue, dst.Handle, blocking,
			uintptr(dst.Offset), uintptr(len(src)), uintptr(unsafe.Pointer(&src[0])), 0, 0, 0)
		if err != nil {
			return err
		}
		// A blocking write promises only that src may be reused, not that other
		// queues see the data.
		return call(clFinish, queue)
	})
}
