package opencl

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// arguments are what a kernel object was last given, and keeps. Most launches change few of them.
type arguments struct {
	values   []uint64
	releases uint64 // the device's, after which a new buffer may have an old one's handle
}

// setArguments passes a pointer as a buffer and an offset.
func (d *device) setArguments(f driver.Function, args []driver.Arg) error {
	kept := f.State.(*arguments)
	known := len(kept.values)
	if releases := d.releases.Load(); releases != kept.releases {
		known, kept.releases = 0, releases
	}
	values := kept.values[:0]
	set := func(value uint64, size int, wide *uint64) error {
		i := len(values)
		same := i < known && wide == nil && kept.values[i] == value
		if values = append(values, value); same {
			return nil
		}
		return call(clSetKernelArg, f.Handle, uintptr(i), uintptr(size), uintptr(unsafe.Pointer(cmp.Or(wide, &values[i]))))
	}
	for _, arg := range args {
		var err error
		if arg.Size != 0 {
			err = set(arg.Bits, arg.Size, arg.Wide)
		} else if err = set(arg.Bits, 8, nil); err == nil {
			err = set(uint64(arg.Offset), 8, nil)
		}
		if err != nil {
			kept.values = nil
			return fmt.Errorf("parameter %d: %w", len(values)-1, err)
		}
	}
	kept.values = values
	return nil
}

// release is for every buffer object that a generated kernel may have been given.
func (d *device) release(buffer uintptr) error {
	d.releases.Add(1)
	return call(clReleaseMemObject, buffer)
}
