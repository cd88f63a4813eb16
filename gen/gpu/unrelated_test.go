package gpu_test

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/host"
	"github.com/kerngen/kerngen/gen/gpu/launch"
)

// A smallDevice is the Go device with 64 MiB.
type smallDevice struct{ driver.Device }

func (d smallDevice) Traits() driver.Traits {
	traits := d.Device.Traits()
	traits.Memory = 64 << 20
	return traits
}

func openSmall(t *testing.T) *gpu.Device {
	dev := must(gpu.OpenBackend(smallDevice{must(must(host.List())[0].Open())}))
	t.Cleanup(func() { ok(t, dev.Close()) })
	return dev
}

func calling(work func()) *launch.Kernel {
	return kernel("k", []launch.Param{{Name: "y", Form: launch.Table, Access: launch.Update}}, variant("", func(*launch.Call) { work() }))
}

// stall launches a kernel on y that lasts as long as the test.
func stall(t *testing.T, q gpu.Queue, y buffer) {
	ok(t, calling(func() { <-t.Context().Done() }).Launch(q, "", launch.Buffer(y)))
}

func wantReturn(t *testing.T, what string, call func() error) {
	t.Helper()
	returned := make(chan error, 1)
	go func() { returned <- call() }()
	select {
	case err := <-returned:
		ok(t, err)
	case <-time.After(20 * time.Second):
		t.Errorf("%s waits for unrelated work", what)
	}
}

func TestStalledStreamsHoldUpNoOthers(t *testing.T) {
	dev := openSmall(t)
	stalled, other := must(dev.NewStream()), must(dev.NewStream())
	shared, large, empty := zeros(stalled, 4), zeros(stalled, 5<<18), zeros(stalled, 0)
	ok(t, gpu.Fill(stalled, shared, 1))
	printing := calling(func() {})
	printing.Prints = []launch.Print{{Format: "unused"}}
	stall(t, stalled, large)
	for range 256 {
		ok(t, printing.Launch(stalled, "", launch.Buffer(empty)))
	}
	go large.Download() //nolint:errcheck // it may come after Free
	time.Sleep(10 * time.Millisecond)
	wantReturn(t, "Free", func() error { return errors.Join(large.Free(), empty.Free()) })
	wantReturn(t, "a launch", func() error {
		y := zeros(other, 4)
		return errors.Join(axpy(other, 1, shared, y), printing.Launch(other, "", launch.Buffer(y)), other.Sync())
	})
	wantReturn(t, "Read", func() error { return shared.Read(make([]int32, 4)) })
}

func TestDroppedBuffersOfQueuedWork(t *testing.T) {
	dev, slow := openSmall(t), calling(func() { time.Sleep(3 * time.Millisecond) })
	for range 100 {
		ok(t, slow.Launch(dev, "", launch.Buffer(zeros(dev, 1<<19))))
	}
}

func TestFreedMemoryBoundsQueuedWork(t *testing.T) {
	dev, slow := openSmall(t), calling(func() { time.Sleep(3 * time.Millisecond) })
	stream := must(dev.NewStream())
	for range 20 {
		y := zeros(dev, 1<<19)
		ok(t, slow.Launch(stream, "", launch.Buffer(y)), y.Free())
		if kept := dev.Stats().Pooled; kept > 16<<20 {
			t.Fatalf("queued work keeps %d bytes", kept)
		}
	}
}

// keepBusy repeats work in a goroutine until the function that it returns is called.
func keepBusy(work func(turn int)) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for turn := 0; !stopped.Load(); turn++ {
			work(turn)
		}
	})
	return func() { stopped.Store(true); running.Wait() }
}

func TestConcurrentTransfersAreWhole(t *testing.T) {
	const n = 1 << 16
	dev, values := openSmall(t), [][]int32{repeat(n, 1), repeat(n, 2)}
	x, y := zeros(dev, n), zeros(dev, n)
	defer keepBusy(func(turn int) { ok(t, x.Write(values[turn%2])) })()
	for range 100 {
		ok(t, gpu.Copy(dev, y, x))
		for _, b := range []buffer{x, y} {
			if got := must(b.Download()); slices.Min(got) != slices.Max(got) {
				t.Fatal("a buffer holds parts of two writes")
			}
		}
	}
}

func TestReleaseMemoryEndsUnderLoad(t *testing.T) {
	dev, slow := openSmall(t), calling(func() { time.Sleep(5 * time.Millisecond) })
	for range 8 {
		stream := must(dev.NewStream())
		defer keepBusy(func(int) {
			y := zeros(stream, 16)
			ok(t, slow.Launch(stream, "", launch.Buffer(y)), y.Free(), stream.Sync())
		})()
		time.Sleep(time.Millisecond)
	}
	wantReturn(t, "ReleaseMemory", dev.ReleaseMemory)
}
