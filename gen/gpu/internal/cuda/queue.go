package cuda

import (
	"cmp"
	"encoding/binary"
	"errors"
	"time"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

type queue struct {
	device *device
	stream uintptr
	link   uintptr // the event that orders it with the default stream, once one is needed

	needsContext bool // for a launch

	// Kernels store faults straight into pinned host memory.
	faults        []driver.Fault
	faultsAddress uintptr

	// These are reused, so that a launch allocates nothing.
	values   []uint64
	pointers []*uint64 // to each of values, or to a wider one
	call     [11]uintptr
	config   launchConfig
}

func (d *device) NewQueue(slots int) (driver.Queue, error) {
	faults, err := d.takeFaults(slots)
	if err != nil {
		return nil, err
	}
	q := &queue{device: d, faults: faults}
	err = d.call(cuMemHostGetDevicePointer, uintptr(unsafe.Pointer(&q.faultsAddress)), uintptr(unsafe.Pointer(&faults[0])), 0)
	if err == nil {
		q.stream, err = d.createStream()
	}
	if err != nil {
		q.returnFaults()
		return nil, err
	}
	return q, nil
}

func (q *queue) Release() (err error) {
	if q.link != 0 {
		err = q.device.call(cuEventDestroy, q.link)
	}
	q.returnFaults()
	return errors.Join(err, q.device.destroyStream(q.stream))
}

// takeFaults is always asked for the same number.
func (d *device) takeFaults(slots int) (faults []driver.Fault, err error) {
	d.mu.Lock()
	if last := len(d.spareFaults) - 1; last >= 0 {
		faults, d.spareFaults = d.spareFaults[last], d.spareFaults[:last]
	}
	if d.mu.Unlock(); faults != nil {
		return faults, nil
	}
	var first *driver.Fault
	if err := d.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&first)), uintptr(driver.FaultBytes*slots), hostAllocDeviceMap); err != nil {
		return nil, err
	}
	return unsafe.Slice(first, slots), nil
}

func (q *queue) returnFaults() {
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	q.device.spareFaults = append(q.device.spareFaults, q.faults)
}

func (q *queue) reserve(args int) {
	if args > len(q.values) {
		q.values, q.pointers = make([]uint64, args), make([]*uint64, args)
	}
}

func (q *queue) set(i int, arg *driver.Arg) {
	q.values[i] = arg.Bits + uint64(arg.Offset) // little-endian, so any width starts here
	q.pointers[i] = cmp.Or(arg.Wide, &q.values[i])
}

func (q *queue) Launch(f driver.Function, groups, block int64, args []driver.Arg) error {
	q.reserve(len(args) + len(f.Maps))
	for i := range args {
		q.set(i, &args[i])
	}
	grid := &driver.Grid{Groups: [3]int64{groups, 1, 1}, Block: [3]int64{block, 1, 1}, Shared: f.Shared}
	if len(f.Maps) > 0 {
		return q.launchWithMaps(f, grid, len(args))
	}
	return q.launch(f, grid)
}

func (q *queue) LaunchEntry(f driver.Function, grid *driver.Grid, args []driver.EntryArg) error {
	q.reserve(len(args))
	for i := range args {
		q.set(i, &args[i].Arg)
	}
	if grid.Cooperative || grid.Cluster[0] > 0 {
		return q.launchTogether(f, grid)
	}
	return q.launch(f, grid)
}

// launch passes q.values. A driver that takes the context from the stream needs just that
// one call. Any other refuses it and launches nothing, and is given the context from then on.
func (q *queue) launch(f driver.Function, grid *driver.Grid) error {
	params := uintptr(unsafe.Pointer(unsafe.SliceData(q.pointers))) // on the heap, and held by q
	q.call = [...]uintptr{
		f.Handle, uintptr(grid.Groups[0]), uintptr(grid.Groups[1]), uintptr(grid.Groups[2]),
		uintptr(grid.Block[0]), uintptr(grid.Block[1]), uintptr(grid.Block[2]), uintptr(grid.Shared), q.stream, params, 0,
	}
	function, args := cuLaunchKernel, q.call[:]
	if f.Early && f.State == (earlyStarter{}) {
		function, args = cuLaunchKernelEx, q.earlyCall(f, grid, params)
	}
	if !q.needsContext {
		switch status := int32(function.Call(args...)); status {
		case 0:
			return nil
		case errorInvalidContext, errorInvalidHandle, errorContextIsDestroyed:
			q.needsContext = true
		default:
			return failure(function, status)
		}
	}
	return q.device.call(function, args...)
}

func (q *queue) Fill(dst driver.Address, bytes int64, pattern []byte) error {
	var word [8]byte
	copy(word[:], pattern)
	value := uintptr(binary.LittleEndian.Uint64(word[:]))
	switch len(pattern) {
	case 1:
		return q.device.call(cuMemsetD8Async, pointer(dst), value, uintptr(bytes), q.stream)
	case 2:
		return q.device.call(cuMemsetD16Async, pointer(dst), value, uintptr(bytes/2), q.stream)
	case 4:
		return q.device.call(cuMemsetD32Async, pointer(dst), value, uintptr(bytes/4), q.stream)
	}
	return q.fill64(pointer(dst), uintptr(bytes), value)
}

// fill64 makes up for the lack of a 64-bit memset. Two strided ones start it,
// and since they are slow, copies double that until it is done.
func (q *queue) fill64(dst, bytes, value uintptr) error {
	done := min(bytes, 256<<10)
	err := q.device.call(cuMemsetD2D32Async, dst, 8, value&0xffffffff, 1, done/8, q.stream)
	if err == nil {
		err = q.device.call(cuMemsetD2D32Async, dst+4, 8, value>>32, 1, done/8, q.stream)
	}
	for ; err == nil && done < bytes; done *= 2 {
		err = q.device.call(cuMemcpyDtoDAsync, dst+done, dst, min(done, bytes-done), q.stream)
	}
	return err
}

func (q *queue) Copy(dst, src driver.Address, bytes int64) error {
	switch {
	case src.Host != nil:
		return q.device.call(cuMemcpyHtoDAsync, pointer(dst), uintptr(unsafe.Pointer(&src.Host[src.Offset])), uintptr(bytes), q.stream)
	case dst.Host != nil:
		return q.device.call(cuMemcpyDtoHAsync, uintptr(unsafe.Pointer(&dst.Host[dst.Offset])), pointer(src), uintptr(bytes), q.stream)
	}
	return q.device.call(cuMemcpyDtoDAsync, pointer(dst), pointer(src), uintptr(bytes), q.stream)
}

func (q *queue) Slot(i int) (driver.Arg, error) {
	q.faults[i].Code = 0
	return driver.Arg{Bits: uint64(q.faultsAddress), Offset: int64(driver.FaultBytes * i)}, nil
}

func (q *queue) Faults() []driver.Fault { return q.faults }
func (q *queue) Fetch(int, int) error   { return nil }
func (q *queue) Flush() error           { return nil }

func (q *queue) Record(timed bool) (driver.Event, error) {
	var flags uintptr
	if !timed {
		flags = eventDisableTiming
	}
	e := &event{device: q.device}
	if err := q.device.call(cuEventCreate, uintptr(unsafe.Pointer(&e.handle)), flags); err != nil {
		return nil, err
	}
	if err := q.device.call(cuEventRecord, e.handle, q.stream); err != nil {
		return nil, errors.Join(err, e.Release())
	}
	return e, nil
}

func (q *queue) Await(e driver.Event) error {
	return q.device.call(cuStreamWaitEvent, q.stream, e.(*event).handle, 0)
}

type event struct {
	device *device
	handle uintptr
}

func (e *event) Wait() error    { return e.device.call(cuEventSynchronize, e.handle) }
func (e *event) Release() error { return e.device.call(cuEventDestroy, e.handle) }

func (e *event) Since(start driver.Event) (time.Duration, error) {
	var milliseconds float32
	err := e.device.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), start.(*event).handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

// captureRelaxed lets a capture go on from any thread, and leaves other calls such as allocations alone.
const captureRelaxed = 2

type graph struct {
	device *device
	handle uintptr // a CUgraphExec
}

func (q *queue) BeginCapture() error {
	return q.device.call(cuStreamBeginCapture, q.stream, captureRelaxed)
}

func (q *queue) EndCapture() (driver.Graph, error) {
	var captured uintptr
	if err := q.device.call(cuStreamEndCapture, q.stream, uintptr(unsafe.Pointer(&captured))); err != nil {
		return nil, err
	}
	g := &graph{device: q.device}
	err := q.device.call(cuGraphInstantiate, uintptr(unsafe.Pointer(&g.handle)), captured, 0, 0, 0)
	if err := errors.Join(err, q.device.call(cuGraphDestroy, captured)); err != nil {
		return nil, err
	}
	return g, nil
}

func (q *queue) LaunchGraph(g driver.Graph) error {
	return q.device.call(cuGraphLaunch, g.(*graph).handle, q.stream)
}

// Release leaves launches that are in flight to finish.
func (g *graph) Release() error { return g.device.call(cuGraphExecDestroy, g.handle) }
