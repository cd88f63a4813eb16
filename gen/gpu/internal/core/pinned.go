package core

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// AllocHost returns zeros in host memory that the device can copy to and from
// without the host's help. The memory is Go's own, so no slice of it can dangle.
func (q *Queue) AllocHost(count, width int) (View, error) {
	size, err := sizeOf(count, width)
	if err != nil {
		return View{}, err
	}
	if err := q.lock(); err != nil {
		return View{}, err
	}
	d := q.Device
	defer d.mu.Unlock()
	if size > d.Traits.Memory-d.pinned {
		return View{}, driver.Errorf(driver.ErrOutOfMemory,
			"%d bytes wanted, with %d in use; host buffers may take as much as the device has, %d", size, d.pinned, d.Traits.Memory)
	}
	a := &allocation{size: size, borrowed: true, onHost: true}
	d.pinned += size
	err = d.unlocked(func() error {
		a.memory.Host = wholePages(size)
		if pinner, ok := d.driver.(driver.Pinner); ok && size > 0 {
			return pinner.Pin(a.memory.Host)
		}
		return nil
	})
	if err != nil {
		d.pinned -= size
		return View{}, fmt.Errorf("%d bytes wanted: %w", size, err)
	}
	return d.register(a, width), nil
}

// wholePages returns memory that shares no page with any other, as a page can be pinned only once.
func wholePages(size int64) []byte {
	page := int64(os.Getpagesize())
	rounded := (size + page - 1) / page * page
	all := make([]byte, rounded+page)
	return all[-int64(uintptr(unsafe.Pointer(&all[0])))&(page-1):][:rounded]
}

// unpin does not need the mutex.
func (d *Device) unpin(memory []byte) error {
	if pinner, ok := d.driver.(driver.Pinner); ok && len(memory) > 0 {
		return pinner.Unpin(memory)
	}
	return nil
}

// HostBytes waits for the copies to and from a view in host memory, and returns
// it, or the fault that poisoned it.
func (v *View) HostBytes() (data []byte, err error) {
	if v == nil || v.allocation == nil {
		return nil, errNilBuffer
	}
	err = v.transfer(v.length*v.width, func(*Device) error {
		if err := v.awaitingResult(true)(); err != nil {
			return err
		}
		data = v.memory.Host[v.lo:v.hi:v.hi]
		return nil
	})
	return data, err
}

// ClearHost waits likewise, and overwrites the view with zeros.
func (v *View) ClearHost() error {
	if v == nil || v.allocation == nil {
		return errNilBuffer
	}
	return v.transfer(v.length*v.width, func(*Device) error {
		if err := v.history.wait(true); err != nil {
			return err
		}
		clear(v.Bytes())
		v.marks.set(v.lo, v.hi, taint{})
		return nil
	})
}
