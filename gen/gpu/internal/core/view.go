package core

import "github.com/kerngen/kerngen/gen/gpu/internal/driver"

// A span is a range of bytes in an allocation.
type span struct {
	*allocation
	lo, hi int64
}

func (s span) overlaps(other span) bool {
	return s.allocation == other.allocation && max(s.lo, other.lo) < min(s.hi, other.hi)
}

func (s span) address() driver.Address {
	return driver.Address{Memory: s.memory, Offset: s.base + s.lo}
}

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
func (v *View) Pointer() driver.Arg {
	return driver.Arg{Bits: uint64(v.memory.Handle), Offset: v.base + v.lo}
}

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
