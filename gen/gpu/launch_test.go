package gpu_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestLengths(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		for _, n := range []int{0, 1, 64, 100_003, 1} {
			y := zeros(dev, n)
			ok(t, axpy(dev, 3, upload(dev, repeat(n, 2)...), y))
			holds(t, y, repeat(n, 6)...)
		}
		y := zeros(dev, 1)
		ok(t, gather(dev, zeros(dev, 0), zeros(dev, 1), y)) // a null pointer
		poisoned(t, y, gatherFault)
	})
}

func TestScalarsOfEveryWidth(t *testing.T) {
	k := kernel("scalars", []launch.Param{
		{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}, {Name: "e"}, {Name: "f"}, {Name: "y", Form: launch.Fixed, Length: "-b + 4", Access: launch.Write},
	}, variant(`KERNEL run(unsigned char a, signed char b, unsigned short c, i64 d, float e, float f, PTR(i64, y), i64 n) {
	if (THREAD > 0) return;
	AT(i64, y)[0] = a, AT(i64, y)[1] = b, AT(i64, y)[2] = c, AT(i64, y)[3] = d, AT(i64, y)[4] = e, AT(i64, y)[5] = f;
}`, func(c *launch.Call) {
		y := launch.SliceOf[int64](c, 6)
		if launch.ValueOf[bool](c, 0) {
			y[0] = 1
		}
		y[1], y[2], y[3] = int64(launch.ValueOf[int8](c, 1)), int64(launch.ValueOf[uint16](c, 2)), int64(launch.ValueOf[int](c, 3))
		y[4], y[5] = int64(launch.ValueOf[gpu.Float16](c, 4).Float32()), int64(launch.ValueOf[float32](c, 5))
	}))
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		y := must(gpu.Alloc[int64](dev, 6))
		ok(t, k.Launch(dev, "", launch.Value(true), launch.Value(int8(-2)), launch.Value(uint16(65535)), launch.Value(-1<<40),
			launch.Value(gpu.ToFloat16(-5)), launch.Value(gpu.ToBFloat16(6)), launch.Buffer(y)))
		holds(t, y, 1, -2, 65535, -1<<40, -5, 6)
	})
}

func TestBadArguments(t *testing.T) {
	shaped := kernel("shaped", []launch.Param{
		{Name: "h"}, {Name: "w"},
		{Name: "x", Form: launch.PerItem, Length: "N"},
		{Name: "f", Form: launch.Fixed, Length: "M"},
		{Name: "t", Form: launch.Table, Length: "N"},
		{Name: "y", Form: launch.PerItem, Length: "N", Access: launch.Write, Scattered: true},
	}, launch.Variant{Twin: func(*launch.Call) {}, Plans: []launch.Plan{{}}})
	shaped.Shape = []string{"h", "w * 2"}
	shaped.Sizes = []launch.Size{{Name: "N", Values: []int{2, 4}}, {Name: "M", Min: 1, Max: 8}}

	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		b, freed := zeros(dev, 30), zeros(dev, 4)
		ok(t, freed.Free())
		x, y := b.Slice(0, 4), b.Slice(4, 8)
		run := func(n, m int, h uint64, w int, f, table, y buffer) error {
			return shaped.Launch(dev, "", launch.Value(n), launch.Value(m), launch.Value(h), launch.Value(w),
				launch.Buffer(x), launch.Buffer(f), launch.Buffer(table), launch.Buffer(y))
		}
		ok(t, run(2, 4, 1, 1, x, x, y), run(2, 4, 1, 1, x, y.Slice(1, 1), y))
		for text, err := range map[string]error{
			"axpy: y has 3 elements, want 4 (as x)":   axpy(dev, 1, x, y.Slice(0, 3)),
			"axpy: x is nil":                          axpy(dev, 1, nil, y),
			"axpy: y has been freed":                  axpy(dev, 1, x, freed),
			"axpy: x belongs to another device":       axpy(reopen(t, dev), 1, x, y),
			"axpy: y overlaps x":                      axpy(dev, 1, x, b.Slice(1, 5)),
			"gather: y overlaps table":                gather(dev, y, x, y),
			"N is 3, want one of 2, 4":                run(3, 4, 1, 1, x, x, y),
			"M is 9, want 1 to 8":                     run(2, 9, 1, 1, x, x, y),
			"h is 9223372036854775808, want at most":  run(2, 4, 1<<63, 1, x, x, y),
			"the extent w * 2 is -2":                  run(2, 4, 0, -1, x, x, y),
			"w * 2 overflows":                         run(2, 4, 1, math.MaxInt, x, x, y),
			"the shape [4294967296 4294967296] overf": run(2, 4, 1<<32, 1<<31, x, x, y),
			"x would need":                            run(2, 4, 1<<31, 1<<30, x, x, y),
			"want 8 (4 items of 2, as the shape [h, ": run(2, 4, 2, 1, x, x, y),
			"f has 4 elements, want 5":                run(2, 5, 1, 1, x, x, y),
			"t has 3 elements, want a multiple of 2":  run(2, 4, 1, 1, x, x.Slice(0, 3), y),
			"shaped: y overlaps x":                    run(2, 4, 1, 1, y, y, x),
			`no variant for type "int8"`:              axpyKernel.Launch(dev, "int8", launch.Value(1), launch.Buffer(x), launch.Buffer(y)),
			"got 0 arguments, want 3":                 axpyKernel.Launch(dev, ""),
		} {
			fails(t, err, gpu.ErrArgument, text)
		}
		holds(t, b, repeat(30, 0)...)
	})
}

// newSized describes y = 100*N + the plan's index, with N compiled in.
func newSized() *launch.Kernel {
	v := variant(`KERNEL run(PTR(int, y), i64 n) {
	if (THREAD < n) AT(int, y)[THREAD] = HUNDREDS + KG_PLAN;
}`, nil)
	constants, passes := []string{"SIZE = N", "HUNDREDS = 100 * $SIZE"}, v.Plans[0].Passes
	v.Plans = []launch.Plan{
		{When: "$items == 1", Constants: constants, Passes: passes},
		{When: "$items == 2", Constants: constants, Passes: passes},
	}
	k := kernel("sized", []launch.Param{{Name: "y", Form: launch.PerItem, Access: launch.Write}}, v)
	k.Sizes = []launch.Size{{Name: "N", Min: 1, Max: 9}}
	return k
}

func TestPlansAndOpenSizes(t *testing.T) {
	k := newSized()
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		skipGo(t, dev)
		y := zeros(dev, 4)
		run := func(n, lo, hi int) error { return k.Launch(dev, "", launch.Value(n), launch.Buffer(y.Slice(lo, hi))) }
		ok(t, run(3, 0, 1), run(5, 1, 2), run(5, 2, 4))
		holds(t, y, 300, 500, 501, 501)
		fails(t, run(5, 0, 3), gpu.ErrUnsupported, "$items == 1, or $items == 2")
	})
}

func TestScratchAndPasses(t *testing.T) {
	v := variant(`KERNEL save(PTR(int, y), i64 n, PTR(int, scratch)) {
	if (THREAD < n) AT(int, scratch)[THREAD] = AT(int, y)[THREAD];
}
KERNEL reverse(PTR(int, y), i64 n, i64 last, PTR(int, scratch)) {
	if (THREAD < n) AT(int, y)[THREAD] = AT(int, scratch)[last - THREAD];
}`, func(c *launch.Call) {
		if y := launch.SliceOf[int32](c, 0); c.Reserve(4 * len(y)) {
			slices.Reverse(y)
		}
	})
	v.Plans = []launch.Plan{{
		Values: []string{"last = $items - 1"}, Scratch: "4 * $items",
		Passes: []launch.Pass{eachItem("save"), {Entry: "save", Block: "1", Groups: "0"}, eachItem("reverse", "$last")},
	}}
	v.Reserves = true
	k := kernel("reverse", []launch.Param{{Name: "y", Form: launch.PerItem, Access: launch.Update}}, v)
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		dev = reopen(t, dev)
		y := upload(dev, 1, 2, 3, 4, 5)
		reverse := func(q gpu.Queue, n int) error { return k.Launch(q, "", launch.Buffer(y.Slice(0, n))) }
		ok(t, reverse(dev, 0), reverse(dev, 2), reverse(stream(t, dev), 3), reverse(dev, 5))
		if stats := dev.Stats(); dev.Info().ID != "go" && (stats.Scratch != 32+16 || stats.InUse != 20) {
			t.Errorf("got %+v, want the scratch of two queues", stats)
		}
		ok(t, dev.SetScratchLimit(19))
		fails(t, reverse(dev, 5), gpu.ErrOutOfMemory, "needs 20 bytes of scratch, and the limit is 19")
		fails(t, dev.SetScratchLimit(-1), gpu.ErrArgument, "negative")
		ok(t, reverse(dev, 4))
		holds(t, y, 1, 2, 4, 5, 3)
	})

	f := newFake()
	dev := f.open(t)
	y := zeros(dev, 1024)
	for n := range 2048 {
		ok(t, k.Launch(dev, "", launch.Buffer(y.Slice(0, n%1024))))
	}
	counted(t, "allocations", &f.allocs, 1+11)
}

func TestDeviceLimits(t *testing.T) {
	v := variant(`KERNEL run(i64 groups, i64 block) {}`, nil)
	v.Plans[0].Passes = []launch.Pass{{Entry: "run", Groups: "groups", Block: "block"}}
	k := kernel("k", []launch.Param{{Name: "groups"}, {Name: "block"}}, v)
	run := func(dev *gpu.Device, groups, block int) error {
		return k.Launch(dev, "", launch.Value(groups), launch.Value(block))
	}
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		skipGo(t, dev)
		fails(t, run(dev, 1<<31, 1), gpu.ErrUnsupported, "limit is 2147483647")
		fails(t, run(dev, 1, 1<<20), gpu.ErrUnsupported, "1048576 threads in a block, and the device's limit is")
	})
	f := newFake()
	f.onLaunch = func(int64, int64, []driver.Arg) error { return errors.New("out of resources") }
	fails(t, run(f.open(t), 1, 512), gpu.ErrUnsupported, "limit as compiled for this device is 256")
}

func TestKernelTakesFewerThreadsThanTheDevice(t *testing.T) {
	smaller := launch.Plan{Constants: []string{"BLOCK = $maxBlock"}, Passes: []launch.Pass{{Entry: "run", Groups: "1", Block: "$BLOCK"}}}
	fixed := launch.Plan{When: "$maxBlock >= 512", Passes: []launch.Pass{{Entry: "run", Groups: "1", Block: "512"}}}
	for want, plans := range map[int64][]launch.Plan{256: {smaller}, 64: {fixed, {Passes: []launch.Pass{{Entry: "run", Groups: "1", Block: "64"}}}}} {
		f, v := newFake(), variant("", nil)
		var blocks []int64
		f.onLaunch = func(_, block int64, _ []driver.Arg) error { blocks = append(blocks, block); return nil }
		v.Plans = plans
		dev, k := f.open(t), kernel("k", nil, v)
		if ok(t, k.Launch(dev, ""), k.Launch(dev, "")); !slices.Equal(blocks, []int64{want, want}) {
			t.Errorf("the blocks were %v, want %d", blocks, want)
		}
		counted(t, "builds", &f.compiles, 2)
	}
}

func TestBuildError(t *testing.T) {
	k := kernel("broken", nil, variant(`KERNEL run(i64 n) {
	n = nonsense;
}`, nil))
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		skipGo(t, dev)
		err := k.Launch(dev, "")
		var build *gpu.BuildError
		if !errors.As(err, &build) || !strings.Contains(build.Log, "nonsense") {
			t.Fatalf("got %#v, want a BuildError with the log", err)
		}
		if text := err.Error(); !strings.HasPrefix(text, "spec.yaml:3: ") || !strings.Contains(text, "nonsense") || strings.Contains(text, "\n") {
			t.Errorf("got %q, want one line about spec.yaml:3", text)
		}
	})
}

func TestParallel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	dev := must(gpu.Open("go"))
	defer func() { ok(t, dev.Close()) }()
	run := func(twin func(*launch.Call)) error {
		return kernel("k", nil, launch.Variant{Twin: twin}).Launch(dev, "")
	}

	visits := make([]int32, 100_003)
	ok(t, run(func(c *launch.Call) {
		c.Parallel(len(visits), 1000, func(lo, hi int) *launch.Fault {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
			return launch.NegativeShift.At(lo + 1)
		})
		c.Fail(launch.BadIndex.At(2))
	}))
	fails(t, dev.Sync(), gpu.ErrFault, "k (spec.yaml:7): negative shift amount")
	if !slices.Equal(visits, repeat(len(visits), 1)) {
		t.Error("not every index was visited once")
	}

	var busy atomic.Int32
	ok(t, run(func(c *launch.Call) {
		c.Reserve(100 << 20)
		c.Parallel(64, 1<<20, func(int, int) *launch.Fault {
			if busy.Add(1) > 2 {
				t.Error("more workers than fit in the scratch limit")
			}
			time.Sleep(time.Millisecond)
			busy.Add(-1)
			return nil
		})
	}))

	ok(t, run(func(c *launch.Call) { c.Parallel(64, 1<<20, func(int, int) *launch.Fault { panic("bug") }) }))
	if err := dev.Sync(); err == nil || !strings.Contains(err.Error(), "k: internal error, please report it: the twin panicked: bug") {
		t.Errorf("got %v, want the worker's panic", err)
	}
}
