package core

// This shares a context, memory and streams with other CUDA code.

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// lockCUDA takes the mutex, unless the queue is not a usable one of CUDA's.
func (q *Queue) lockCUDA() (driver.CUDADevice, error) {
	if err := q.lock(); err != nil {
		return nil, err
	}
	cuda, ok := q.Device.driver.(driver.CUDADevice)
	if !ok {
		q.Device.mu.Unlock()
		return nil, driver.Errorf(driver.ErrUnsupported, "only a CUDA device can do this")
	}
	return cuda, nil
}

// SetLimit changes a setting of the CUDA context.
func (q *Queue) SetLimit(which driver.Limit, bytes int64) error {
	cuda, err := q.lockCUDA()
	if err != nil {
		return err
	}
	defer q.Device.mu.Unlock()
	if bytes < 0 {
		return driver.Errorf(driver.ErrArgument, "the limit %d is negative", bytes)
	}
	return q.Device.unlocked(func() error { return cuda.SetLimit(which, bytes) })
}

// Address returns the view's CUDA pointer.
func (v *View) Address() (uintptr, error) {
	if v == nil || v.allocation == nil {
		return 0, errNilBuffer
	}
	if _, err := v.device.Main.lockCUDA(); err != nil {
		return 0, err
	}
	defer v.device.mu.Unlock()
	if err := v.device.CheckView("the buffer", v); err != nil {
		return 0, err
	}
	if err := v.expose(); err != nil {
		return 0, err
	}
	return v.memory.Handle + uintptr(v.lo), nil
}

// Wrap returns a buffer over CUDA memory that stays the caller's.
func (q *Queue) Wrap(pointer uintptr, count, width int) (View, error) {
	cuda, err := q.lockCUDA()
	if err != nil {
		return View{}, err
	}
	d := q.Device
	defer d.mu.Unlock()
	size := int64(count) * int64(width)
	switch {
	case count < 0 || count > math.MaxInt/width:
		return View{}, driver.Errorf(driver.ErrArgument, "the length %d is out of range", count)
	case pointer%uintptr(Alignment(width)) != 0:
		return View{}, driver.Errorf(driver.ErrArgument, "%#x is not aligned to %d bytes", pointer, Alignment(width))
	case count > 0:
		if err := cuda.CheckRange(pointer, size); err != nil {
			return View{}, err
		}
	}
	// Order and overlap are known only within an allocation, so two must not share memory.
	overlaps := func(memory driver.Memory, bytes int64) bool {
		return max(memory.Handle, pointer) < min(memory.Handle+uintptr(bytes), pointer+uintptr(size))
	}
	for a := range d.allocations {
		if overlaps(a.memory, a.size) {
			return View{}, driver.Errorf(driver.ErrArgument, "the memory at %#x is in another buffer; use a Slice of that", pointer)
		}
	}
	if slices.ContainsFunc(slices.Concat(d.pool.blocks, d.retired.blocks), func(b block) bool { return overlaps(b.memory, b.size) }) {
		return View{}, driver.Errorf(driver.ErrArgument, "the memory at %#x is that of a freed buffer", pointer)
	}
	return d.register(&allocation{memory: driver.Memory{Handle: pointer}, size: size, borrowed: true, exposed: true}, width), nil
}

// WithStream lets other code enqueue work that reads and writes the views.
func (q *Queue) WithStream(views []*View, work func(stream uintptr) error) error {
	cuda, err := q.lockCUDA()
	if err != nil {
		return err
	}
	// Neither the device nor the queue may close while the stream is lent.
	d := q.Device
	defer d.mu.Unlock()
	if q.Prepares {
		return nil
	}
	d.lent, q.lent = d.lent+1, q.lent+1
	defer func() {
		d.lent--
		d.endUse(&q.lent)
	}()
	d.retained = d.lease.Value() // other code may leave things of its own in the context
	defer runtime.KeepAlive(views)
	return d.unlocked(func() error {
		if err := q.touch(views); err != nil {
			return err
		}
		return cmp.Or(lend(cuda, q.Driver, work), q.touch(views))
	})
}

// touch enqueues an empty operation on the views. One before other code's work makes that wait,
// and one after makes others wait. It takes the mutex.
func (q *Queue) touch(views []*View) error {
	return q.Submit(func() (Chore, error) {
		operands := make([]Operand, len(views))
		for i, v := range views {
			if err := q.Device.CheckView(fmt.Sprint("buffer ", i), v); err != nil {
				return nil, err
			}
			operands[i] = Operand{Reads: true, Writes: true, span: v.span}
		}
		if _, err := q.Begin(operands, nil); err != nil {
			return nil, err
		}
		return nil, q.End(operands, nil)
	})
}

// lend is the frame that insideWork looks for.
func lend(cuda driver.CUDADevice, q driver.Queue, work func(stream uintptr) error) error {
	return cuda.WithStream(q, work)
}

var errInsideWork = driver.Errorf(driver.ErrArgument, "it waits for WithCUDA's work, and so cannot be called from there")

// insideWork reports whether WithStream is among the callers, whom a Close would wait for for ever.
func insideWork() bool {
	callers := make([]uintptr, 64)
	for runtime.Callers(0, callers) == len(callers) {
		callers = make([]uintptr, 2*len(callers))
	}
	name := runtime.FuncForPC(reflect.ValueOf(lend).Pointer()).Name()
	for frames := runtime.CallersFrames(callers); ; {
		if frame, more := frames.Next(); frame.Function == name || !more {
			return frame.Function == name
		}
	}
}
