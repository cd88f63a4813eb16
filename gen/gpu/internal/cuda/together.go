package cuda

import (
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

// From cuda.h.
const (
	launchCooperative       = 2
	launchClusterDimension  = 4
	functionAnyClusterSize  = 14
	errorCooperativeTooMany = 720
	errorInvalidClusterSize = 912

	portableCluster = 8
)

// Drivers have these from 11.8 on.
var (
	attributeAPI        = dynlib.API{}
	cuLaunchKernelEx    = attributeAPI.Func("cuLaunchKernelEx")
	cuOccupancy         = attributeAPI.Func("cuOccupancyMaxActiveBlocksPerMultiprocessor")
	hasLaunchAttributes bool
)

// A launchConfig is a CUlaunchConfig.
type launchConfig struct {
	groups, block [3]uint32
	shared        uint32
	stream        uintptr
	attributes    *launchAttribute
	count         uint32
}

func configOf(grid *driver.Grid, stream uintptr) launchConfig {
	config := launchConfig{shared: uint32(grid.Shared), stream: stream}
	for axis := range config.groups {
		config.groups[axis], config.block[axis] = uint32(grid.Groups[axis]), uint32(grid.Block[axis])
	}
	return config
}

// A launchAttribute is a CUlaunchAttribute.
type launchAttribute struct {
	id    uint64
	value [16]uint32
}

// launchTogether passes q.values to blocks that must run at the same time: all of them, or those of each cluster.
func (q *queue) launchTogether(f driver.Function, grid *driver.Grid) error {
	if !hasLaunchAttributes {
		return driver.Errorf(driver.ErrUnsupported, "clusters and cooperative launches need a driver for CUDA 11.8 or later")
	}
	q.config = configOf(grid, q.stream)
	config, cluster, blocks := &q.config, launchAttribute{id: launchClusterDimension}, int64(1)
	for axis := range config.groups {
		cluster.value[axis], blocks = uint32(max(grid.Cluster[axis], 1)), blocks*max(grid.Cluster[axis], 1)
	}
	var attributes []launchAttribute
	if grid.Cooperative {
		attributes = append(attributes, launchAttribute{launchCooperative, [16]uint32{1}})
	}
	if grid.Cluster[0] > 0 {
		attributes = append(attributes, cluster)
	}
	config.attributes, config.count = &attributes[0], uint32(len(attributes))
	return q.device.inContext(func() error {
		if blocks > portableCluster {
			if err := call(cuFuncSetAttribute, f.Handle, functionAnyClusterSize, 1); err != nil {
				return err
			}
		}
		switch status := int32(cuLaunchKernelEx.Call(uintptr(unsafe.Pointer(config)), f.Handle, uintptr(unsafe.Pointer(unsafe.SliceData(q.pointers))), 0)); status {
		case 0:
			return nil
		case errorCooperativeTooMany:
			return q.device.explainTooMany(f, grid)
		case errorInvalidClusterSize:
			return driver.Errorf(driver.ErrUnsupported, "the device or the entry does not allow clusters of %d blocks: %w", blocks, failure(cuLaunchKernelEx, status))
		default:
			return failure(cuLaunchKernelEx, status)
		}
	})
}

func (d *device) explainTooMany(f driver.Function, grid *driver.Grid) error {
	var resident int32
	if err := call(cuOccupancy, uintptr(unsafe.Pointer(&resident)), f.Handle, uintptr(grid.Block[0]*grid.Block[1]*grid.Block[2]), uintptr(grid.Shared)); err != nil {
		return err
	}
	return driver.Errorf(driver.ErrUnsupported, "a cooperative launch needs its %d blocks to run at once, and the device has room for at most %d",
		grid.Groups[0]*grid.Groups[1]*grid.Groups[2], int64(resident)*d.traits.Units)
}
