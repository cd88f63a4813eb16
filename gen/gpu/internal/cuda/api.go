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

	memoryTypeHost   = 1
	memoryTypeDevice = 2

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

var api = dynlib.API{}

// These can be called once bind has succeeded.
var (
	cuInit                    = api.Func("cuInit")
	cuDriverGetVersion        = api.Func("cuDriverGetVersion")
	cuGetErrorName            = api.Func("cuGetErrorName")
	cuGetErrorString          = api.Func("cuGetErrorString")
	cuDeviceGetCount          = api.Func("cuDeviceGetCount")
	cuDeviceGet               = api.Func("cuDeviceGet")
	cuDeviceGetName           = api.Func("cuDeviceGetName")
	cuDeviceTotalMem          = api.Func("cuDeviceTotalMem_v2")
	cuDeviceGetAttribute      = api.Func("cuDeviceGetAttribute")
	cuDevicePrimaryCtxRetain  = api.Func("cuDevicePrimaryCtxRetain")
	cuDevicePrimaryCtxRelease = api.Func("cuDevicePrimaryCtxRelease_v2")
	cuCtxPushCurrent          = api.Func("cuCtxPushCurrent_v2")
	cuCtxPopCurrent           = api.Func("cuCtxPopCurrent_v2")
	cuStreamIsCapturing       = api.Func("cuStreamIsCapturing")
	cuMemGetAddressRange      = api.Func("cuMemGetAddressRange_v2")
	cuMemAlloc                = api.Func("cuMemAlloc_v2")
	cuMemFree                 = api.Func("cuMemFree_v2")
	cuMemHostAlloc            = api.Func("cuMemHostAlloc")
	cuMemFreeHost             = api.Func("cuMemFreeHost")
	cuMemHostGetDevicePointer = api.Func("cuMemHostGetDevicePointer_v2")
	cuMemcpyHtoDAsync         = api.Func("cuMemcpyHtoDAsync_v2")
	cuMemcpyDtoHAsync         = api.Func("cuMemcpyDtoHAsync_v2")
	cuMemcpyDtoDAsync         = api.Func("cuMemcpyDtoDAsync_v2")
	cuMemcpy2DAsync           = api.Func("cuMemcpy2DAsync_v2")
	cuMemsetD8Async           = api.Func("cuMemsetD8Async")
	cuMemsetD16Async          = api.Func("cuMemsetD16Async")
	cuMemsetD32Async          = api.Func("cuMemsetD32Async")
	cuMemsetD2D32Async        = api.Func("cuMemsetD2D32Async")
	cuStreamCreate            = api.Func("cuStreamCreate")
	cuStreamDestroy           = api.Func("cuStreamDestroy_v2")
	cuStreamSynchronize       = api.Func("cuStreamSynchronize")
	cuStreamWaitEvent         = api.Func("cuStreamWaitEvent")
	cuEventCreate             = api.Func("cuEventCreate")
	cuEventDestroy            = api.Func("cuEventDestroy_v2")
	cuEventRecord             = api.Func("cuEventRecord")
	cuEventSynchronize        = api.Func("cuEventSynchronize")
	cuEventElapsedTime        = api.Func("cuEventElapsedTime") // older drivers lack _v2
	cuModuleLoadData          = api.Func("cuModuleLoadData")
	cuModuleUnload            = api.Func("cuModuleUnload")
	cuModuleGetFunction       = api.Func("cuModuleGetFunction")
	cuFuncGetAttribute        = api.Func("cuFuncGetAttribute")
	cuModuleGetGlobal         = api.Func("cuModuleGetGlobal_v2")
	cuFuncSetAttribute        = api.Func("cuFuncSetAttribute")
	cuCtxSetLimit             = api.Func("cuCtxSetLimit")
	cuPointerGetAttribute     = api.Func("cuPointerGetAttribute")
	cuMemHostRegister         = api.Func("cuMemHostRegister_v2")
	cuMemHostUnregister       = api.Func("cuMemHostUnregister")
	cuStreamBeginCapture      = api.Func("cuStreamBeginCapture_v2")
	cuStreamEndCapture        = api.Func("cuStreamEndCapture")
	cuGraphInstantiate        = api.Func("cuGraphInstantiate_v2")
	cuGraphDestroy            = api.Func("cuGraphDestroy")
	cuGraphLaunch             = api.Func("cuGraphLaunch")
	cuGraphExecDestroy        = api.Func("cuGraphExecDestroy")
	cuLaunchKernel            = api.Func("cuLaunchKernel")
)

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
	hasTensorMaps = library.Bind(tensorAPI) == nil
	hasLaunchAttributes = library.Bind(attributeAPI) == nil
	return library.Bind(api)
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
	if err := call(cuCtxPushCurrent, d.context[:]...); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, call(cuCtxPopCurrent, noResult[:]...)) }()
	return work()
}

func failure(f *dynlib.Func, status int32) error {
	err := fmt.Errorf("%s: %s (%d): %s", f.Name,
		describe(cuGetErrorName, status), status, describe(cuGetErrorString, status))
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
