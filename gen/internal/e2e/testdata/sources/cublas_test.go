//go:build linux

package sources

import (
	"fmt"
	"math"
	"runtime"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/kerngen/kerngen/gen/gpu"
	. "github.com/kerngen/kerngen/gen/internal/gputest" //nolint:revive // nearly every line uses it
)

// A library is a C library whose functions return 0 for success.
type library uintptr

func load(t *testing.T, names ...string) library {
	for _, name := range names {
		if handle, err := purego.Dlopen(name, purego.RTLD_NOW); err == nil {
			return library(handle)
		}
	}
	t.Skipf("needs %s", names[0])
	return 0
}

//go:uintptrescapes
func (l library) call(name string, args ...uintptr) error {
	function, err := purego.Dlsym(uintptr(l), name)
	if err != nil {
		return err
	}
	if status, _, _ := purego.SyscallN(function, args...); int32(status) != 0 {
		return fmt.Errorf("%s: status %d", name, int32(status))
	}
	return nil
}

func pointer(t *testing.T, b floats) uintptr {
	p, err := b.CUDAPointer()
	Must(t, err)
	return p
}

func TestCuBLASBetweenTwoKernels(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		cublas := load(t, "libcublas.so.13", "libcublas.so.12", "/usr/local/cuda/lib64/libcublas.so")
		stream := Stream(t, dev)
		const n = 256
		values := Make(n*n, func(i int) float32 { return float32(i % 7) })
		a, c := View(t, dev, values, 1), Output[float32](t, dev, n*n, 0)
		var handle uintptr
		one, zero := float32(1), float32(0)

		Must(t, Affine(dev, 2, -5, a))
		Must(t, gpu.WithCUDA(stream, func(stream uintptr) error {
			Must(t, cublas.call("cublasCreate_v2", uintptr(unsafe.Pointer(&handle))))
			Must(t, cublas.call("cublasSetStream_v2", handle, stream))
			return cublas.call("cublasSgemm_v2", handle, 0, 0, n, n, n, uintptr(unsafe.Pointer(&one)),
				pointer(t, a), n, pointer(t, a), n, uintptr(unsafe.Pointer(&zero)), pointer(t, c), n)
		}, a, c))
		Must(t, Affine(dev, 1, 3, c))

		Equal(t, c, Make(n*n, func(i int) float32 {
			sum := float32(3)
			for k := range n {
				sum += (2*values[i/n*n+k] - 5) * (2*values[k*n+i%n] - 5)
			}
			return sum
		}))
		Must(t, gpu.WithCUDA(stream, func(uintptr) error { return cublas.call("cublasDestroy_v2", handle) }))
	})
}

func TestForeignMemory(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		const n, threeAsBits = 1 << 20, 0x40400000
		cuda := load(t, "libcuda.so.1")
		var memory uintptr
		Must(t, gpu.WithCUDA(dev, func(uintptr) error { return cuda.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&memory)), 4*n) }))
		_, err := gpu.WrapCUDA[float32](dev, memory, 2*n)
		Fails(t, err, gpu.ErrArgument, "its allocation has")
		_, err = gpu.WrapCUDA[float32](dev, 4096, 1)
		Fails(t, err, gpu.ErrArgument, "not CUDA memory")
		x, err := gpu.WrapCUDA[float32](dev, memory, n)
		Must(t, err)
		_, err = gpu.WrapCUDA[float32](dev, memory+4, 1)
		Fails(t, err, gpu.ErrArgument, "in another buffer")

		Must(t, gpu.WithCUDA(dev, func(stream uintptr) error { return cuda.call("cuMemsetD32Async", memory, threeAsBits, n, stream) }, x))
		Equal(t, x.Slice(n-1, n), []float32{3})
		Must(t, Affine(dev, 2, 1, x))
		Equal(t, x, Make(n, func(int) float32 { return 7 }))
		Must(t, x.Free())
		Must(t, gpu.WithCUDA(dev, func(uintptr) error { return cuda.call("cuMemFree_v2", memory) })) // so Free has left it alone
	})
}

// onThread runs the test on one thread, where the primary context is current as it would be for other CUDA code.
func onThread(t *testing.T, test func(t *testing.T, dev *gpu.Device, cuda library)) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		cuda := load(t, "libcuda.so.1")
		var context uintptr
		Must(t, gpu.WithCUDA(dev, func(uintptr) error { return cuda.call("cuCtxGetCurrent", uintptr(unsafe.Pointer(&context))) }))
		Must(t, cuda.call("cuCtxPushCurrent_v2", context))
		defer func() { Must(t, cuda.call("cuCtxPopCurrent_v2", 0)) }()
		test(t, dev, cuda)
	})
}

func TestDefaultStreamsAreOrdered(t *testing.T) {
	onThread(t, func(t *testing.T, dev *gpu.Device, cuda library) {
		const n, legacy, perThread = 1 << 26, 1, 2
		var memory uintptr
		Must(t, cuda.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&memory)), 4*n))
		slowlySet := func(p, stream uintptr, value float32) {
			for range 200 {
				Must(t, cuda.call("cuMemsetD32Async", p, 0, n, stream))
			}
			Must(t, cuda.call("cuMemsetD32Async", p, uintptr(math.Float32bits(value)), n, stream))
		}
		own, err := gpu.Alloc[float32](dev, n)
		Must(t, err)
		Must(t, Affine(dev, 1, 0, own)) // so that no build hides a race
		slowlySet(memory, perThread, 9)
		wrapped, err := gpu.WrapCUDA[float32](dev, memory, n)
		Must(t, err)
		Equal(t, wrapped.Slice(n-1, n), []float32{9})
		for _, x := range []floats{wrapped, own} {
			for _, stream := range []uintptr{legacy, perThread} {
				slowlySet(pointer(t, x), stream, 3)
				Must(t, Affine(dev, 2, 1, x))
				Equal(t, x.Slice(n-1, n), []float32{7})

				for range 200 {
					Must(t, Affine(dev, 1, 1, x))
				}
				var last float32
				Must(t, cuda.call("cuMemcpyDtoHAsync_v2", uintptr(unsafe.Pointer(&last)), pointer(t, x)+4*(n-1), 4, stream))
				Must(t, cuda.call("cuStreamSynchronize", stream))
				if last != 207 {
					t.Errorf("default stream %d read %v, want 207", stream, last)
				}
			}
			Must(t, x.Free())
		}
		Must(t, cuda.call("cuMemFree_v2", memory))
	})
}

func TestCallersContextStays(t *testing.T) {
	onThread(t, func(t *testing.T, dev *gpu.Device, cuda library) {
		var device int32
		var theirs, now uintptr
		Must(t, cuda.call("cuCtxGetDevice", uintptr(unsafe.Pointer(&device))))
		Must(t, cuda.call("cuCtxCreate_v2", uintptr(unsafe.Pointer(&theirs)), 0, uintptr(device)))
		defer func() { Must(t, cuda.call("cuCtxDestroy_v2", theirs)) }()
		stream, err := dev.NewStream()
		Must(t, err)
		x := Upload(t, stream, []float32{1, 2})
		Must(t, Affine(stream, 2, 1, x))
		Must(t, gpu.WithCUDA(stream, func(uintptr) error { return nil }, x))
		Equal(t, x, []float32{3, 5})
		Must(t, stream.Close())
		Must(t, cuda.call("cuCtxGetCurrent", uintptr(unsafe.Pointer(&now))))
		if now != theirs {
			t.Errorf("the thread's context is %#x, want %#x", now, theirs)
		}
	})
}

func TestPartlyMappedRange(t *testing.T) {
	onThread(t, func(t *testing.T, dev *gpu.Device, cuda library) {
		properties := &struct { // CUmemAllocationProp, for pinned memory on a device
			kind, handleTypes, locationKind, location int32
			_                                         [2]uint64
		}{kind: 1, locationKind: 1}
		Must(t, cuda.call("cuCtxGetDevice", uintptr(unsafe.Pointer(&properties.location))))
		var page, start uintptr
		Must(t, cuda.call("cuMemGetAllocationGranularity", uintptr(unsafe.Pointer(&page)), uintptr(unsafe.Pointer(properties)), 0))
		Must(t, cuda.call("cuMemAddressReserve", uintptr(unsafe.Pointer(&start)), 4*page, 0, 0, 0))
		defer func() { Must(t, cuda.call("cuMemAddressFree", start, 4*page)) }()
		readWrite := [...]int32{1, properties.location, 3} // CUmemAccessDesc
		for _, at := range []uintptr{start, start + page, start + 3*page} {
			var handle uintptr
			Must(t, cuda.call("cuMemCreate", uintptr(unsafe.Pointer(&handle)), page, uintptr(unsafe.Pointer(properties)), 0))
			Must(t, cuda.call("cuMemMap", at, page, 0, handle, 0))
			Must(t, cuda.call("cuMemRelease", handle))
			Must(t, cuda.call("cuMemSetAccess", at, page, uintptr(unsafe.Pointer(&readWrite)), 1))
			defer func() { Must(t, cuda.call("cuMemUnmap", at, page)) }()
		}
		_, err := gpu.WrapCUDA[uint8](dev, start, int(4*page))
		Fails(t, err, gpu.ErrArgument, "are mapped")
		x, err := gpu.WrapCUDA[uint8](dev, start, int(2*page))
		Must(t, err)
		Must(t, gpu.Fill(dev, x, 5))
		Equal(t, x.Slice(x.Len()-1, x.Len()), []uint8{5})
		Must(t, x.Free())
	})
}
