package cuda

// This is what hand-written kernels and other CUDA code need of a device.

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

func (q *queue) LaunchEntry(f driver.Function, grid *driver.Grid, args []driver.EntryArg) error {
	q.reserve(len(args))
	for i, arg := range args {
		q.values[i] = arg.Bits + uint64(arg.Offset)
	}
	q.call = [...]uintptr{
		f.Handle, uintptr(grid.Groups[0]), uintptr(grid.Groups[1]), uintptr(grid.Groups[2]),
		uintptr(grid.Block[0]), uintptr(grid.Block[1]), uintptr(grid.Block[2]),
		uintptr(grid.Shared), q.stream, uintptr(unsafe.Pointer(unsafe.SliceData(q.pointers))), 0,
	}
	return q.device.call(&cu.launch, q.call[:]...)
}

func (d *device) SetLimit(which driver.Limit, bytes int64) error {
	if which == driver.StackLimit {
		return d.call(&cu.ctxSetLimit, limitStackSize, uintptr(bytes))
	}
	err := d.call(&cu.ctxSetLimit, limitMallocHeapSize, uintptr(bytes))
	if err != nil {
		err = fmt.Errorf("%w; the heap is fixed once a kernel that calls malloc has run", err)
	}
	return err
}

func (d *device) CheckRange(pointer uintptr, bytes int64) error {
	var ordinal int32
	if err := d.call(&cu.pointerAttribute, uintptr(unsafe.Pointer(&ordinal)), pointerDeviceOrdinal, pointer); err != nil {
		return driver.Errorf(driver.ErrArgument, "%#x is not CUDA memory: %w", pointer, err)
	}
	if int(ordinal) != d.ordinal {
		return driver.Errorf(driver.ErrArgument, "%#x belongs to cuda:%d", pointer, ordinal)
	}
	var start, size uintptr
	err := d.call(&cu.pointerAttribute, uintptr(unsafe.Pointer(&start)), pointerRangeStart, pointer)
	if err == nil {
		err = d.call(&cu.pointerAttribute, uintptr(unsafe.Pointer(&size)), pointerRangeSize, pointer)
	}
	if room := start + size - pointer; err == nil && uintptr(bytes) > room {
		return driver.Errorf(driver.ErrArgument, "%d bytes are wanted at %#x, and its allocation has %d from there", bytes, pointer, room)
	}
	return err
}

func (d *device) WithStream(q driver.Queue, work func(stream uintptr) error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := call(&cu.ctxSetCurrent, d.context[:]...); err != nil {
		return err
	}
	return work(q.(*queue).stream)
}
