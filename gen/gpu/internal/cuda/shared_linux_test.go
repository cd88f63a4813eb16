package cuda_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/cuda"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// From testdata/driver.c.
const reserved, page = 1 << 24, 1 << 21

func open(t *testing.T) *gpu.Device {
	cuda.Control(t, "take_races")
	dev, err := gpu.Open("cuda")
	gputest.Need(t, err)
	t.Cleanup(func() { gputest.Must(t, dev.Close()) })
	return dev
}

// must turns an error into a panic, so that set-up reads as plain expressions.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNewerNVRTCMakesTheDeviceUnusable(t *testing.T) {
	if !gputest.IsChild() {
		open(t)
		gputest.Rerun(t, "^"+t.Name()+"$", "STAND_IN_RELEASE=10020", "KERNGEN_DEVICE=")
		return
	}
	cuda.Control(t, "take_races")
	_, err := gpu.Open("cuda")
	gputest.Fails(t, err, gpu.ErrNoDevice, "a driver for CUDA 10.2 cannot load code from NVRTC 1")
	if dev, err := gpu.Open(""); err != nil || strings.HasPrefix(dev.Info().ID, "cuda") {
		t.Errorf("got %v, %v; want the next device", dev.Info(), err)
	}
}

// takeTurns has other code write x on a default stream between uses of each kind.
func takeTurns(t *testing.T, dev *gpu.Device, x *gpu.Buffer[int32]) {
	stream := must(dev.NewStream())
	defer func() { gputest.Must(t, stream.Sync()) }() // so that the pool may hand x out again
	steps := must(gpu.Record(dev, func(q gpu.Queue) error { return errors.Join(gpu.Fill(q, x, 1), gpu.Fill(q, x, 2)) }))
	for name, use := range map[string]func() error{
		"Fill":           func() error { return gpu.Fill(dev, x, 1) },
		"another stream": func() error { return gpu.Fill(stream, x, 1) },
		"Read":           func() error { return x.Read(make([]int32, x.Len())) },
		"Write":          func() error { return x.Write(make([]int32, x.Len())) },
		"Replay":         func() error { return steps.Replay(stream) },
		"WithCUDA": func() error {
			return gpu.WithCUDA(dev, func(stream uintptr) error { cuda.Control(t, "write_on_stream", stream); return nil }, x)
		},
	} {
		const legacy, perThread = 1, 2
		cuda.Control(t, "write_on_stream", legacy)
		gputest.Must(t, use())
		cuda.Control(t, "write_on_stream", perThread)
		if races := int32(cuda.Control(t, "take_races")); races != 0 {
			t.Errorf("%s: %d races with the default stream", name, races)
		}
	}
}

func TestWrappedMemoryIsOrderedWithTheDefaultStream(t *testing.T) {
	dev := open(t)
	cuda.Control(t, "watch", reserved)
	x := must(gpu.WrapCUDA[int32](dev, reserved, 4))
	takeTurns(t, dev, x)

	cuda.Control(t, "set_other_code_captures", 1)
	gputest.Fails(t, gpu.Fill(dev, x, 1), gpu.ErrUnsupported, "captures a blocking stream")
	cuda.Control(t, "set_other_code_captures", 0)
}

func TestPointerIsOrderedAndOutlivesCollection(t *testing.T) {
	dev := open(t)
	cuda.Control(t, "watch_next_allocation")
	x := must(gpu.Alloc[int32](dev, 4)) // whose zeros are still to be written
	pointer := must(x.CUDAPointer())
	takeTurns(t, dev, x)

	gputest.Must(t, x.Free())
	x = must(gpu.Alloc[int32](dev, 4))
	if again, err := x.CUDAPointer(); err != nil || again != pointer || int32(cuda.Control(t, "take_races")) != 0 {
		t.Errorf("got %#x, %v; want %#x reused after the default stream's work", again, err, pointer)
	}
	for range 5 {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	x = must(gpu.Alloc[int32](dev, 4))
	if other, err := x.CUDAPointer(); err != nil || other == pointer {
		t.Errorf("got %#x, %v; want memory that no pointer still names", other, err)
	}
}

func TestOtherBuffersPayNothingForTheDefaultStream(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	dev := open(t)
	shared := must(gpu.WrapCUDA[int32](dev, reserved, 4))
	own := must(gpu.Alloc[int32](dev, 1))
	gputest.Must(t, gpu.Fill(dev, shared, 1))
	cuda.Control(t, "take_calls")
	gputest.Must(t, gpu.Fill(dev, own, 1))
	if calls := int32(cuda.Control(t, "take_calls")); calls != 3 {
		t.Errorf("%d calls, want the fill and two for the context", calls)
	}
}

func TestWrappedRangeMustBeMapped(t *testing.T) {
	dev := open(t)
	_, err := gpu.WrapCUDA[int8](dev, reserved+8, 3*page)
	gputest.Fails(t, err, gpu.ErrArgument, "only the first 4194296 are mapped")
	_, err = gpu.WrapCUDA[int8](dev, reserved+2*page, 1)
	gputest.Fails(t, err, gpu.ErrArgument, "only the first 0 are mapped")
	_ = must(gpu.WrapCUDA[int8](dev, reserved, 2*page))
}

func TestCloseFromWork(t *testing.T) {
	dev := open(t)
	stream := must(dev.NewStream())
	idle := must(dev.NewStream())
	closed := make(chan error, 1)
	gputest.Must(t, gpu.WithCUDA(stream, func(uintptr) error {
		gputest.Fails(t, stream.Close(), gpu.ErrArgument, "WithCUDA")
		gputest.Fails(t, dev.Close(), gpu.ErrArgument, "WithCUDA")
		return idle.Close()
	}))
	_ = gpu.WithCUDA(stream, func(uintptr) error { // it fails if Close has begun by its end
		go func() { closed <- dev.Close() }()
		time.Sleep(10 * time.Millisecond)
		if len(closed) > 0 {
			t.Error("another goroutine's Close did not wait")
		}
		return nil
	})
	gputest.Must(t, <-closed)
}
