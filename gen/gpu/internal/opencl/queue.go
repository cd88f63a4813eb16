package opencl

import (
	"errors"
	"math"
	"time"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

type queue struct {
	device *device
	handle uintptr

	// Kernels store faults in slots. Fetch copies them to faults, which is the
	// mapping of pinned, because only a read into pinned memory is sure not to block.
	slots, pinned uintptr
	faults        []driver.Fault

	// C reads arguments from here, so that they need not be allocated.
	value         uint64
	global, local int64
	windows       []window
}

func (d *device) NewQueue(slots int) (driver.Queue, error) {
	handle, err := d.commandQueue()
	if err != nil {
		return nil, err
	}
	q := &queue{device: d, handle: handle}
	if err := q.createSlots(slots); err != nil {
		return nil, errors.Join(err, q.Release())
	}
	return q, nil
}

// commandQueue gives all streams of a CPU one queue. A kernel takes every core
// anyway, and PoCL can abort when two queues run the same one at once.
func (d *device) commandQueue() (uintptr, error) {
	if d.onlyQueue != 0 {
		return d.onlyQueue, call(clRetainCommandQueue, d.onlyQueue)
	}
	return create(clCreateCommandQueue, d.context, d.id, queueProfilingEnable)
}

func (q *queue) createSlots(count int) (err error) {
	bytes := uintptr(driver.FaultBytes * count)
	if q.slots, err = create(clCreateBuffer, q.device.context, memReadWrite, bytes, 0); err != nil {
		return err
	}
	if q.pinned, err = create(clCreateBuffer, q.device.context, memReadWrite|memAllocHostPtr, bytes, 0); err != nil {
		return err
	}
	mapping, err := create(clEnqueueMapBuffer, q.handle, q.pinned, blocking, mapReadWrite, 0, bytes, 0, 0, 0)
	if err != nil {
		return err
	}
	q.faults = unsafe.Slice(dynlib.Pointer[driver.Fault](mapping), count)
	clear(q.faults)
	return q.zeroSlots(0, count)
}

func (q *queue) zeroSlots(lo, hi int) error {
	return q.Fill(address(q.slots, int64(driver.FaultBytes*lo)), int64(driver.FaultBytes*(hi-lo)), make([]byte, 4))
}

func address(buffer uintptr, offset int64) driver.Address {
	return driver.Address{Memory: driver.Memory{Handle: buffer}, Offset: offset}
}

func (q *queue) Release() (err error) {
	if q.faults != nil {
		err = call(clEnqueueUnmapMemObject, q.handle, q.pinned, uintptr(unsafe.Pointer(&q.faults[0])), 0, 0, 0)
	}
	err = errors.Join(err, call(clFinish, q.handle))
	for _, buffer := range []uintptr{q.slots, q.pinned} {
		if buffer != 0 {
			err = errors.Join(err, q.device.release(buffer))
		}
	}
	return errors.Join(err, call(clReleaseCommandQueue, q.handle))
}

func (q *queue) Launch(f driver.Function, groups, block int64, args []driver.Arg) error {
	if err := q.device.setArguments(f, args); err != nil {
		return err
	}
	q.global, q.local = groups*block, block
	return call(clEnqueueNDRangeKernel, q.handle, f.Handle, 1, 0,
		uintptr(unsafe.Pointer(&q.global)), uintptr(unsafe.Pointer(&q.local)), 0, 0, 0)
}

func (q *queue) Fill(dst driver.Address, bytes int64, pattern []byte) error {
	// NVIDIA's driver counts a fill's size and offset in 32 bits, and writes astray past that.
	if dst.Offset+bytes > math.MaxInt32 {
		return q.fillByCopies(dst, bytes, pattern)
	}
	return call(clEnqueueFillBuffer, q.handle, dst.Handle, uintptr(unsafe.Pointer(&pattern[0])), uintptr(len(pattern)),
		uintptr(dst.Offset), uintptr(bytes), 0, 0, 0)
}

// fillByCopies starts from a small buffer, and doubles what is done.
func (q *queue) fillByCopies(dst driver.Address, bytes int64, pattern []byte) error {
	done := min(bytes, 1<<20)
	memory, err := q.device.Alloc(done)
	if err != nil {
		return err
	}
	seed := driver.Address{Memory: memory}
	if err = q.Fill(seed, done, pattern); err == nil {
		err = q.Copy(dst, seed, done)
	}
	for ; err == nil && done < bytes; done *= 2 {
		err = q.Copy(dst.Plus(done), dst, min(done, bytes-done))
	}
	return errors.Join(err, q.device.Free(memory)) // the driver keeps it until the copy has run
}

func (q *queue) Copy(dst, src driver.Address, bytes int64) error {
	switch {
	case src.Host != nil:
		return call(clEnqueueWriteBuffer, q.handle, dst.Handle, 0, uintptr(dst.Offset), uintptr(bytes), uintptr(unsafe.Pointer(&src.Host[src.Offset])), 0, 0, 0)
	case dst.Host != nil:
		return call(clEnqueueReadBuffer, q.handle, src.Handle, 0, uintptr(src.Offset), uintptr(bytes), uintptr(unsafe.Pointer(&dst.Host[dst.Offset])), 0, 0, 0)
	}
	return call(clEnqueueCopyBuffer, q.handle, src.Handle, dst.Handle,
		uintptr(src.Offset), uintptr(dst.Offset), uintptr(bytes), 0, 0, 0)
}

func (q *queue) Slot(i int) (driver.Arg, error) {
	if q.faults[i].Code != 0 {
		if err := q.zeroSlots(i, i+1); err != nil {
			return driver.Arg{}, err
		}
		q.faults[i].Code = 0
	}
	return driver.Arg{Bits: uint64(q.slots), Offset: int64(driver.FaultBytes * i)}, nil
}

func (q *queue) Fetch(lo, hi int) error {
	return call(clEnqueueReadBuffer, q.handle, q.slots, 0,
		uintptr(driver.FaultBytes*lo), uintptr(driver.FaultBytes*(hi-lo)), uintptr(unsafe.Pointer(&q.faults[lo])), 0, 0, 0)
}

func (q *queue) Faults() []driver.Fault { return q.faults }
func (q *queue) Flush() error           { return call(clFlush, q.handle) }

// Record flushes, since another queue could wait for ever on an unflushed event.
func (q *queue) Record(bool) (driver.Event, error) {
	e := &event{device: q.device}
	if err := call(clEnqueueMarkerWithWaitList, q.handle, 0, 0, uintptr(unsafe.Pointer(&e.handle))); err != nil {
		return nil, err
	}
	if err := q.Flush(); err != nil {
		return nil, errors.Join(err, e.Release())
	}
	return e, nil
}

func (q *queue) Await(e driver.Event) error {
	return call(clEnqueueBarrierWithWaitList, q.handle, 1, uintptr(unsafe.Pointer(&e.(*event).handle)), 0)
}

type event struct {
	device *device
	handle uintptr
}

func (e *event) Wait() error {
	if e.device.kind == driver.CPU {
		defer handlers.Restore() // PoCL's workers compile a kernel when it first runs
	}
	return call(clWaitForEvents, 1, uintptr(unsafe.Pointer(&e.handle)))
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	var from, to time.Duration
	err := errors.Join(
		call(clGetEventProfilingInfo, start.(*event).handle, profilingCommandEnd, 8, uintptr(unsafe.Pointer(&from)), 0),
		call(clGetEventProfilingInfo, e.handle, profilingCommandEnd, 8, uintptr(unsafe.Pointer(&to)), 0))
	return to - from, err
}

func (e *event) Release() error { return call(clReleaseEvent, e.handle) }
