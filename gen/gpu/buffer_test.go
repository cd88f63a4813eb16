package gpu_test

import (
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestFillAndCopyAtAnyOffset(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		fillAndCopy(t, dev, true)
		fillAndCopy(t, dev, int8(-3))
		fillAndCopy(t, dev, gpu.ToFloat16(1.234))
		fillAndCopy(t, dev, float32(1.234))
		fillAndCopy(t, dev, int64(-1))
		fillAndCopy(t, dev, math.Pi)
	})
}

func fillAndCopy[T gpu.Element](t *testing.T, dev *gpu.Device, value T) {
	for _, n := range []int{0, 1, 7, 100_003} {
		b, want := must(gpu.Alloc[T](dev, 2*n+9)), make([]T, 2*n+9)
		ok(t, gpu.Fill(dev, b.Slice(3, 3+n), value), gpu.Copy(dev, b.Slice(n+5, 2*n+7), b.Slice(2, n+4)))
		copy(want[3:], slices.Repeat([]T{value}, n))
		copy(want[n+5:], want[2:n+4])
		holds(t, b, want...)
		ok(t, b.Free())
	}
}

func TestViews(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		b := upload(dev, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)
		view := b.Slice(1, 8)
		ok(t, axpy(dev, 1, view, view), view.Slice(5, 7).Write([]int32{-1, -2}))
		holds(t, b, 0, 2, 4, 6, 8, 10, -1, -2, 8, 9)
		holds(t, view.Slice(1, 3), 4, 6)
		holds(t, b.Slice(10, 10))
		for _, bounds := range [][2]int{{-1, 0}, {3, 2}, {0, 8}} {
			if recovered(func() { view.Slice(bounds[0], bounds[1]) }) == nil {
				t.Errorf("Slice%v did not panic", bounds)
			}
		}

		fails(t, view.Read(make([]int32, 8)), gpu.ErrArgument, "has 8 elements, want 7")
		fails(t, view.Write(nil), gpu.ErrArgument, "has 0 elements, want 7")
		fails(t, gpu.Copy(dev, view, b), gpu.ErrArgument, "has 7 elements, want 10")
		fails(t, gpu.Copy(dev, view, b.Slice(0, 7)), gpu.ErrArgument, "overlaps")
		fails(t, gpu.Fill(reopen(t, dev), b, 1), gpu.ErrArgument, "another device")
		fails(t, b.Slice(0, 10).Free(), gpu.ErrArgument, "view")
		ok(t, gpu.Copy(dev, view, b.Slice(1, 8)), b.Free(), b.Free())
		fails(t, second(view.Download()), gpu.ErrArgument, "freed")
	})
}

func TestHostMemoryIsNotRetained(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		data := []int32{4, 5}
		b := must(gpu.Upload(dev, data))
		clear(data)
		runtime.GC()
		holds(t, b, 4, 5)
	})
}

func TestAllocZeroesReusedMemory(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		for range 5 {
			b := zeros(dev, 1001)
			holds(t, b, repeat(1001, 0)...)
			ok(t, gpu.Fill(dev, b, -1), b.Free())
		}
	})
}

func TestAbsurdSizes(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		fails(t, second(gpu.Alloc[int64](dev, -1)), gpu.ErrArgument, "negative")
		for _, n := range []int{1 << 45, 1 << 61, math.MaxInt} {
			fails(t, second(gpu.Alloc[int64](dev, n)), gpu.ErrOutOfMemory, "bytes")
		}
		holds(t, upload(dev, 1), 1)
	})
}

func TestDroppedBuffersMakeRoom(t *testing.T) {
	f := newFake()
	dev := f.open(t)
	const third = 20 << 20
	view, page := must(gpu.Alloc[int8](dev, third)).Slice(0, 1), must(gpu.NewBatch(dev, must(gpu.Alloc[int8](dev, third))))
	for range 10 {
		must(gpu.Alloc[int8](dev, third))
	}
	fails(t, second(gpu.Alloc[int8](dev, 2*third)), gpu.ErrOutOfMemory, "in use")
	holds(t, view, 0)
	runtime.KeepAlive(page)
}

func TestDroppedBuffersAreFreed(t *testing.T) {
	f := newFake()
	dev := f.open(t)
	ok(t, axpy(dev, 1, zeros(dev, 4), zeros(dev, 4)))
	ok(t, divide(dev, batch(dev, zeros(dev, 4)), batch(dev, zeros(dev, 4))))
	collectUntil(10*time.Second, func() bool { ok(t, dev.ReleaseMemory()); return f.frees.Load() == f.allocs.Load() })
	counted(t, "frees", &f.frees, f.allocs.Load())
}

func TestFreedMemoryIsReusedWithoutWaiting(t *testing.T) {
	f := newFake()
	dev := f.open(t)
	for range 100 {
		x := zeros(dev, 1000)
		ok(t, axpy(dev, 1, x, x), x.Free())
	}
	counted(t, "allocations", &f.allocs, 1)
	counted(t, "waits", &f.waits, 0)

	// Another queue gets the memory only once that work is done.
	other := stream(t, dev)
	held := zeros(other, 1000)
	ok(t, dev.Sync(), zeros(other, 1000).Free(), held.Free())
	counted(t, "allocations", &f.allocs, 2)
	counted(t, "waits between queues", &f.awaits, 0)
	ok(t, dev.ReleaseMemory())
	counted(t, "frees", &f.frees, 2)
}

func TestPoolIsBoundedAndMakesRoom(t *testing.T) {
	f := newFake()
	dev := f.open(t)
	for i := range 20 {
		ok(t, must(gpu.Alloc[int8](dev, 1<<20-i)).Free())
	}
	collectUntil(10*time.Second, func() bool { return f.frees.Load() >= 16 })
	counted(t, "frees", &f.frees, 16) // a sixteenth of 64 MiB stays
	ok(t, must(gpu.Alloc[int8](dev, 64<<20)).Free(), dev.ReleaseMemory())
	counted(t, "frees", &f.frees, 21)
}

func TestReusedMemoryStartsClean(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		const n = 1 << 16
		a, b := stream(t, dev), stream(t, dev)
		table, ones := upload(dev, 7), upload(dev, repeat(n, 1)...)
		for range 20 {
			x := zeros(a, n)
			ok(t, gather(a, table, ones, x), axpy(a, 3, ones, x), x.Free()) // which faults
			y := zeros(b, n)
			ok(t, axpy(b, 2, ones, y))
			holds(t, y, repeat(n, 2)...)
			ok(t, y.Free())
		}
	})
}
