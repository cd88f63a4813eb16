package cuda

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

type device struct {
	*hardware
	context   [1]uintptr // an argument list, so that setting it allocates nothing
	transfers driver.Pool

	mu sync.Mutex
	// spareFaults are the fault slots of released queues. Freeing them would wait for all of the device's work.
	spareFaults [][]driver.Fault
}

// open uses the primary context, which other CUDA code in the process shares.
func (h *hardware) open() (driver.Device, error) {
	d := &device{hardware: h}
	d.transfers.Create, d.transfers.Destroy = d.createStream, d.destroyStream
	if err := call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&d.context)), uintptr(h.handle)); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *device) Traits() driver.Traits { return d.traits }

func (d *device) Close() (err error) {
	for _, faults := range d.spareFaults {
		err = errors.Join(err, d.call(cuMemFreeHost, uintptr(unsafe.Pointer(&faults[0]))))
	}
	return errors.Join(err, d.transfers.Close(), call(cuDevicePrimaryCtxRelease, uintptr(d.handle)))
}

func (d *device) createStream() (stream uintptr, err error) {
	err = d.call(cuStreamCreate, uintptr(unsafe.Pointer(&stream)), streamNonBlocking)
	return stream, err
}

func (d *device) destroyStream(stream uintptr) error { return d.call(cuStreamDestroy, stream) }

func (d *device) Alloc(bytes int64) (memory driver.Memory, err error) {
	err = d.call(cuMemAlloc, uintptr(unsafe.Pointer(&memory.Handle)), uintptr(bytes))
	return memory, err
}

func (d *device) Free(memory driver.Memory) error { return d.call(cuMemFree, memory.Handle) }

// Pin takes memory on Go's heap, which does not move, and which the caller keeps alive until Unpin.
func (d *device) Pin(memory []byte) error {
	return d.call(cuMemHostRegister, uintptr(unsafe.Pointer(&memory[0])), uintptr(len(memory)), 0)
}

func (d *device) Unpin(memory []byte) error {
	return d.call(cuMemHostUnregister, uintptr(unsafe.Pointer(&memory[0])))
}

func (d *device) Read(dst []byte, src driver.Address) error {
	return d.transfer(dst, func(stream uintptr) error {
		return d.call(cuMemcpyDtoHAsync, uintptr(unsafe.Pointer(&dst[0])), pointer(src), uintptr(len(dst)), stream)
	})
}

func (d *device) Write(dst driver.Address, src []byte) error {
	return d.transfer(src, func(stream uintptr) error {
		return d.call(cuMemcpyHtoDAsync, pointer(dst), uintptr(unsafe.Pointer(&src[0])), uintptr(len(src)), stream)
	})
}

// transfer starts a copy and waits for it, keeping its host memory alive.
func (d *device) transfer(host []byte, start func(stream uintptr) error) error {
	defer runtime.KeepAlive(host)
	return d.transfers.With(func(stream uintptr) error {
		if err := start(stream); err != nil {
			return err
		}
		return d.call(cuStreamSynchronize, stream)
	})
}

func pointer(a driver.Address) uintptr { return a.Handle + uintptr(a.Offset) }
