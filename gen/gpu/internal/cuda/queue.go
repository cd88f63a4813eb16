package cuda

import (
	"encoding/binary"
	"errors"
	"time"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

type queue struct {
	device *device
	stream uintptr
	link   uintptr // the event that orders it with the default stream, once one is needed

	needsContext bool // for a launch

	// Kernels store faults straight into pinned host memory.
	codes        []uint32
	codesAddress uintptr

	// These are reused, so that a launch allocates nothing.
	values   []uint64
	pointers []*uint64 // to each of values
	call     [11]uintptr
}

func (d *device) NewQueue(slots int) (driver.Queue, error) {
	var codes *uint32
	if err := d.call(&cu.memHostAlloc, uintptr(unsafe.Pointer(&codes)), uintptr(4*slots), hostAllocDeviceMap); err != nil {
		return nil, err
	}
	q := &queue{device: d, codes: unsafe.Slice(codes, slots)}
	err := d.call(&cu.memHostGetDevicePointer, uintptr(unsafe.Pointer(&q.codesAddress)), uintptr(unsafe.Pointer(codes)), 0)
	if err == nil {
		q.stream, err = d.createStream()
	}
	if err != nil {
		return nil, errors.Join(err, q.freeCodes())
	}
	return q, nil
}

func (q *queue) Release() (err error) {
	if q.link != 0 {
		err = q.device.call(&cu.eventDestroy, q.link)
	}
	return errors.Join(err, q.device.destroyStream(q.stream), q.freeCodes())
}

func (q *queue) freeCodes() error {
	return q.device.call(&cu.memFreeHost, uintptr(unsafe.Pointer(&q.codes[0])))
}

func (q *queue) reserve(args int) {
	if args > len(q.values) {
		q.values, q.pointers = make([]uint64, args), make([]*uint64, args)
		for i := range q.values {
			q.pointers[i] = &q.values[i]
		}
	}
}

func (q *queue) Launch(f driver.Function, groups, block int64, args []driver.Arg) error {
	q.reserve(len(args))
	for i, arg := range args {
		q.values[i] = arg.Bits + uint64(arg.Offset) // little-endian, so any width starts here
	}
	params := uintptr(unsafe.Pointer(unsafe.SliceData(q.pointers))) // on the heap, and held by q
	q.call = [...]uintptr{f.Handle, uintptr(groups), 1, 1, uintptr(block), 1, 1, 0, q.stream, params, 0}
	return q.launch()
}

// launch makes q.call. A driver that takes the context from the stream needs just that
// one call. Any other refuses it and launches nothing, and is given the context from then on.
func (q *queue) launch() error {
	if !q.needsContext {
		switch status := int32(cu.launch.Call(q.call[:]...)); status {
		case 0:
			return nil
		case errorInvalidContext, errorInvalidHandle, errorContextIsDestroyed:
			q.needsContext = true
		default:
			return failure(&cu.launch, status)
		}
	}
	return q.device.call(&cu.launch, q.call[:]...)
}

func (q *queue) Fill(dst driver.Address, bytes int64, pattern []byte) error {
	var word [8]byte
	copy(word[:], pattern)
	value := uintptr(binary.LittleEndian.Uint64(word[:]))
	switch len(pattern) {
	case 1:
		return q.device.call(&cu.memsetD8, pointer(dst), value, uintptr(bytes), q.stream)
	case 2:
		return q.device.call(&cu.memsetD16, pointer(dst), value, uintptr(bytes/2), q.stream)
	case 4:
		return q.device.call(&cu.memsetD32, pointer(dst), value, uintptr(bytes/4), q.stream)
	}
	return q.fill64(pointer(dst), uintptr(bytes), value)
}

// fill64 makes up for the lack of a 64-bit memset. Two strided ones start it,
// and since they are slow, copies double that until it is done.
func (q *queue) fill64(dst, bytes, value uintptr) error {
	done := min(bytes, 256<<10)
	err := q.device.call(&cu.memsetD2D32, dst, 8, value&0xffffffff, 1, done/8, q.stream)
	if err == nil {
		err = q.device.call(&cu.memsetD2D32, dst+4, 8, value>>32, 1, done/8, q.stream)
	}
	for ; err == nil && done < bytes; done *= 2 {
		err = q.device.call(&cu.memcpyDtoD, dst+done, dst, min(done, bytes-done), q.stream)
	}
	return err
}

func (q *queue) Copy(dst, src driver.Address, bytes int64) error {
	switch {
	case src.Host != nil:
		return q.device.call(&cu.memcpyHtoD, pointer(dst), uintptr(unsafe.Pointer(&src.Host[src.Offset])), uintptr(bytes), q.stream)
	case dst.Host != nil:
		return q.device.call(&cu.memcpyDtoH, uintptr(unsafe.Pointer(&dst.Host[dst.Offset])), pointer(src), uintptr(bytes), q.stream)
	}
	return q.device.call(&cu.memcpyDtoD, pointer(dst), pointer(src), uintptr(bytes), q.stream)
}

func (q *queue) Slot(i int) (driver.Arg, error) {
	q.codes[i] = 0
	return driver.Arg{Bits: uint64(q.codesAddress), Offset: int64(4 * i)}, nil
}

func (q *queue) Codes() []uint32      { return q.codes }
func (q *queue) Fetch(int, int) error { return nil }
func (q *queue) Flush() error         { return nil }

func (q *queue) Record(timed bool) (driver.Event, error) {
	var flags uintptr
	if !timed {
		flags = eventDisableTiming
	}
	e := &event{device: q.device}
	if err := q.device.call(&cu.eventCreate, uintptr(unsafe.Pointer(&e.handle)), flags); err != nil {
		return nil, err
	}
	if err := q.device.call(&cu.eventRecord, e.handle, q.stream); err != nil {
		return nil, errors.Join(err, e.Release())
	}
	return e, nil
}

func (q *queue) Await(e driver.Event) error {
	return q.device.call(&cu.streamWaitEvent, q.stream, e.(*event).handle, 0)
}

type event struct {
	device *device
	handle uintptr
}

func (e *event) Wait() error    { return e.device.call(&cu.eventSynchronize, e.handle) }
func (e *event) Release() error { return e.device.call(&cu.eventDestroy, e.handle) }

func (e *event) Since(start driver.Event) (time.Duration, error) {
	var milliseconds float32
	err := e.device.call(&cu.eventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), start.(*event).handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
