//go:build linux

package sources

import (
	"fmt"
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
		stream, err := dev.NewStream()
		Must(t, err)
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
		Must(t, stream.Close())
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
