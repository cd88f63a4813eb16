package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

func (p *program) Entry(int, []int, string) (*driver.Entry, error) {
	f, err := p.Function(p.entry)
	if err != nil {
		return nil, err
	}
	usage, err := p.Usage(f)
	return &driver.Entry{
		Function: f, Params: p.params, MaxDynamicShared: p.device.traits.MaxShared - usage.Shared,
		MaxBlocks: p.device.maxBlocks, MaxGrids: [3]int64{math.MaxInt32, math.MaxInt32, math.MaxInt32},
	}, err
}

func (p *program) RequiredBlock(f driver.Function) (block [3]int64, err error) {
	err = call(clGetKernelWorkGroupInfo, f.Handle, p.device.id, kernelRequiredSize, unsafe.Sizeof(block), uintptr(unsafe.Pointer(&block)), 0)
	return block, err
}

func (p *program) Usage(f driver.Function) (driver.Usage, error) {
	usage := driver.Usage{Registers: -1, Spills: -1}
	err := errors.Join(
		call(clGetKernelWorkGroupInfo, f.Handle, p.device.id, kernelLocalMemSize, 8, uintptr(unsafe.Pointer(&usage.Shared)), 0),
		call(clGetKernelWorkGroupInfo, f.Handle, p.device.id, kernelPrivateMemSize, 8, uintptr(unsafe.Pointer(&usage.Stack)), 0))
	if p.device.kind == driver.CPU {
		usage.Stack = -1 // PoCL gives one figure for every kernel
	}
	return usage, err
}

// A window is a buffer object that stands for a view, since a hand-written
// kernel takes no offset: a sub-buffer if the view is aligned for one, and else a copy.
type window struct {
	driver.EntryArg
	object uintptr
	copied bool
}

func (w *window) view() driver.Address  { return address(uintptr(w.Bits), w.Offset) }
func (w *window) start() driver.Address { return address(w.object, 0) }

func findWindow(windows []window, arg driver.EntryArg) int {
	return slices.IndexFunc(windows, func(w window) bool { return w.Arg == arg.Arg })
}

func isRange(arg driver.EntryArg) bool { return arg.Size == 0 && !arg.Local && arg.Bytes > 0 }

// planWindows gives views that start together one window, so that they still alias.
func (q *queue) planWindows(args []driver.EntryArg) []window {
	windows := q.windows[:0]
	for _, arg := range args {
		if i := findWindow(windows, arg); i >= 0 {
			w := &windows[i]
			w.Bytes, w.Whole, w.Written = max(w.Bytes, arg.Bytes), w.Whole || arg.Whole, w.Written || arg.Written
		} else if isRange(arg) {
			windows = append(windows, window{EntryArg: arg})
		}
	}
	q.windows = windows
	return windows
}

func (q *queue) open(w *window) (err error) {
	switch {
	case w.Whole:
		w.object = uintptr(w.Bits)
	case w.Offset%q.device.baseAlign == 0:
		region := [2]int64{w.Offset, w.Bytes}
		w.object, err = create(clCreateSubBuffer, uintptr(w.Bits), 0, bufferRegion, uintptr(unsafe.Pointer(&region)))
	default:
		var memory driver.Memory
		if memory, err = q.device.Alloc(w.Bytes); err == nil {
			w.object, w.copied = memory.Handle, true
			err = q.Copy(w.start(), w.view(), w.Bytes)
		}
	}
	return err
}

func (q *queue) LaunchEntry(f driver.Function, grid *driver.Grid, args []driver.EntryArg) (err error) {
	windows := q.planWindows(args)
	for i := 0; err == nil && i < len(windows); i++ {
		err = q.open(&windows[i])
	}
	if err == nil {
		err = q.enqueueEntry(f, grid, args, windows)
	}
	for _, w := range windows {
		if err == nil && w.copied && w.Written {
			err = q.Copy(w.view(), w.start(), w.Bytes)
		}
		if w.object != 0 && !w.Whole { // the driver keeps it until the work has run
			err = errors.Join(err, call(clReleaseMemObject, w.object))
		}
	}
	return err
}

func (q *queue) enqueueEntry(f driver.Function, grid *driver.Grid, args []driver.EntryArg, windows []window) error {
	for i, arg := range args {
		size, value := int64(8), &q.value
		switch q.value = 0; {
		case arg.Local:
			size, value = max(arg.Bytes, 1), nil
		case arg.Size != 0:
			size, q.value, value = int64(arg.Size), arg.Bits, cmp.Or(arg.Wide, value)
		case isRange(arg):
			q.value = uint64(windows[findWindow(windows, arg)].object)
		}
		if err := call(clSetKernelArg, f.Handle, uintptr(i), uintptr(size), uintptr(unsafe.Pointer(value))); err != nil {
			return fmt.Errorf("parameter %d: %w", i+1, err)
		}
	}
	global := grid.Groups
	for axis := range global {
		global[axis] *= grid.Block[axis]
	}
	return call(clEnqueueNDRangeKernel, q.handle, f.Handle, uintptr(grid.Axes), 0,
		uintptr(unsafe.Pointer(&global)), uintptr(unsafe.Pointer(&grid.Block)), 0, 0, 0)
}
