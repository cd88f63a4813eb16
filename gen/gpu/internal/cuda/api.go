// Package cuda is the backend for NVIDIA's driver API.
package cuda

import (
	"cmp"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

// From cuda.h.
const (
	attributeMaxThreadsPerBlock = 1
	attributeMaxBlockDimX       = 2
	attributeMaxGridDimX        = 5
	attributeMaxSharedPerBlock  = 8
	attributeMultiprocessors    = 16
	attributeCapabilityMajor    = 75
	attributeCapabilityMinor    = 76
	attributeMaxSharedOptIn     = 97

	functionMaxThreadsPerBlock    = 0
	functionSharedBytes           = 1
	functionMaxDynamicSharedBytes = 8

	limitStackSize      = 0
	limitMallocHeapSize = 2

	pointerDeviceOrdinal = 9
	pointerRangeStart    = 11
	pointerRangeSize     = 12
	pointerMapped        = 13

	streamLegacy       = 1 // a handle
	streamNonBlocking  = 1
	eventDisableTiming = 2
	hostAllocDeviceMap = 2

	errorOutOfMemory        = 2
	errorInvalidContext     = 201
	errorInvalidHandle      = 400
	errorContextIsDestroyed = 709
	errorCaptureImplicit    = 906
)

// cu holds the driver's functions, once bind has succeeded.
var cu struct {
	init, driverGetVersion, getErrorName, getErrorString                            dynlib.Func
	deviceGetCount, deviceGet, deviceGetName, deviceTotalMem, deviceAttribute       dynlib.Func
	primaryCtxRetain, primaryCtxRelease, ctxPush, ctxPop, isCapturing, addressRange dynlib.Func
	memAlloc, memFree, memHostAlloc, memFreeHost, memHostGetDevicePointer           dynlib.Func
	memcpyHtoD, memcpyDtoH, memcpyDtoD                                              dynlib.Func
	memsetD8, memsetD16, memsetD32, memsetD2D32                                     dynlib.Func
	streamCreate, streamDestroy, streamSynchronize, streamWaitEvent                 dynlib.Func
	eventCreate, eventDestroy, eventRecord, eventSynchronize, eventElapsedTime      dynlib.Func
	moduleLoadData, moduleUnload, moduleGetFunction, funcAttribute, launch          dynlib.Func
	beginCapture, endCapture, memHostRegister, memHostUnregister                    dynlib.Func
	graphInstantiate, graphDestroy, graphLaunch, graphExecDestroy                   dynlib.Func
	moduleGetGlobal, funcSetAttribute, ctxSetLimit, pointerAttribute                dynlib.Func
}

var symbols = map[string]*dynlib.Func{
	"cuInit":                       &cu.init,
	"cuDriverGetVersion":           &cu.driverGetVersion,
	"cuGetErrorName":               &cu.getErrorName,
	"cuGetErrorString":             &cu.getErrorString,
	"cuDeviceGetCount":             &cu.deviceGetCount,
	"cuDeviceGet":                  &cu.deviceGet,
	"cuDeviceGetName":              &cu.deviceGetName,
	"cuDeviceTotalMem_v2":          &cu.deviceTotalMem,
	"cuDeviceGetAttribute":         &cu.deviceAttribute,
	"cuDevicePrimaryCtxRetain":     &cu.primaryCtxRetain,
	"cuDevicePrimaryCtxRelease_v2": &cu.primaryCtxRelease,
	"cuCtxPushCurrent_v2":          &cu.ctxPush,
	"cuCtxPopCurrent_v2":           &cu.ctxPop,
	"cuStreamIsCapturing":          &cu.isCapturing,
	"cuMemGetAddressRange_v2":      &cu.addressRange,
	"cuMemAlloc_v2":                &cu.memAlloc,
	"cuMemFree_v2":                 &cu.memFree,
	"cuMemHostAlloc":               &cu.memHostAlloc,
	"cuMemFreeHost":                &cu.memFreeHost,
	"cuMemHostGetDevicePointer_v2": &cu.memHostGetDevicePointer,
	"cuMemcpyHtoDAsync_v2":         &cu.memcpyHtoD,
	"cuMemcpyDtoHAsync_v2":         &cu.memcpyDtoH,
	"cuMemcpyDtoDAsync_v2":         &cu.memcpyDtoD,
	"cuMemsetD8Async":              &cu.memsetD8,
	"cuMemsetD16Async":             &cu.memsetD16,
	"cuMemsetD32Async":             &cu.memsetD32,
	"cuMemsetD2D32Async":           &cu.memsetD2D32,
	"cuStreamCreate":               &cu.streamCreate,
	"cuStreamDestroy_v2":           &cu.streamDestroy,
	"cuStreamSynchronize":          &cu.streamSynchronize,
	"cuStreamWaitEvent":            &cu.streamWaitEvent,
	"cuEventCreate":                &cu.eventCreate,
	"cuEventDestroy_v2":            &cu.eventDestroy,
	"cuEventRecord":                &cu.eventRecord,
	"cuEventSynchronize":           &cu.eventSynchronize,
	"cuEventElapsedTime":           &cu.eventElapsedTime, // older drivers lack _v2
	"cuModuleLoadData":             &cu.moduleLoadData,
	"cuModuleUnload":               &cu.moduleUnload,
	"cuModuleGetFunction":          &cu.moduleGetFunction,
	"cuFuncGetAttribute":           &cu.funcAttribute,
	"cuModuleGetGlobal_v2":         &cu.moduleGetGlobal,
	"cuFuncSetAttribute":           &cu.funcSetAttribute,
	"cuCtxSetLimit":                &cu.ctxSetLimit,
	"cuPointerGetAttribute":        &cu.pointerAttribute,
	"cuMemHostRegister_v2":         &cu.memHostRegister,
	"cuMemHostUnregister":          &cu.memHostUnregister,
	"cuStreamBeginCapture_v2":      &cu.beginCapture,
	"cuStreamEndCapture":           &cu.endCapture,
	"cuGraphInstantiate_v2":        &cu.graphInstantiate,
	"cuGraphDestroy":               &cu.graphDestroy,
	"cuGraphLaunch":                &cu.graphLaunch,
	"cuGraphExecDestroy":           &cu.graphExecDestroy,
	"cuLaunchKernel":               &cu.launch,
}

func bind() error {
	if dynlib.Unavailable != nil {
		return dynlib.Unavailable
	}
	library, err := dynlib.Open(map[string][]string{
		"linux":   {"libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"},
		"windows": {"nvcuda.dll"},
	}[runtime.GOOS]...)
	if err != nil {
		return fmt.Errorf("no NVIDIA driver: %w", err)
	}
	return library.Bind(symbols)
}

// call calls a function that needs no context.
//
//go:uintptrescapes
func call(f *dynlib.Func, args ...uintptr) error {
	if status := int32(f.Call(args...)); status != 0 {
		return failure(f, status)
	}
	return nil
}

// call calls a function in the device's context.
//
//go:uintptrescapes
func (d *device) call(f *dynlib.Func, args ...uintptr) error {
	return d.inContext(func() error { return call(f, args...) })
}

// noResult is an argument list, so that passing it allocates nothing.
var noResult [1]uintptr

// inContext makes the device's context current for work, and then puts the
// thread's own back: other CUDA code would else go on with our GPU.
func (d *device) inContext(work func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := call(&cu.ctxPush, d.context[:]...); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, call(&cu.ctxPop, noResult[:]...)) }()
	return work()
}

func failure(f *dynlib.Func, status int32) error {
	err := fmt.Errorf("%s: %s (%d): %s", f.Name,
		describe(&cu.getErrorName, status), status, describe(&cu.getErrorString, status))
	switch status {
	case errorOutOfMemory:
		return driver.Errorf(driver.ErrOutOfMemory, "%w", err)
	case 214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911: // the sticky errors
		return driver.Errorf(driver.ErrDeviceLost, "%w; this has ended the CUDA context, and only a new process can use the device", err)
	}
	return err
}

func describe(f *dynlib.Func, status int32) string {
	var text *byte
	if int32(f.Call(uintptr(status), uintptr(unsafe.Pointer(&text)))) != 0 {
		return "unknown error"
	}
	return dynlib.GoString(text)
}
