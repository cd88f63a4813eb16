package core

// This passes arguments to hand-written kernels.

import "github.com/kerngen/kerngen/gen/gpu/internal/driver"

// EntryArg returns the view as a hand-written kernel's parameter. It is for use during Submit.
func (v *View) EntryArg(written bool) driver.EntryArg {
	if v.lo == v.hi && v.device.Traits.API != driver.CUDA {
		return driver.EntryArg{} // OpenCL has no empty buffer
	}
	return driver.EntryArg{Arg: v.Pointer(), Bytes: v.hi - v.lo, Whole: v.hi-v.lo == v.size && v.slab == nil, Written: written}
}

// CopyTo enqueues a copy to the start of dst as part of the current operation.
func (q *Queue) CopyTo(dst, src *View) error {
	if src.length == 0 {
		return nil
	}
	return q.Driver.Copy(dst.address(), src.address(), src.hi-src.lo)
}

// Store is CopyTo for one value.
func (q *Queue) Store(dst *View, value []byte) error {
	return q.repeat(dst.address(), int64(len(value)), value)
}

// Symbol returns a view of a module's variable, which orders the work on it like
// any other. It is for use in a Chore.
func (d *Device) Symbol(s driver.Symbol) *View {
	d.mu.Lock()
	defer d.mu.Unlock()
	v := d.register(&allocation{memory: s.Memory, size: s.Bytes, borrowed: true}, 1)
	v.lease.device = nil // the device holds this view
	return &v
}
