package gpu_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestHostBuffersOverlapWork(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		const n, parts = 100_003, 4
		up, work, down := stream(t, dev), stream(t, dev), stream(t, dev)
		in, out, x := must(gpu.AllocHost[int32](dev, n*parts)), must(gpu.AllocHost[int32](dev, n*parts)), zeros(dev, n)
		for round := range int32(3) {
			copy(must(in.Data()), gputest.Make(n*parts, func(i int) int32 { return int32(i) + round }))
			for lo := 0; lo < n*parts; lo += n {
				ok(t, gpu.CopyToDevice(up, x, in.Slice(lo, lo+n)), axpy(work, 2, x, x), gpu.CopyToHost(down, out.Slice(lo, lo+n), x))
			}
			runtime.GC()
			if !slices.Equal(must(out.Data()), gputest.Make(n*parts, func(i int) int32 { return 3 * (int32(i) + round) })) {
				t.Fatalf("round %d is wrong", round)
			}
		}
		data := must(out.Slice(1, 2).Data())
		ok(t, out.Free(), out.Free(), in.Free())
		if !slices.Equal(data, []int32{9}) || cap(data) != 1 {
			t.Errorf("after Free the slice is %v, with room for %d", data, cap(data))
		}
	})
}

func TestHostBufferKeepsAFaultUntilOverwritten(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		h, y := must(gpu.AllocHost[int32](dev, 1)), zeros(dev, 1)
		ok(t, gather(dev, upload(dev, 7), upload(dev, 1), y), gpu.CopyToHost(dev, h, y))
		fails(t, second(h.Data()), gpu.ErrFault, "index out of range")
		fails(t, second(h.Data()), gpu.ErrFault, "index out of range")
		ok(t, gpu.CopyToHost(dev, h, upload(dev, 8)), second(h.Data()), gpu.CopyToHost(dev, h, y), h.Clear())
		must(h.Data())[0] += 5
		ok(t, gpu.CopyToDevice(dev, y, h))
		holds(t, y, 5)
	})
}

func TestHostBufferErrors(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		h, empty := must(gpu.AllocHost[int32](dev, 2)), must(gpu.AllocHost[int32](dev, 0))
		ok(t, gpu.CopyToHost(dev, empty, zeros(dev, 0)), second(empty.Data()), empty.Free())
		fails(t, second(gpu.AllocHost[int32](dev, -1)), gpu.ErrArgument, "negative")
		fails(t, second(gpu.AllocHost[int32](dev, 1<<50)), gpu.ErrOutOfMemory, "host buffers")
		fails(t, gpu.CopyToDevice(dev, zeros(dev, 3), h), gpu.ErrArgument, "want 2")
		fails(t, gpu.CopyToHost(dev, nil, zeros(dev, 2)), gpu.ErrArgument, "nil")
		other := reopen(t, dev)
		fails(t, gpu.CopyToHost(other, h, zeros(other, 2)), gpu.ErrArgument, "another device")
		fails(t, h.Slice(0, 1).Free(), gpu.ErrArgument, "view")
		ok(t, h.Free())
		fails(t, second(h.Data()), gpu.ErrArgument, "freed")
	})
}
