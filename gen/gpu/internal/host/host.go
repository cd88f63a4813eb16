// Package host is the Go device: ordinary memory, and work that is done by the
// time it has been enqueued. Package launch runs its kernels.
package host

import (
	"runtime"
	"time"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// assumedMemory stands in where the system does not say how much it has.
const assumedMemory = 16 << 30

var errNoCompiler = driver.Errorf(driver.ErrUnsupported, "the Go device runs no device code")

// List returns the one Go device.
func List() ([]driver.Listing, error) {
	d := device{memory: physicalMemory()}
	return []driver.Listing{{
		Name:   "Go on " + runtime.GOOS + "/" + runtime.GOARCH,
		Kind:   driver.CPU,
		Memory: d.memory,
		Open:   func() (driver.Device, error) { return d, nil },
	}}, nil
}

type device struct{ memory int64 }

func (d device) Traits() driver.Traits {
	return driver.Traits{API: driver.Go, Memory: d.memory, Units: int64(runtime.GOMAXPROCS(0)), MaxBlock: 1}
}

// Alloc returns zeroed memory, aligned for every element type.
func (device) Alloc(bytes int64) (driver.Memory, error) {
	words := make([]uint64, (bytes+7)/8)
	return driver.Memory{Host: unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), bytes)}, nil
}

func (device) Read(dst []byte, src driver.Address) error {
	copy(dst, src.Host[src.Offset:])
	return nil
}

func (device) Write(dst driver.Address, src []byte) error {
	copy(dst.Host[dst.Offset:], src)
	return nil
}

func (device) NewQueue(slots int) (driver.Queue, error)           { return &queue{make([]uint32, slots)}, nil }
func (device) Compile(driver.Program) (driver.Module, error)      { return nil, errNoCompiler }
func (device) Load(driver.Program, []byte) (driver.Module, error) { return nil, errNoCompiler }
func (device) Free(driver.Memory) error                           { return nil }
func (device) Close() error                                       { return nil }

type queue struct{ codes []uint32 }

func (*queue) Fill(dst driver.Address, bytes int64, pattern []byte) error {
	const cached = 32 << 10 // copying from no further keeps the source in cache
	target := dst.Host[dst.Offset:][:bytes]
	for done := copy(target, pattern); done < len(target); {
		done += copy(target[done:], target[:min(done, cached)])
	}
	return nil
}

func (*queue) Copy(dst, src driver.Address, bytes int64) error {
	copy(dst.Host[dst.Offset:], src.Host[src.Offset:][:bytes])
	return nil
}

func (q *queue) Slot(i int) (driver.Arg, error) {
	q.codes[i] = 0
	return driver.Arg{}, nil
}

func (*queue) Launch(driver.Function, int64, int64, []driver.Arg) error { return errNoCompiler }

func (*queue) Record(bool) (driver.Event, error) { return event{time.Now()}, nil }
func (*queue) Await(driver.Event) error          { return nil }
func (*queue) Flush() error                      { return nil }
func (*queue) Fetch(int, int) error              { return nil }
func (q *queue) Codes() []uint32                 { return q.codes }
func (*queue) Release() error                    { return nil }

type event struct{ at time.Time }

func (e event) Since(start driver.Event) (time.Duration, error) {
	return e.at.Sub(start.(event).at), nil
}

func (event) Wait() error    { return nil }
func (event) Release() error { return nil }
