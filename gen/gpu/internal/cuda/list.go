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
)

// List returns the devices in the driver's order.
var List = sync.OnceValues(func() ([]driver.Listing, error) {
	if err := bind(); err != nil {
		return nil, err
	}
	if err := call(&cu.init, 0); err != nil {
		return nil, err
	}
	var version, count int32
	err := cmp.Or(
		call(&cu.driverGetVersion, uintptr(unsafe.Pointer(&version))),
		call(&cu.deviceGetCount, uintptr(unsafe.Pointer(&count))))
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("the NVIDIA driver has no devices")
	}
	compiler, noCompiler := nvrtc.Find(int(version / 1000))
	listings := make([]driver.Listing, count)
	for ordinal := range listings {
		h := &hardware{compiler: compiler, driver: fmt.Sprintf("CUDA %d.%d", version/1000, version%1000/10)}
		err := cmp.Or(h.query(ordinal), noCompiler)
		if err == nil {
			h.target, err = compiler.Target(h.arch)
			h.traits.Toolchain = fmt.Sprintln(h.name, h.arch, h.driver, compiler, h.target.Options())
		}
		listings[ordinal] = driver.Listing{Name: h.name, Kind: driver.GPU, Memory: h.traits.Memory, Err: err, Open: h.open}
	}
	return listings, nil
})

// hardware is what is known of a device before it is opened.
type hardware struct {
	handle   int32
	name     string
	arch     int
	driver   string
	traits   driver.Traits
	compiler *nvrtc.Compiler
	target   nvrtc.Target
}

func (h *hardware) query(ordinal int) error {
	if err := call(&cu.deviceGet, uintptr(unsafe.Pointer(&h.handle)), uintptr(ordinal)); err != nil {
		return err
	}
	var name [256]byte
	var memory int64
	err := cmp.Or(
		call(&cu.deviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(h.handle)),
		call(&cu.deviceTotalMem, uintptr(unsafe.Pointer(&memory)), uintptr(h.handle)))
	attribute := func(which uintptr) int64 {
		var value int32
		err = cmp.Or(err, call(&cu.deviceAttribute, uintptr(unsafe.Pointer(&value)), which, uintptr(h.handle)))
		return int64(value)
	}
	h.name = dynlib.Text(name[:])
	h.arch = int(10*attribute(attributeCapabilityMajor) + attribute(attributeCapabilityMinor))
	h.traits = driver.Traits{
		API:       driver.CUDA,
		Memory:    memory,
		Units:     attribute(attributeMultiprocessors),
		MaxBlock:  attribute(attributeMaxThreadsPerBlock),
		MaxShared: attribute(attributeMaxSharedPerBlock),
		MaxGroups: attribute(attributeMaxGridDimX),
	}
	return err
}
