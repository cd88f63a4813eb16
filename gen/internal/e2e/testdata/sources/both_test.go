package sources

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	. "github.com/kerngen/kerngen/gen/internal/gputest" //nolint:revive // nearly every line uses it
)

func isCUDA(dev *gpu.Device) bool { return strings.HasPrefix(dev.Info().ID, "cuda") }

// onDevices runs a test wherever there is a compiler.
func onDevices(t *testing.T, test func(*testing.T, *gpu.Device)) {
	Parallel(t, func(t *testing.T, dev *gpu.Device) {
		if dev.Info().ID != "go" {
			test(t, dev)
		}
	})
}

func reversedTiles[T any](x []T, tiles, tile int) []T {
	want := slices.Clone(x)
	for part := range slices.Chunk(want[:tiles*tile], tile) {
		slices.Reverse(part)
	}
	return want
}

func checkReverse[T int32 | float32](t *testing.T, dev *gpu.Device) {
	x := Random[T](1, 5*64+7)
	for _, offset := range Offsets {
		for _, tiles := range []int{0, 1, 5} {
			b := View(t, dev, x, offset)
			Must(t, ReverseTiles(dev, int32(tiles), b))
			Equal(t, b, reversedTiles(x, tiles, 64))
		}
	}
	whole, err := gpu.Upload(dev, x)
	Must(t, err)
	Must(t, ReverseTiles(dev, 2, whole))
	Equal(t, whole, reversedTiles(x, 2, 64))
	Fails(t, ReverseTiles(dev, 6, whole), gpu.ErrArgument, "x has 327 elements, want at least 384")
	Fails(t, ReverseTiles(dev, -1, whole), gpu.ErrArgument, "is -64")
	Fails(t, ReverseTiles[T](dev, 1, nil), gpu.ErrArgument, "x is nil")
}

func TestExample(t *testing.T) {
	Parallel(t, func(t *testing.T, dev *gpu.Device) {
		if dev.Info().ID == "go" {
			Fails(t, ReverseTiles(dev, 1, Output[int32](t, dev, 64, 0)), gpu.ErrUnsupported, "no source for the Go device")
			return
		}
		checkReverse[int32](t, dev)
		checkReverse[float32](t, dev)
	})
}

func TestSizeInARange(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		x := Random[int32](2, 8193)
		for _, tile := range []int{7, 96} {
			b := Upload(t, dev, x)
			Must(t, ReverseAny(dev, tile, 3, b))
			Equal(t, b, reversedTiles(x, 3, tile))
		}
		Fails(t, ReverseAny(dev, 8193, 1, Upload(t, dev, x)), gpu.ErrUnsupported, "needs 8193 threads")
	})
}

func checkHorner[T float32 | float64](t *testing.T, dev *gpu.Device, degree int, bytes int64) {
	x := Random[T](3, 130)
	want := Make(len(x), func(i int) T {
		sum, step := T(1), T(0.1)
		for k := range degree {
			sum = T(sum*x[i]) + T(step*T(k+1)) //nolint:unconvert // the conversions forbid fusing
		}
		return sum
	})
	for _, offset := range Offsets {
		y, facts := View(t, dev, x, offset), Output[int64](t, dev, 3, offset)
		Must(t, Horner(dev, degree, len(x), y, y, facts))
		Equal(t, y, want)
		Equal(t, facts, []int64{8, 1 << 40, bytes * 64})
	}
}

func TestOneTemplateServesBoth(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		checkHorner[float32](t, dev, 3, 4)
		checkHorner[float64](t, dev, 1, 8)
	})
}

func TestThreeAxesIncludesAndOptions(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		const w, h, d = 9, 5, 3
		cells := Output[uint32](t, dev, w*h*d, 1)
		Must(t, NumberCells(dev, w, h, d, cells))
		Equal(t, cells, Make(w*h*d, func(i int) uint32 { return uint32(i/(w*h)*10000 + i/w%h*100 + i%w) }))
	})
}

func TestOptionalAndOverlap(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		all := Upload(t, dev, []float32{1, 2, 10, 20})
		y := all.Slice(0, 2)
		Must(t, AddBias(dev, 2, nil, y))
		Must(t, AddBias(dev, 2, all.Slice(2, 4), y))
		Equal(t, all, []float32{12, 23, 10, 20})
		Fails(t, AddBias(dev, 2, y, y), gpu.ErrArgument, "y overlaps bias")
		Fails(t, AddBias(dev, 2, all.Slice(3, 4), y), gpu.ErrArgument, "bias has 1 elements")
	})
}

func TestDynamicSharedMemory(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		widths := []int{1, 1000}
		if isCUDA(dev) {
			widths = append(widths, 15000) // more than a launch gets unasked
		}
		for _, width := range widths {
			x, sums := Random[int32](4, 3*width), make([]int32, 3)
			for i, v := range x {
				sums[i/width] += v
			}
			Must(t, SumGroups(dev, 3, int32(width), Upload(t, dev, x), Expect(t, dev, sums, 0)))
		}
		huge := Alloc[int32](t, dev, 1<<25)
		Fails(t, SumGroups(dev, 1, 1<<25, huge, Output[int32](t, dev, 1, 0)), gpu.ErrUnsupported, "dynamic shared memory")
	})
}

type floats = *gpu.Buffer[float32]

// checkFilter gives each launch, on two streams, constants of its own.
func checkFilter(t *testing.T, dev *gpu.Device, filter func(gpu.Queue, int32, floats, floats, floats, float32) error) {
	const n, launches = 1 << 14, 16
	stream := Stream(t, dev)
	x := Make(n+2, func(i int) float32 { return float32(i % 13) })
	input := Upload(t, dev, x)
	taps := Make(launches, func(k int) floats { return View(t, dev, []float32{float32(k), 2, -1}, k%2) })
	outputs := Make(launches, func(k int) floats {
		return Expect(t, dev, Make(n, func(i int) float32 { return float32(k+1) * (float32(k)*x[i] + 2*x[i+1] - x[i+2]) }), 0)
	})
	for k, y := range outputs {
		Must(t, filter([]gpu.Queue{dev, stream}[k%2], n, input, y, taps[k], float32(k+1)))
	}
	if isCUDA(dev) {
		Fails(t, filter(dev, n, input, outputs[0], input.Slice(0, 5), 1), gpu.ErrArgument, "variable holds 4")
	}
}

func TestConstants(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) { checkFilter(t, dev, Filter) })
}

func TestVectorPointers(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		x := Random[float32](5, 4*33)
		for _, offset := range []int{0, 4, 1} {
			b := View(t, dev, x, offset)
			if err := ReverseQuads(dev, 33, b); isCUDA(dev) && offset == 1 {
				Fails(t, err, gpu.ErrArgument, "multiple of 16 bytes")
			} else {
				Must(t, err)
				Equal(t, b, reversedTiles(x, 33, 4))
			}
		}
	})
}

func TestEnumsRowsAndFixedBlocks(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		const most = math.MaxInt64
		p := Upload(t, dev, make([]int64, 12))
		Must(t, Corners(dev, 4, -1, p))
		Equal(t, p, []int64{most, 0, 0, most - 1, 0, 0, most - 2, 0, 0, most - 3, 0, 0})
		if !isCUDA(dev) {
			Fails(t, Corners(dev, 2, 1, p), gpu.ErrArgument, "reqd_work_group_size(4, 1, 1)")
		}
	})
}

func TestManyArguments(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		y := Output[float64](t, dev, 32, 0)
		Must(t, Many(dev, -1, 201, -2, 60002, -3, 4e9, -4e12, 1<<63, 0.5, 0.1,
			10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, -1<<40, true, y))
		Equal(t, y, []float64{
			-1, 201, -2, 60002, -3, 4e9, -4e12, 1 << 63, 0.5, 0.1,
			10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, -1 << 40, 1,
		})
	})
}

func TestSignatureIsChecked(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		a, b, integers := Output[float32](t, dev, 1, 0), Output[float32](t, dev, 1, 0), Output[int32](t, dev, 1, 0)
		for want, err := range map[string]error{
			"wrong.yaml:11: too_wide does not compile: n is a value of type int":                          TooWide(dev, 1),
			"too_many does not compile: the spec passes 2 parameters":                                     TooMany(dev, 1, 2),
			"wrong.yaml:20: wrong_element does not compile: y is a pointer to writable int32":             WrongElement(dev, 1, a, integers),
			"wrong.yaml:24: wrong_order does not compile: result is a pointer to writable float32, which": WrongOrder(dev, 1, a, b),
		} {
			if !errors.As(err, new(*gpu.BuildError)) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

func TestPrintfReachesAPipe(t *testing.T) {
	onDevices(t, func(t *testing.T, dev *gpu.Device) {
		out := inOwnProcess(t, dev, nil, func(dev *gpu.Device) {
			Must(t, Greet(dev, 42))
			Must(t, dev.Sync())
		})
		if !IsChild() && !strings.Contains(out, "hello 42\n") {
			t.Errorf("the process printed %q", out)
		}
	})
}
