// Package host is the Go device: ordinary memory, and queues that goroutines work off. Package launch supplies its kernels.
package host

import (
	"runtime"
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

func (device) ReadRows(dst []byte, src driver.Address, r driver.Rows) error {
	copyRows(dst, src.Host[src.Offset:], r)
	return nil
}

func (device) WriteRows(dst driver.Address, src []byte, r driver.Rows) error {
	copyRows(dst.Host[dst.Offset:], src, r)
	return nil
}

func copyRows(dst, src []byte, r driver.Rows) {
	for row := range r.Count {
		copy(dst[row*r.DstPitch:], src[row*r.SrcPitch:][:r.Bytes])
	}
}

func (device) NewQueue(slots int) (driver.Queue, error) {
	q := &queue{faults: make([]driver.Fault, slots)}
	q.progressed.L = &q.mu
	return q, nil
}
func (device) Compile(driver.Program) (driver.Module, error)      { return nil, errNoCompiler }
func (device) Load(driver.Program, []byte) (driver.Module, error) { return nil, errNoCompiler }
func (device) Free(driver.Memory) error                           { return nil }
func (device) Close() error                                       { return nil }
