package cuda

// This is what other CUDA code needs of a device.

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

func (d *device) SetLimit(which driver.Limit, bytes int64) error {
	if which == driver.StackLimit {
		return d.call(cuCtxSetLimit, limitStackSize, uintptr(bytes))
	}
	err := d.call(cuCtxSetLimit, limitMallocHeapSize, uintptr(bytes))
	if err != nil {
		err = fmt.Errorf("%w; the heap is fixed once a kernel that calls malloc has run", err)
	}
	return err
}

func (d *device) CheckRange(pointer uintptr, bytes int64) error {
	var ordinal int32
	if err := d.call(cuPointerGetAttribute, uintptr(unsafe.Pointer(&ordinal)), pointerDeviceOrdinal, pointer); err != nil {
		return driver.Errorf(driver.ErrArgument, "%#x is not CUDA memory: %w", pointer, err)
	}
	if int(ordinal) != d.ordinal {
		return driver.Errorf(driver.ErrArgument, "%#x belongs to cuda:%d", pointer, ordinal)
	}
	var start, size uintptr
	err := d.call(cuPointerGetAttribute, uintptr(unsafe.Pointer(&start)), pointerRangeStart, pointer)
	if err == nil {
		err = d.call(cuPointerGetAttribute, uintptr(unsafe.Pointer(&size)), pointerRangeSize, pointer)
	}
	if err != nil {
		return err
	}
	if room := start + size - pointer; uintptr(bytes) > room {
		return driver.Errorf(driver.ErrArgument, "%d bytes are wanted at %#x, and its allocation has %d from there", bytes, pointer, room)
	}
	return d.checkMapped(pointer, uintptr(bytes))
}

// checkMapped looks for holes, which a range from cuMemAddressReserve may have.
func (d *device) checkMapped(pointer, bytes uintptr) error {
	for at := pointer; at < pointer+bytes; {
		var start, size, mapped uintptr
		if d.call(cuMemGetAddressRange, uintptr(unsafe.Pointer(&start)), uintptr(unsafe.Pointer(&size)), at) == nil && start+size > at {
			at = start + size
			continue
		}
		if at == pointer && d.call(cuPointerGetAttribute, uintptr(unsafe.Pointer(&mapped)), pointerMapped, at) == nil && mapped != 0 {
			return nil // not made of mappings, as registered host memory is not
		}
		return driver.Errorf(driver.ErrArgument, "%d bytes are wanted at %#x, and only the first %d are mapped", bytes, pointer, at-pointer)
	}
	return nil
}

func (d *device) WithStream(q driver.Queue, work func(stream uintptr) error) error {
	return d.inContext(func() error { return work(q.(*queue).stream) })
}

// The legacy default stream is ordered with every blocking stream, and the per-thread
// default streams are among those. So an event there stands for them all.

func (d *device) AfterDefaultStream(q driver.Queue) error {
	return d.order(streamLegacy, q.(*queue).stream, &q.(*queue).link)
}

func (d *device) BeforeDefaultStream(q driver.Queue) error {
	return d.order(q.(*queue).stream, streamLegacy, &q.(*queue).link)
}

func (d *device) WaitForDefaultStream() error {
	return d.transfers.With(func(stream uintptr) (err error) {
		var event uintptr
		if err = d.order(streamLegacy, stream, &event); err == nil {
			err = d.call(cuStreamSynchronize, stream)
		}
		if event != 0 {
			err = cmp.Or(err, d.call(cuEventDestroy, event))
		}
		return err
	})
}

// order puts one stream's later work after another's so far. It makes the event if that is 0.
func (d *device) order(first, then uintptr, event *uintptr) error {
	return d.inContext(func() error {
		// Any use of the legacy stream but this question would ruin that capture.
		var state int32
		if int32(cuStreamIsCapturing.Call(streamLegacy, uintptr(unsafe.Pointer(&state)))) == errorCaptureImplicit {
			return driver.Errorf(driver.ErrUnsupported, "memory that is shared with other CUDA code cannot be used "+
				"while that code captures a blocking stream; capture one made with CU_STREAM_NON_BLOCKING")
		}
		if *event == 0 {
			if err := call(cuEventCreate, uintptr(unsafe.Pointer(event)), eventDisableTiming); err != nil {
				return err
			}
		}
		if err := call(cuEventRecord, *event, first); err != nil {
			return err
		}
		return call(cuStreamWaitEvent, then, *event, 0)
	})
}
