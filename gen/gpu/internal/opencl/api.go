// Package opencl is the backend for OpenCL 1.2 and later.
package opencl

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

const poclPlatform = "Portable Computing Language"

// From cl.h and cl_ext.h.
const (
	platformName    = 0x0902
	platformVersion = 0x0901

	typeCPU = 1 << 1
	typeGPU = 1 << 2
	typeAll = 0xffffffff

	deviceType              = 0x1000
	deviceMaxComputeUnits   = 0x1002
	deviceMaxWorkGroupSize  = 0x1004
	deviceMaxWorkItemSizes  = 0x1005
	deviceMaxMemAllocSize   = 0x1010
	deviceMemBaseAddrAlign  = 0x1019
	deviceSingleFPConfig    = 0x101b
	deviceGlobalMemSize     = 0x101f
	deviceLocalMemSize      = 0x1023
	deviceEndianLittle      = 0x1026
	deviceAvailable         = 0x1027
	deviceCompilerAvailable = 0x1028
	deviceName              = 0x102b
	driverVersion           = 0x102d
	memSize                 = 0x1102
	deviceVersion           = 0x102f
	deviceExtensions        = 0x1030
	deviceCapabilityMajorNV = 0x4000
	deviceCapabilityMinorNV = 0x4001

	fpCorrectlyRoundedDivideSqrt = 1 << 7

	contextPlatform      = 0x1084
	queueProfilingEnable = 1 << 1
	memReadWrite         = 1 << 0
	memUseHostPtr        = 1 << 3
	memAllocHostPtr      = 1 << 4
	mapRead              = 1 << 0
	mapReadWrite         = 1<<0 | 1<<1
	blocking             = 1

	programBinarySizes   = 0x1165
	programBinaries      = 0x1166
	programKernelNames   = 0x1168
	programBuildLog      = 0x1183
	kernelWorkGroupSize  = 0x11b0
	kernelRequiredSize   = 0x11b1 // CL_KERNEL_COMPILE_WORK_GROUP_SIZE
	kernelLocalMemSize   = 0x11b2
	kernelPrivateMemSize = 0x11b4
	bufferRegion         = 0x1220
	profilingCommandEnd  = 0x1283

	kernelArgCount = 0x1191
	argSpace       = 0x1196
	argTypeName    = 0x1198
	argQualifiers  = 0x1199
	argName        = 0x119a
	argGlobal      = 0x119b
	argLocal       = 0x119c
	argConstant    = 0x119d
	argConst       = 1 << 0
)

var api = dynlib.API{}

// These can be called once bind has succeeded.
var (
	clGetPlatformIDs             = api.Func("clGetPlatformIDs")
	clGetPlatformInfo            = api.Func("clGetPlatformInfo")
	clGetDeviceIDs               = api.Func("clGetDeviceIDs")
	clGetDeviceInfo              = api.Func("clGetDeviceInfo")
	clCreateContext              = api.Func("clCreateContext")
	clReleaseContext             = api.Func("clReleaseContext")
	clCreateCommandQueue         = api.Func("clCreateCommandQueue")
	clRetainCommandQueue         = api.Func("clRetainCommandQueue")
	clReleaseCommandQueue        = api.Func("clReleaseCommandQueue")
	clFlush                      = api.Func("clFlush")
	clFinish                     = api.Func("clFinish")
	clCreateBuffer               = api.Func("clCreateBuffer")
	clGetMemObjectInfo           = api.Func("clGetMemObjectInfo")
	clReleaseMemObject           = api.Func("clReleaseMemObject")
	clEnqueueMapBuffer           = api.Func("clEnqueueMapBuffer")
	clEnqueueUnmapMemObject      = api.Func("clEnqueueUnmapMemObject")
	clEnqueueReadBuffer          = api.Func("clEnqueueReadBuffer")
	clEnqueueWriteBuffer         = api.Func("clEnqueueWriteBuffer")
	clEnqueueCopyBuffer          = api.Func("clEnqueueCopyBuffer")
	clEnqueueReadBufferRect      = api.Func("clEnqueueReadBufferRect")
	clEnqueueWriteBufferRect     = api.Func("clEnqueueWriteBufferRect")
	clEnqueueCopyBufferRect      = api.Func("clEnqueueCopyBufferRect")
	clEnqueueFillBuffer          = api.Func("clEnqueueFillBuffer")
	clCreateProgramWithSource    = api.Func("clCreateProgramWithSource")
	clCreateProgramWithBinary    = api.Func("clCreateProgramWithBinary")
	clBuildProgram               = api.Func("clBuildProgram")
	clReleaseProgram             = api.Func("clReleaseProgram")
	clGetProgramInfo             = api.Func("clGetProgramInfo")
	clGetProgramBuildInfo        = api.Func("clGetProgramBuildInfo")
	clCreateKernel               = api.Func("clCreateKernel")
	clReleaseKernel              = api.Func("clReleaseKernel")
	clGetKernelWorkGroupInfo     = api.Func("clGetKernelWorkGroupInfo")
	clGetKernelInfo              = api.Func("clGetKernelInfo")
	clGetKernelArgInfo           = api.Func("clGetKernelArgInfo")
	clCreateSubBuffer            = api.Func("clCreateSubBuffer")
	clSetKernelArg               = api.Func("clSetKernelArg")
	clEnqueueNDRangeKernel       = api.Func("clEnqueueNDRangeKernel")
	clEnqueueMarkerWithWaitList  = api.Func("clEnqueueMarkerWithWaitList")
	clEnqueueBarrierWithWaitList = api.Func("clEnqueueBarrierWithWaitList")
	clWaitForEvents              = api.Func("clWaitForEvents")
	clGetEventProfilingInfo      = api.Func("clGetEventProfilingInfo")
	clReleaseEvent               = api.Func("clReleaseEvent")
)

func bind() error {
	if dynlib.Unavailable != nil {
		return dynlib.Unavailable
	}
	names := map[string][]string{
		"linux":   {"libOpenCL.so.1", "libOpenCL.so"},
		"darwin":  {"/System/Library/Frameworks/OpenCL.framework/OpenCL"},
		"windows": {"OpenCL.dll"},
	}[runtime.GOOS]
	if path := os.Getenv("KERNGEN_OPENCL_LIBRARY"); path != "" {
		names = []string{path}
	}
	library, err := dynlib.Open(names...)
	if err != nil {
		return fmt.Errorf("no OpenCL library: %w", err)
	}
	return library.Bind(api)
}

// call calls a function that returns a status.
//
//go:uintptrescapes
func call(f *dynlib.Func, args ...uintptr) error {
	return check(f, status(f.Call(args...)))
}

// create calls a function that returns an object, and its status through a last
// parameter, which args leave out.
//
//go:uintptrescapes
func create(f *dynlib.Func, args ...uintptr) (uintptr, error) {
	result := new(status)
	var pin runtime.Pinner // the address does not stand in an argument list
	pin.Pin(result)
	defer pin.Unpin()
	object := f.Call(append(args, uintptr(unsafe.Pointer(result)))...)
	return object, check(f, *result)
}

// info calls a clGet…Info function, whose leading arguments are given, for a
// value of any size.
func info(f *dynlib.Func, subject ...uintptr) ([]byte, error) {
	var pin runtime.Pinner
	defer pin.Unpin()
	size := new(uintptr)
	pin.Pin(size)
	if err := call(f, append(subject, 0, 0, uintptr(unsafe.Pointer(size)))...); err != nil || *size == 0 {
		return nil, err
	}
	value := make([]byte, *size)
	pin.Pin(&value[0])
	return value, call(f, append(subject, *size, uintptr(unsafe.Pointer(&value[0])), 0)...)
}

// A query reads several values and keeps the first error.
type query struct{ err error }

func (q *query) bytes(f *dynlib.Func, subject []uintptr) (value []byte) {
	if q.err == nil {
		value, q.err = info(f, subject...)
	}
	return value
}

func (q *query) text(f *dynlib.Func, subject ...uintptr) string {
	return dynlib.Text(q.bytes(f, subject))
}

// number reads an unsigned integer of any width, or the first of several size_t.
func (q *query) number(f *dynlib.Func, subject ...uintptr) int64 {
	var word [8]byte
	copy(word[:], q.bytes(f, subject))
	return int64(binary.LittleEndian.Uint64(word[:]))
}
