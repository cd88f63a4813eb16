package sources

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	. "github.com/kerngen/kerngen/gen/internal/gputest" //nolint:revive // nearly every line uses it
)

func onCUDA(t *testing.T, test func(*testing.T, *gpu.Device)) {
	Parallel(t, func(t *testing.T, dev *gpu.Device) {
		if !isCUDA(dev) {
			t.Skip("needs CUDA")
		}
		test(t, dev)
	})
}

func TestOthersRefuseWhatIsCUDAs(t *testing.T) {
	Parallel(t, func(t *testing.T, dev *gpu.Device) {
		if isCUDA(dev) {
			t.Skip("is CUDA")
		}
		y := Output[float64](t, dev, 6, 0)
		_, pointerErr := y.CUDAPointer()
		_, wrapErr := gpu.WrapCUDA[float32](dev, 256, 1)
		for _, err := range []error{
			Standard(dev, y), pointerErr, wrapErr, dev.SetStackLimit(1), dev.SetHeapLimit(1),
			gpu.WithCUDA(dev, func(uintptr) error { return nil }, y),
		} {
			Fails(t, err, gpu.ErrUnsupported)
		}
	})
}

func checkSample[T float32 | int32](t *testing.T, dev *gpu.Device, n int) {
	x, y := Random[T](6, 100*n), Output[T](t, dev, 100, 1)
	Must(t, Sample(dev, n, 100, Upload(t, dev, x), y))
	Equal(t, y, Make(100, func(i int) T { return slices.Max(x[i*n:][:n]) }))
}

func TestTemplateInstancesAndLambdas(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		checkSample[float32](t, dev, 2)
		checkSample[int32](t, dev, 5)
	})
}

func checkSharedVariables(t *testing.T, dev *gpu.Device) {
	y := Output[int32](t, dev, 64, 0)
	Must(t, FillTable(dev, 7, 2))
	Must(t, ReadTable(dev, y, 1000, 100))
	Equal(t, y, Make(64, func(i int) int32 { return int32(7 + 2*i + 100 + 1000) }))
}

func TestKernelsShareVariables(t *testing.T) { onCUDA(t, checkSharedVariables) }

func TestVariablesOrderLaunches(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		stream := Stream(t, dev)
		Must(t, StartTickets(stream, 100))
		for _, take := range []func(gpu.Queue, int32, *gpu.Buffer[int32]) error{TakeTicket, CountLaunches} {
			each := Make(8, func(int) *gpu.Buffer[int32] { return Output[int32](t, dev, 1, 0) })
			Must(t, dev.Sync())
			for i, y := range each { // unordered, the quick launches would overtake the slow ones
				Must(t, take([]gpu.Queue{dev, stream}[i/4], []int32{10_000_000, 0}[i/4], y))
			}
			first := Download(t, each[0])[0]
			for i, y := range each {
				Equal(t, y, []int32{first + int32(i)})
			}
		}
	})
}

func TestBatch(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		pages := Make(3, func(i int) *gpu.Buffer[int32] { return Output[int32](t, dev, 40+i, i) })
		batch := Batch(t, dev, pages...)
		Must(t, NumberPages(dev, 3, 40, batch))
		for p, page := range pages {
			Equal(t, page.Slice(0, 40), Make(40, func(i int) int32 { return int32(1000*p + i) }))
		}
		Fails(t, NumberPages(dev, 4, 40, batch), gpu.ErrArgument, "has 3 pages")
		Fails(t, NumberPages(dev, 3, 41, batch), gpu.ErrArgument, "page 0 of pages has 40")
	})
}

func TestHeaders(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		y := Output[float64](t, dev, 6, 0)
		Must(t, Standard(dev, y))
		Equal(t, y, []float64{math.MaxFloat32, 0x1p-52, math.Pi, 4, math.MinInt32 - math.MaxUint16, math.Inf(-1)})
		half, brain := Upload(t, dev, []gpu.Float16{gpu.ToFloat16(3)}), Upload(t, dev, []gpu.BFloat16{gpu.ToBFloat16(3)})
		Must(t, ScaleHalves(dev, 1, gpu.ToFloat16(-1.5), half))
		Must(t, ScaleHalves(dev, 1, gpu.ToBFloat16(-1.5), brain))
		Equal(t, half, []gpu.Float16{gpu.ToFloat16(-4.5)})
		Equal(t, brain, []gpu.BFloat16{gpu.ToBFloat16(-4.5)})
	})
}

func TestWholeProgram(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		x, y := Upload(t, dev, Make(64, func(i int) int32 { return int32(i) })), Output[int64](t, dev, 1, 0)
		for _, gain := range []int64{5, -7} {
			Must(t, Weigh(dev, x, y, gain, 9, Upload(t, dev, []int32{10, 1000})))
			Equal(t, y, []int64{(31*32*10+32*32*1000)*gain + 9 + 1<<40})
		}
	})
}

func TestStackAndHeapLimits(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		inOwnProcess(t, dev, nil, func(dev *gpu.Device) {
			Must(t, dev.SetStackLimit(16<<10)) // the defaults are 1 KiB and 8 MiB
			Must(t, dev.SetHeapLimit(128<<20))
			y := Output[int32](t, dev, 2, 0)
			Must(t, Recurse(dev, 40, 64<<20, y))
			Equal(t, y, []int32{40 * 41 / 2, 1})
		})
	})
}

func TestLostContext(t *testing.T) {
	t.Parallel()
	if IsChild() { // the shared devices would report the loss again
		dev, err := gpu.Open("cuda")
		Must(t, err)
		t.Run(dev.Info().ID, func(t *testing.T) {
			Must(t, Crash(dev, nil))
			Fails(t, dev.Sync(), gpu.ErrDeviceLost, "ILLEGAL_ADDRESS", "ended the CUDA context")
			_, err := gpu.Alloc[int32](dev, 1)
			Fails(t, err, gpu.ErrDeviceLost)
		})
		return
	}
	Each(t, func(t *testing.T, dev *gpu.Device) {
		if !isCUDA(dev) {
			t.Skip("needs CUDA")
		}
		inOwnProcess(t, dev, nil, nil)
	})
}

func withoutNVRTC(t *testing.T) []string {
	return []string{"KERNGEN_NVRTC=" + filepath.Join(t.TempDir(), "missing"), "KERNGEN_CACHE=off"}
}

func TestEmbeddedPTXNeedsNoNVRTC(t *testing.T) {
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		inOwnProcess(t, dev, withoutNVRTC(t), func(dev *gpu.Device) {
			checkReverse[float32](t, dev)
			checkFilter(t, dev, PrebuiltFilter)
			checkSharedVariables(t, dev)
			x := Upload(t, dev, Make(3000, func(i int) float32 { return float32(i % 3) }))
			sums, s := Output[float32](t, dev, 1000, 0), Output[float32](t, dev, 1, 0)
			Must(t, Affine(dev, 2, 1, x))
			Must(t, RowSums(dev, 3, x, sums))
			Must(t, Total(dev, sums, s))
			Equal(t, s, []float32{1000 * (1 + 3 + 5)})
			Fails(t, RowSums(dev, 2, x.Slice(0, 2000), sums), gpu.ErrUnsupported, "no PTX for this variant", "NVRTC")
		})
	})
}

// Tensor cores truncate, so the bits of a sum tell whether a plan used them.
func TestEmbeddedPTXHasTensorCores(t *testing.T) {
	const side = 256
	x, y := Random[gpu.Float16](1, side*side), Random[gpu.Float16](2, side*side)
	want := Products(1, side, side, side, func(i int) float64 { return ToFloat(x[i]) }, func(i int) float64 { return ToFloat(y[i]) })
	onCUDA(t, func(t *testing.T, dev *gpu.Device) {
		multiply := func(dev *gpu.Device) string {
			c := Output[float32](t, dev, side*side, 0)
			Must(t, StoredProduct(dev, Upload(t, dev, x), Upload(t, dev, y), c))
			Near(t, c, want, Tolerance{Abs: side * 0x1p-21})
			return fmt.Sprintf("bits %x", sha256.Sum256(fmt.Append(nil, Download(t, c))))
		}
		out := inOwnProcess(t, dev, withoutNVRTC(t), func(dev *gpu.Device) { t.Log(multiply(dev)) })
		if !IsChild() && !strings.Contains(out, multiply(dev)) {
			t.Errorf("the embedded PTX gives other bits than NVRTC:\n%s", out)
		}
	})
}
