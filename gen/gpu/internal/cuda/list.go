package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
	"github.com/kerngen/kerngen/gen/gpu/internal/nvrtc"
	"github.com/kerngen/kerngen/gen/gpu/internal/ptx"
)

// List returns the devices in the driver's order.
func List() ([]driver.Listing, error) {
	devices, err := findHardware()
	var listings []driver.Listing
	for _, h := range devices {
		listings = append(listings, driver.Listing{Name: h.name, Kind: driver.GPU, Memory: h.traits.Memory, Err: h.unusable(), Open: h.open})
	}
	return listings, err
}

// unusable is asked anew each time, since packages add their PTX as they start.
func (h *hardware) unusable() error {
	if h.broken != nil || h.noCompiler == nil {
		return h.broken
	}
	if _, absent := ptx.Best(ptx.Embedded(), "", h.arch, h.release); absent != nil {
		return fmt.Errorf("%w, and %w", absent, h.noCompiler)
	}
	return nil
}

var findHardware = sync.OnceValues(func() ([]*hardware, error) {
	if err := bind(); err != nil {
		return nil, err
	}
	if err := call(cuInit, 0); err != nil {
		return nil, err
	}
	var version, count int32
	err := cmp.Or(
		call(cuDriverGetVersion, uintptr(unsafe.Pointer(&version))),
		call(cuDeviceGetCount, uintptr(unsafe.Pointer(&count))))
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("the NVIDIA driver has no devices")
	}
	devices := make([]*hardware, count)
	for ordinal := range devices {
		h := &hardware{ordinal: ordinal, release: int(version)}
		if h.broken = h.query(); h.broken == nil {
			h.chooseCompiler()
		}
		devices[ordinal] = h
	}
	return devices, nil
})

// hardware is what is known of a device before it is opened.
type hardware struct {
	handle  int32
	name    string
	arch    int
	ordinal int
	release int // of the driver
	traits  driver.Traits
	broken  error

	maxBlocks, maxGrids [3]int64

	compiler   *nvrtc.Compiler
	target     nvrtc.Target
	noCompiler error
}

func (h *hardware) chooseCompiler() {
	if h.compiler, h.target, h.noCompiler = nvrtc.ForDevice(h.arch, h.release); h.noCompiler != nil {
		// A launch does without those that a kernel's embedded PTX lacks.
		h.broken = h.allow(nvrtc.Target{Arch: h.arch}.Features(h.release, h.traits.Units))
		return
	}
	h.broken = h.allow(h.target.Features(h.compiler.Release(), h.traits.Units))
	h.traits.Toolchain = fmt.Sprintln(h.name, h.arch, h.release, h.compiler, h.compiler.Headers(), h.target.Options())
}

func (h *hardware) query() error {
	if err := call(cuDeviceGet, uintptr(unsafe.Pointer(&h.handle)), uintptr(h.ordinal)); err != nil {
		return err
	}
	var name [256]byte
	var memory int64
	err := cmp.Or(
		call(cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(h.handle)),
		call(cuDeviceTotalMem, uintptr(unsafe.Pointer(&memory)), uintptr(h.handle)))
	attribute := func(which uintptr) int64 {
		var value int32
		err = cmp.Or(err, call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&value)), which, uintptr(h.handle)))
		return int64(value)
	}
	h.name = dynlib.Text(name[:])
	h.arch = int(10*attribute(attributeCapabilityMajor) + attribute(attributeCapabilityMinor))
	for axis := range uintptr(3) {
		h.maxBlocks[axis], h.maxGrids[axis] = attribute(attributeMaxBlockDimX+axis), attribute(attributeMaxGridDimX+axis)
	}
	h.traits = driver.Traits{
		API:        driver.CUDA,
		Arch:       h.arch,
		Memory:     memory,
		Units:      attribute(attributeMultiprocessors),
		MaxBlock:   attribute(attributeMaxThreadsPerBlock),
		MaxShared:  attribute(attributeMaxSharedPerBlock),
		MaxDynamic: max(attribute(attributeMaxSharedOptIn), attribute(attributeMaxSharedPerBlock)),
		MaxGroups:  attribute(attributeMaxGridDimX),
	}
	return err
}
