package gpu_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// The test kernels are written once, over a small dialect. PTR declares a
// pointer parameter and AT uses it.
const (
	cudaDialect = `#define KERNEL extern "C" __global__ void
#define PTR(T, p) T* p
#define AT(T, p) p
#define PAGES(p) int** p
#define PAGE(p) p[page]
#define THREAD ((i64)blockIdx.x * blockDim.x + threadIdx.x)
typedef long long i64;
`
	openclDialect = `#define KERNEL __kernel void
#define PTR(T, p) __global char* p, long p##_offset
#define AT(T, p) ((__global T*)(p + p##_offset))
#define PAGES(p) PTR(i64, p), PTR(char, p##_slab)
#define PAGE(p) ((__global int*)(p##_slab + AT(i64, p)[page]))
#define THREAD ((i64)get_global_id(0))
typedef long i64;
`
)

// variant has one thread for each item, in an entry named run.
func variant(source string, twin func(*launch.Call)) launch.Variant {
	return launch.Variant{
		CUDA: cudaDialect + source, OpenCL: openclDialect + source, Twin: twin,
		Faults: strings.Contains(source, "fault"),
		Plans:  []launch.Plan{{Passes: []launch.Pass{eachItem("run")}}},
	}
}

// paged runs a body for item i of a page of the batches xs and ys. The launch has so many tiles.
func paged(moreParams, body string, twin func(*launch.Call)) launch.Variant {
	v := variant(`typedef struct { i64 first; int page, count; } Tile;
KERNEL run(PAGES(xs), PAGES(ys), PTR(Tile, table), i64 tiles`+moreParams+`) {
	Tile tile = AT(Tile, table)[THREAD / 64];
	int page = tile.page, i = tile.first + THREAD % 64;
	if (THREAD % 64 >= tile.count) return;
	`+body+"\n}", twin)
	v.Plans = []launch.Plan{{
		PageTile: "64", Values: []string{"count = $tiles"},
		Passes: []launch.Pass{{Entry: "run", Block: "64", Groups: "$count", Args: []string{"$count"}}},
	}}
	return v
}

func eachItem(entry string, args ...string) launch.Pass {
	return launch.Pass{Entry: entry, Block: "64", Groups: "ceildiv($items, 64)", Args: append([]string{"$items"}, args...)}
}

func kernel(name string, params []launch.Param, variants ...launch.Variant) *launch.Kernel {
	return &launch.Kernel{Name: name, Spec: "spec.yaml", Lines: []int{3, 7, 12}, Params: params, Variants: variants}
}

func forEach(c *launch.Call, item func(i int) *launch.Fault) {
	c.Parallel(c.Items(), 1, func(lo, hi int) *launch.Fault {
		for i := lo; i < hi; i++ {
			if fault := item(i); fault != nil {
				return fault
			}
		}
		return nil
	})
}

type buffer = *gpu.Buffer[int32]

// newAxpy describes y += a*x.
func newAxpy() *launch.Kernel {
	return kernel("axpy",
		[]launch.Param{{Name: "a"}, {Name: "x", Form: launch.PerItem}, {Name: "y", Form: launch.PerItem, Access: launch.Update}},
		variant(`KERNEL run(int a, PTR(int, x), PTR(int, y), i64 n) {
	if (THREAD < n) AT(int, y)[THREAD] += a * AT(int, x)[THREAD];
}`, func(c *launch.Call) {
			a, x, y := launch.ValueOf[int32](c, 0), launch.SliceOf[int32](c, 1), launch.SliceOf[int32](c, 2)
			forEach(c, func(i int) *launch.Fault { y[i] += a * x[i]; return nil })
		}))
}

var axpyKernel = newAxpy()

func axpy(q gpu.Queue, a int32, x, y buffer) error {
	return axpyKernel.Launch(q, "", launch.Value(a), launch.Buffer(x), launch.Buffer(y))
}

// gatherKernel is y = table[k], which faults at line 12.
var gatherKernel = kernel("gather",
	[]launch.Param{{Name: "table", Form: launch.Table}, {Name: "k", Form: launch.PerItem}, {Name: "y", Form: launch.PerItem, Access: launch.Write}},
	variant(`KERNEL run(PTR(int, table), i64 entries, PTR(int, k), PTR(int, y), i64 n, PTR(unsigned, fault)) {
	if (THREAD >= n) return;
	int at = AT(int, k)[THREAD];
	if (at < 0 || at >= entries) *AT(unsigned, fault) = 2 * 4 + 1;
	else AT(int, y)[THREAD] = AT(int, table)[at];
}`, func(c *launch.Call) {
		table, k, y := launch.SliceOf[int32](c, 0), launch.SliceOf[int32](c, 1), launch.SliceOf[int32](c, 2)
		forEach(c, func(i int) *launch.Fault {
			if k[i] < 0 || int(k[i]) >= len(table) {
				return launch.BadIndex.At(2)
			}
			y[i] = table[k[i]]
			return nil
		})
	}))

const gatherFault = "gather (spec.yaml:12): index out of range"

func gather(q gpu.Queue, table, k, y buffer) error {
	return gatherKernel.Launch(q, "", launch.Buffer(table), launch.Buffer(k), launch.Buffer(y))
}

// divideKernel is y = 100/x + page over batches, which faults at line 7.
var divideKernel = kernel("divide",
	[]launch.Param{{Name: "x", Form: launch.Paged}, {Name: "y", Form: launch.Paged, Access: launch.Write}},
	paged(", PTR(unsigned, fault)", `if (PAGE(xs)[i] == 0) *AT(unsigned, fault) = 1 * 4 + 2;
	else PAGE(ys)[i] = 100 / PAGE(xs)[i] + page;`, func(c *launch.Call) {
		x, y := launch.SliceOf[int32](c, 0), launch.SliceOf[int32](c, 1)
		forEach(c, func(i int) *launch.Fault {
			if x[i] == 0 {
				return launch.ZeroDivisor.At(1)
			}
			y[i] = 100/x[i] + int32(c.Page())
			return nil
		})
	}))

const divideFault = "divide (spec.yaml:7): integer divide by zero"

func divide(q gpu.Queue, x, y *gpu.Batch[int32]) error {
	return divideKernel.Launch(q, "", launch.Batch(x), launch.Batch(y))
}

// copyPagesKernel is y = x over batches.
var copyPagesKernel = kernel("copy_pages",
	[]launch.Param{{Name: "x", Form: launch.Paged}, {Name: "y", Form: launch.Paged, Access: launch.Write}},
	paged("", "PAGE(ys)[i] = PAGE(xs)[i];", func(c *launch.Call) { copy(launch.SliceOf[int32](c, 1), launch.SliceOf[int32](c, 0)) }))

func copyPages(q gpu.Queue, x, y *gpu.Batch[int32]) error {
	return copyPagesKernel.Launch(q, "", launch.Batch(x), launch.Batch(y))
}

// must turns an error into a panic, so that set-up reads as plain expressions.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func upload(q gpu.Queue, values ...int32) buffer        { return must(gpu.Upload(q, values)) }
func zeros(q gpu.Queue, n int) buffer                   { return must(gpu.Alloc[int32](q, n)) }
func repeat(n int, value int32) []int32                 { return slices.Repeat([]int32{value}, n) }
func batch(q gpu.Queue, of ...buffer) *gpu.Batch[int32] { return must(gpu.NewBatch(q, of...)) }

func stream(t *testing.T, dev *gpu.Device) *gpu.Stream {
	s := must(dev.NewStream())
	t.Cleanup(func() { ok(t, s.Close()) })
	return s
}

// reopen returns a device of the test's own.
func reopen(t *testing.T, dev *gpu.Device) *gpu.Device {
	own := must(gpu.Open(dev.Info().ID))
	t.Cleanup(func() { ok(t, own.Close()) })
	return own
}

func skipGo(t *testing.T, dev *gpu.Device) {
	if dev.Info().ID == "go" {
		t.Skip("concerns device code")
	}
}

func ok(t testing.TB, errs ...error) {
	t.Helper()
	gputest.Must(t, errors.Join(errs...))
}

func holds[T gpu.Element](t *testing.T, b *gpu.Buffer[T], want ...T) {
	t.Helper()
	got, err := b.Download()
	if err != nil {
		t.Errorf("Download: %v", err)
	} else if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
}

var fails = gputest.Fails

func poisoned(t *testing.T, b buffer, text string) {
	t.Helper()
	if _, err := b.Download(); !errors.Is(err, gpu.ErrFault) || !strings.HasPrefix(err.Error(), text) {
		t.Errorf("got error %v, want the fault %q", err, text)
	}
}
