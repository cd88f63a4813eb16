package core

import (
	"runtime"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A span is a range of bytes in an allocation.
type span struct {
	*allocation
	lo, hi int64
}

func (s span) overlaps(other span) bool {
	return s.allocation == other.allocation && max(s.lo, other.lo) < min(s.hi, other.hi)
}

func (s span) address() driver.Address { return driver.Address{Memory: s.memory, Offset: s.lo} }

// A View is a buffer or a part of one, and keeps it alive. It is immutable.
type View struct {
	span
	lease         *Lease
	length, width int
	whole         bool // made by Alloc or Upload, not by Slice
}

// Len counts elements, of which nil has none.
func (v *View) Len() int {
	if v == nil {
		return 0
	}
	return v.length
}

// Slice returns elements lo to hi-1, which must be in range.
func (v *View) Slice(lo, hi int) View {
	part := span{v.allocation, v.lo + int64(lo*v.width), v.lo + int64(hi*v.width)}
	return View{span: part, lease: v.lease, length: hi - lo, width: v.width}
}

// Overlaps reports whether the views share an element.
func (v *View) Overlaps(other *View) bool { return v.overlaps(other.span) }

// Same reports whether the views are the very same range.
func (v *View) Same(other *View) bool { return v.span == other.span }

// Pointer returns the view as a kernel's parameter. It is for use during Submit.
func (v *View) Pointer() driver.Arg { return driver.Arg{Bits: uint64(v.memory.Handle), Offset: v.lo} }

// Bytes returns the view's memory on the Go device. It is for use during Submit.
func (v *View) Bytes() []byte { return v.memory.Host[v.lo:v.hi] }

// Recast returns a view of the same memory, whose elements have another width.
func (v *View) Recast(width int) View {
	return View{span: v.span, lease: v.lease, length: v.length * v.width / width, width: width, whole: v.whole}
}

// Alignment is that of every element of a width, on which generated code relies.
func Alignment(width int) int { return min(width&-width, 16) }

// CheckView returns an error, which calls the view name, unless it can be used
// on this device. It is for use during Submit.
func (d *Device) CheckView(name string, v *View) error {
	switch {
	case v == nil || v.allocation == nil:
		return driver.Errorf(driver.ErrArgument, "%s is nil", name)
	case v.device != d:
		return driver.Errorf(driver.ErrArgument, "%s belongs to another device", name)
	case v.freed:
		return driver.Errorf(driver.ErrArgument, "%s has been freed", name)
	}
	return nil
}

var errNilBuffer = driver.Errorf(driver.ErrArgument, "the buffer is nil")

// Free releases the allocation once its work is done.
func (v *View) Free() error {
	switch {
	case v == nil || v.allocation == nil:
		return errNilBuffer
	case !v.whole:
		return driver.Errorf(driver.ErrArgument, "the buffer is a view; free the one it was cut from")
	}
	v.device.mu.Lock()
	defer v.device.mu.Unlock()
	return v.free()
}

// Read copies the view to the host, or returns the fault that poisoned it.
func (v *View) Read(dst []byte) error {
	return v.transfer(len(dst), func(d *Device) error {
		if err := v.waitForResult(false); err != nil {
			return err
		}
		return d.unlocked(func() error { return d.driver.Read(dst, v.address()) })
	})
}

// waitForResult waits until the host may access the view, and returns the fault in it, if any. It releases the mutex.
func (v *View) waitForResult(writing bool) error {
	var taints search
	taints.reset(v.device)
	taints.addRange(v.span)
	err := v.history.wait(writing)
	for i := 0; err == nil && i < len(taints.found); i++ {
		err = taints.found[i].verdict()
	}
	return err
}

// Write overwrites the view from the host.
func (v *View) Write(src []byte) error {
	return v.overwrite(len(src), true, func(to driver.Address) error { return v.device.driver.Write(to, src) })
}

// overwrite takes the mutex, and calls write without it once no work uses the view. If that writes all of it, its taints go.
func (v *View) overwrite(bytes int, all bool, write func(to driver.Address) error) error {
	return v.transfer(bytes, func(d *Device) error {
		if err := v.history.wait(true); err != nil {
			return err
		}
		to := v.address()
		if err := d.unlocked(func() error { return write(to) }); err != nil || !all {
			return err
		}
		v.recall()
		v.marks.set(v.lo, v.hi, taint{})
		return nil
	})
}

// transfer takes the mutex, checks the view, and holds Free off during move.
func (v *View) transfer(bytes int, move func(*Device) error) error {
	if v == nil || v.allocation == nil {
		return errNilBuffer
	}
	d := v.device
	if err := d.Main.lock(); err != nil {
		return err
	}
	defer d.mu.Unlock()
	defer runtime.KeepAlive(v.lease)
	if err := d.CheckView("the buffer", v); err != nil {
		return err
	}
	if bytes != v.length*v.width {
		return driver.Errorf(driver.ErrArgument, "the slice has %d elements, want %d (as the buffer)", bytes/v.width, v.length)
	}
	if bytes == 0 {
		return nil
	}
	v.transfers++
	defer d.endUse(&v.transfers)
	if err := v.waitForOtherCode(); err != nil {
		return err
	}
	v.recall()
	return move(d)
}
