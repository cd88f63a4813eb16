package source

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

const ticketSpec = `kernels:
  - &k {name: take, op: source, opencl: k.cl, options: {opencl: [-cl-std=CL1.2]}, args: {delay: int32, next: "in [1]int32", y: "out [1]int32"}, block: 1, threads: 1}
`

// Drivers differ over variables in OpenCL, so the compiler sees none. What changes
// instead is an input, which orders nothing by itself.
const ticketSource = `#ifdef NEVER
__global int calls = 0;
#define COUNT calls++
#else
#define COUNT
#endif
__kernel void take(int delay, __global int *next, __global int *y) {
    for (volatile int i = 0; i < delay; i++) {}
    *y = atomic_inc(next);
    COUNT;
}
__kernel void peek(int delay, __global int *next, __global int *y) { COUNT; }
`

// load builds a spec beside one source, and returns the mistakes of sharing.
func load(t *testing.T, text, name, source string) (kernels []*plan.Kernel, errs diag.List) {
	dir, files := gputest.Folder(t, map[string]string{name: source}), new(Files)
	read, errs := spec.Read(filepath.Join(dir, "k.yaml"), []byte(text))
	gputest.Must(t, errs.Err())
	for _, k := range read.Kernels {
		built, errs := files.Build(k, nil, "k.yaml")
		gputest.Must(t, errs.Err())
		kernels = append(kernels, built)
	}
	return kernels, files.Share(kernels)
}

func TestVariableOrdersLaunches(t *testing.T) {
	kernels, errs := load(t, ticketSpec, "k.cl", ticketSource)
	gputest.Must(t, errs.Err())
	if !kernels[0].HandWritten.Stateful {
		t.Error("a kernel that changes a variable is not marked")
	}
	dev := targetFor(t, "opencl").OpenCL
	stream, err := dev.NewStream()
	gputest.Must(t, err)
	tickets := gputest.Make(8, func(int) *gpu.Buffer[int32] { return gputest.Output[int32](t, dev, 1, 0) })
	next := gputest.Upload(t, dev, []int32{0})
	gputest.Must(t, dev.Sync())
	for i, y := range tickets {
		// Unordered, the quick launches would overtake the slow ones on a GPU. A CPU has one queue.
		delay := []int32{20_000_000, 0}[i/4]
		gputest.Must(t, kernels[0].HandWritten.Launch([]gpu.Queue{dev, stream}[i/4], "", launch.Value(delay), launch.Buffer(next), launch.Buffer(y)))
	}
	for i, y := range tickets {
		gputest.Equal(t, y, []int32{int32(i)})
	}
}

func TestOpenCLKernelsCannotShareVariables(t *testing.T) {
	_, errs := load(t, ticketSpec+"  - {<<: *k, name: peek}\n", "k.cl", ticketSource)
	if len(errs) != 1 || !strings.Contains(errs[0].Message, "take and peek both use the variable calls") {
		t.Errorf("got %v", errs)
	}
}
