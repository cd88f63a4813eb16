package cuda

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

// Drivers have this from 12.0 on.
var (
	tensorAPI              = dynlib.API{}
	cuTensorMapEncodeTiled = tensorAPI.Func("cuTensorMapEncodeTiled")
	hasTensorMaps          bool
)

// allow gives the device as much of some features as the driver and KERNGEN_TENSOR_CORES leave.
func (h *hardware) allow(f driver.Features) error {
	setting := os.Getenv("KERNGEN_TENSOR_CORES")
	most, ok := map[string]driver.TensorCores{"": driver.WGMMA, "mma": driver.MMA, "off": driver.NoTensorCores}[setting]
	if !ok {
		return fmt.Errorf("KERNGEN_TENSOR_CORES is %q; want mma, off or nothing", setting)
	}
	if !hasTensorMaps {
		most = min(most, driver.MMA)
	}
	f.TensorCores = min(f.TensorCores, most)
	h.traits.Features = f
	return nil
}

// An encodedMap is a CUtensorMap. Go aligns one on the heap to its size.
type encodedMap [16]uint64

func (d *device) encode(to *encodedMap, m driver.TensorMap) error {
	const uint8Type, tfloat32Type, rank, noInterleave, swizzle128, promote128, zeroFill = 0, 11, 3, 0, 3, 2, 0
	if m.Planes == 0 { // the launch has no use for it
		return nil
	}
	element, size := uintptr(uint8Type), int64(1)
	if m.TF32 {
		element, size = tfloat32Type, 4
	}
	sizes := &struct {
		extents      [rank]int64
		strides      [rank - 1]int64
		box, spacing [rank]uint32
	}{[...]int64{m.RowBytes / size, m.Rows, m.Planes}, [...]int64{m.Pitch, m.Rows * m.Pitch}, [...]uint32{uint32(128 / size), 64, 1}, [...]uint32{1, 1, 1}}
	return d.call(cuTensorMapEncodeTiled, uintptr(unsafe.Pointer(to)), element, rank, uintptr(m.Start.Bits)+uintptr(m.Start.Offset),
		uintptr(unsafe.Pointer(&sizes.extents)), uintptr(unsafe.Pointer(&sizes.strides)),
		uintptr(unsafe.Pointer(&sizes.box)), uintptr(unsafe.Pointer(&sizes.spacing)), noInterleave, swizzle128, promote128, zeroFill)
}

// launchWithMaps passes them by value, so each launch has its own copies.
func (q *queue) launchWithMaps(f driver.Function, grid *driver.Grid, args int) error {
	for i, m := range f.Maps {
		encoded := new(encodedMap)
		q.pointers[args+i] = &encoded[0]
		if err := q.device.encode(encoded, m); err != nil {
			return err
		}
	}
	return q.launch(f, grid)
}
