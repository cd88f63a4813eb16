package opencl

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/signals"
)

// handlers are the signal handlers from before any driver was loaded.
var handlers *signals.Snapshot

// List returns the devices of all platforms: GPUs, then accelerators, then CPUs.
var List = sync.OnceValues(func() ([]driver.Listing, error) {
	handlers = signals.Save()
	defer handlers.Restore()
	if err := bind(); err != nil {
		return nil, err
	}
	restore, noCache := givePoCLACache()
	defer restore()
	platforms, err := enumerate(func(capacity uintptr, ids *uintptr, count *uint32) error {
		return call(clGetPlatformIDs, capacity, uintptr(unsafe.Pointer(ids)), uintptr(unsafe.Pointer(count)))
	})
	var listings []driver.Listing
	var empty []string
	for _, platform := range platforms {
		ids, broken := enumerate(func(capacity uintptr, ids *uintptr, count *uint32) error {
			return call(clGetDeviceIDs, platform, typeAll, capacity, uintptr(unsafe.Pointer(ids)), uintptr(unsafe.Pointer(count)))
		})
		err = cmp.Or(err, broken) // one broken platform must not hide the others
		name := new(query).text(clGetPlatformInfo, platform, platformName)
		if name == poclPlatform && noCache != nil {
			listings = append(listings, driver.Listing{Name: name, Platform: name, Kind: driver.CPU, Err: noCache})
			continue
		}
		if len(ids) == 0 {
			empty = append(empty, name)
		}
		for _, id := range ids {
			listings = append(listings, describe(platform, name, id))
		}
	}
	if len(listings) == 0 && len(empty) > 0 {
		return nil, cmp.Or(err, fmt.Errorf("no OpenCL driver reports a device; installed: %s", strings.Join(empty, ", ")))
	} else if len(listings) == 0 {
		return nil, cmp.Or(err, errors.New("no OpenCL driver is installed"))
	}
	order := []string{driver.GPU, driver.Accelerator, driver.CPU}
	slices.SortStableFunc(listings, func(a, b driver.Listing) int {
		return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
	})
	return listings, nil
})

func enumerate(get func(capacity uintptr, ids *uintptr, count *uint32) error) ([]uintptr, error) {
	var count uint32
	err := get(0, nil, &count)
	if errors.Is(err, platformNotFound) || errors.Is(err, deviceNotFound) {
		return nil, nil
	} else if err != nil || count == 0 {
		return nil, err
	}
	ids := make([]uintptr, count)
	if err := get(uintptr(count), &ids[0], nil); err != nil {
		return nil, err
	}
	return ids, nil
}

// hardware is what is known of a device before it is opened.
type hardware struct {
	platform, id uintptr
	name, kind   string
	traits       driver.Traits
	maxAlloc     int64
	maxBlocks    [3]int64
	baseAlign    int64 // of a sub-buffer, in bytes
	options      string
	extensions   []string
	fp64, nvidia bool
}

func describe(platform uintptr, maker string, id uintptr) driver.Listing {
	var q query
	text := func(name uintptr) string { return q.text(clGetDeviceInfo, id, name) }
	number := func(name uintptr) int64 { return q.number(clGetDeviceInfo, id, name) }

	extensions, version := strings.Fields(text(deviceExtensions)), text(deviceVersion)
	h := &hardware{
		platform:   platform,
		id:         id,
		name:       text(deviceName),
		kind:       kindOf(number(deviceType)),
		maxAlloc:   number(deviceMaxMemAllocSize),
		baseAlign:  max(number(deviceMemBaseAddrAlign)/8, 1),
		options:    languageOption + " -w", // PoCL would print its count of warnings
		extensions: extensions,
		fp64:       slices.Contains(extensions, "cl_khr_fp64"),
		nvidia:     slices.Contains(extensions, "cl_nv_device_attribute_query"),
		traits: driver.Traits{
			API:       driver.OpenCL,
			Memory:    number(deviceGlobalMemSize),
			Units:     number(deviceMaxComputeUnits),
			MaxBlock:  min(number(deviceMaxWorkGroupSize), number(deviceMaxWorkItemSizes)),
			MaxShared: number(deviceLocalMemSize),
			MaxGroups: math.MaxInt32, // there is no query, and drivers count groups in 32 bits
		},
	}
	sizes := q.bytes(clGetDeviceInfo, []uintptr{id, deviceMaxWorkItemSizes})
	for axis := range min(len(sizes)/8, len(h.maxBlocks)) {
		h.maxBlocks[axis] = int64(binary.LittleEndian.Uint64(sizes[8*axis:]))
	}
	if number(deviceSingleFPConfig)&fpCorrectlyRoundedDivideSqrt != 0 {
		h.options += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	release := q.text(clGetPlatformInfo, platform, platformVersion)
	if h.nvidia {
		arch := 10*number(deviceCapabilityMajorNV) + number(deviceCapabilityMinorNV)
		h.traits.Preamble = fmt.Sprintf("#define KG_SM %d\n", arch)
		h.traits.Pairs = arch >= 90 && !strings.Contains(release, "CUDA 11.")
	}
	// Apple's counters are in ticks of 125/3 ns on its own GPUs, and a marker's may stay 0.
	h.traits.NoClock = maker == "Apple"
	h.traits.Lazy = maker == poclPlatform
	h.traits.Toolchain = fmt.Sprintln(h.name, version, text(driverVersion), h.options, maker, release)

	var unusable error
	switch {
	case strings.HasPrefix(version, "OpenCL 1.0"), strings.HasPrefix(version, "OpenCL 1.1"):
		unusable = fmt.Errorf("the device has %s, and 1.2 is needed", version)
	case number(deviceAvailable) == 0:
		unusable = errors.New("the driver reports the device as unavailable")
	case number(deviceCompilerAvailable) == 0:
		unusable = errors.New("the driver has no compiler")
	case number(deviceEndianLittle) == 0:
		unusable = errors.New("the device is big-endian")
	}
	return driver.Listing{Name: h.name, Platform: maker, Kind: h.kind, Memory: h.traits.Memory, Err: cmp.Or(q.err, unusable), Open: h.open}
}

func kindOf(types int64) string {
	switch {
	case types&typeGPU != 0:
		return driver.GPU
	case types&typeCPU != 0:
		return driver.CPU
	}
	return driver.Accelerator
}
