package gpu_test

import (
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestThousandsOfStreamsHaveAFlatCost(t *testing.T) {
	const count = 2000
	var kept []buffer // freeing many would drain the streams, which then need no wait
	for name, use := range map[string]func(q gpu.Queue, x, y buffer, pages *gpu.Batch[int32]) error{
		"writes": func(q gpu.Queue, x, _ buffer, _ *gpu.Batch[int32]) error { return gpu.Fill(q, x, 1) },
		"reads": func(q gpu.Queue, x, _ buffer, _ *gpu.Batch[int32]) error {
			kept = append(kept, zeros(q, 1))
			return axpy(q, 1, x, kept[len(kept)-1])
		},
		"a batch and its page": func(q gpu.Queue, x, y buffer, pages *gpu.Batch[int32]) error {
			return errors.Join(divide(q, pages, pages), axpy(q, 1, x, y))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake()
			dev := f.open(t)
			x, y := zeros(dev, 1), zeros(dev, 1)
			pages := batch(dev, x)
			for range count {
				ok(t, use(stream(t, dev), x, y, pages))
			}
			ok(t, gpu.Fill(dev, x, 2))
			if got := f.awaits.Load(); got < count || got > 3*count {
				t.Errorf("%d waits between %d streams", got, count)
			}
		})
	}
}

func TestDroppedStreamsKeepTheirOrder(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		const count = 2000
		one, total := upload(dev, 1), zeros(dev, 1)
		for i := range count {
			if ok(t, axpy(must(dev.NewStream()), 1, one, total)); i%250 == 0 {
				runtime.GC()
			}
		}
		holds(t, total, count)
	})
}

// collectUntil reports whether the condition comes to hold.
func collectUntil(limit time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(limit); !condition() && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		runtime.GC()
	}
	return condition()
}

func TestDroppedStreamsAreCollected(t *testing.T) {
	f := newFake()
	dev := f.open(t)
	x, kept := zeros(dev, 1), stream(t, dev)
	for range 100 {
		ok(t, gpu.Fill(must(dev.NewStream()), x, 1))
	}
	collectUntil(10*time.Second, func() bool { return f.queues.Load() == 2 })
	counted(t, "queues", &f.queues, 2)
	ok(t, gpu.Fill(kept, x, 7))
	holds(t, x, 7)
}

func TestDroppedDeviceLastsAsLongAsItsParts(t *testing.T) {
	for name, part := range map[string]func(*gpu.Device) any{
		"view":        func(dev *gpu.Device) any { return zeros(dev, 2).Slice(0, 1) },
		"stream":      func(dev *gpu.Device) any { return must(dev.NewStream()) },
		"host buffer": func(dev *gpu.Device) any { return must(gpu.AllocHost[int8](dev, 1)) },
		"batch":       func(dev *gpu.Device) any { return batch(dev) },
		"sequence":    func(dev *gpu.Device) any { return must(gpu.Record(dev, func(gpu.Queue) error { return nil })) },
	} {
		f := newFake()
		dev := must(gpu.OpenBackend(f))
		ok(t, axpy(dev, 1, zeros(dev, 1), zeros(dev, 1)))
		held, closed := part(dev), func() bool { return f.closes.Load() > 0 }
		if collectUntil(20*time.Millisecond, closed) {
			t.Errorf("the device closed under a %s", name)
		}
		runtime.KeepAlive(held)
		if !collectUntil(10*time.Second, closed) {
			t.Errorf("the device outlived its last %s", name)
		}
	}
}
