package core

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"weak"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// An allocation is device memory and what is known about its contents.
type allocation struct {
	device   *Device
	serial   uint64
	memory   driver.Memory
	size     int64
	slab     *slab // if memory is a slab's, in which it starts at base
	base     int64
	borrowed bool // the memory is not the device's to free
	onHost   bool
	exposed  bool // other CUDA code knows its address

	// These are up to date only after recall.
	history   history
	marks     marks
	holders   []*pageSet
	contended bool // several sets have held it at once, and none has its whole history

	transfers int // in progress outside the mutex
	freed     bool
	lease     weak.Pointer[Lease]
	retained  *Lease // keeps it from being collected
	cleanup   runtime.Cleanup
}

// Alloc returns a buffer of zeros.
func (q *Queue) Alloc(count, width int) (View, error) {
	if q != nil && q.recording != nil {
		q = q.Device.Main // now, and not at each replay
	}
	return q.allocate(count, width, func(v *View) error {
		if q.Device.Traits.API == driver.Go {
			return nil // already zero, and best left untouched
		}
		return q.Fill(v, make([]byte, width))
	})
}

// Upload returns a buffer that holds a copy of data.
func (q *Queue) Upload(data []byte, width int) (View, error) {
	return q.allocate(len(data)/width, width, func(v *View) error { return v.Write(data) })
}

// allocate takes the mutex. It counts initialise as part of the attempt, since
// OpenCL drivers may find no memory only on first use.
func (q *Queue) allocate(count, width int, initialise func(*View) error) (View, error) {
	size, err := sizeOf(count, width)
	if err != nil {
		return View{}, err
	}
	attempt := func() (View, error) {
		v, err := q.reserve(size, width)
		if err != nil {
			return View{}, err
		}
		if err := initialise(&v); err != nil {
			return View{}, errors.Join(err, v.Free())
		}
		return v, nil
	}
	v, err := attempt()
	if errors.Is(err, driver.ErrOutOfMemory) && size <= q.Device.Traits.Memory {
		q.Device.collect()
		v, err = attempt()
	}
	return v, err
}

func sizeOf(count, width int) (int64, error) {
	switch {
	case count < 0:
		return 0, driver.Errorf(driver.ErrArgument, "the length %d is negative", count)
	case count > math.MaxInt/width:
		return 0, driver.Errorf(driver.ErrOutOfMemory, "%d elements of %d bytes overflow 64 bits", count, width)
	}
	return int64(count * width), nil
}

// reserve takes the mutex. It does its own counting, because some backends
// promise memory that they do not have and crash later.
func (q *Queue) reserve(size int64, width int) (View, error) {
	if err := q.lock(); err != nil {
		return View{}, err
	}
	d := q.Device
	defer d.mu.Unlock()
	if b, ok := d.pool.take(size, q); ok {
		d.allocated += size
		return d.register(&allocation{memory: b.memory, size: size, history: b.history}, width), nil
	}
	if size > d.Traits.Memory-d.allocated-d.pool.bytes-d.retired.bytes {
		return View{}, driver.Errorf(driver.ErrOutOfMemory,
			"out of memory: %d bytes wanted, with %d of the device's %d in use", size, d.allocated, d.Traits.Memory)
	}
	a := &allocation{size: size}
	if size > 0 {
		d.allocated += size
		err := d.unlocked(func() (err error) {
			a.memory, err = d.driver.Alloc(size)
			return err
		})
		if err != nil {
			d.allocated -= size
			return View{}, fmt.Errorf("%d bytes wanted: %w", size, err)
		}
	}
	return d.register(a, width), nil
}

// register makes an allocation the device's, and returns all of it.
func (d *Device) register(a *allocation, width int) View {
	l := &Lease{d.lease.Value()}
	a.device, a.serial = d, d.nextSerial()
	a.lease, a.cleanup = weak.Make(l), runtime.AddCleanup(l, d.drop, droppable(a))
	d.allocations[a] = struct{}{}
	return View{span: span{a, 0, a.size}, lease: l, length: int(a.size) / width, width: width, whole: true}
}

// owned is how many bytes freeing the allocation releases.
func (a *allocation) owned() int64 {
	if a.borrowed || a.slab != nil {
		return 0
	}
	return a.size
}

// free pools or retires the allocation's memory. It waits for the work on any that is not the device's own. It releases the mutex.
func (a *allocation) free() error {
	d := a.device
	if a.freed || d.closed {
		return nil // freed already, or left to Close
	}
	a.recall()
	a.freed, a.retained = true, nil
	a.cleanup.Stop()
	delete(d.allocations, a)
	a.slab.forget(a)

	if a.transfers == 0 || a.borrowed || a.exposed {
		return a.giveUp()
	}
	d.background(a.giveUp) // a transfer may be waiting for work
	return nil
}

// giveUp is the rest of free.
func (a *allocation) giveUp() error {
	d := a.device
	d.uses++
	defer d.endUse(&d.uses)
	for a.transfers > 0 {
		d.changed.Wait()
	}
	b := block{a.memory, a.owned(), a.history}
	a.memory, a.history, a.marks = driver.Memory{}, history{}, nil
	if a.slab != nil {
		return a.slab.vacate(a.padded(), &b.history)
	}
	var waited error
	if !a.borrowed {
		waited = a.waitForOtherCode()
	}
	if d.allocated -= b.size; waited == nil && d.poolable(b.size) {
		d.pool.blocks, d.pool.bytes = append(d.pool.blocks, b), d.pool.bytes+b.size
		return d.trimPool(d.Traits.Memory / poolShare)
	} else if b.size > 0 {
		return cmp.Or(waited, d.retire(b))
	} else if a.size == 0 && !a.onHost {
		return waited
	}
	waited = cmp.Or(waited, b.history.wait(true))
	released := d.unlocked(func() error { return a.release(b.memory) })
	if a.onHost {
		d.pinned -= a.size
	}
	return cmp.Or(waited, released)
}

// release gives what was the allocation's memory back. It does not need the mutex.
func (a *allocation) release(memory driver.Memory) error {
	switch {
	case a.onHost:
		return a.device.unpin(memory.Host)
	case a.owned() == 0:
		return nil
	}
	return a.device.driver.Free(memory)
}
