package gpu_test

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestOpen(t *testing.T) {
	infos := gpu.Devices()
	last := slices.IndexFunc(infos, func(info gpu.DeviceInfo) bool { return info.ID == "go" })
	for i, info := range infos {
		if usable := info.Err == nil; usable != (i <= last) || usable && (info.Name == "" || info.Memory <= 0) {
			t.Errorf("entry %d is %+v, with the Go device at %d", i, info, last)
		}
		if info.Err != nil {
			_, err := gpu.Open(info.ID)
			fails(t, err, gpu.ErrNoDevice, info.Err.Error())
		}
	}
	for variable, want := range map[string]string{"": infos[0].ID, "go": "go"} {
		t.Setenv("KERNGEN_DEVICE", variable)
		dev := must(gpu.Open(""))
		if got := dev.Info().ID; got != want {
			t.Errorf("KERNGEN_DEVICE=%s opened %s, want %s", variable, got, want)
		}
		ok(t, dev.Close())
	}
	for _, name := range []string{"metal", "cuda:99", "opencl:99", "opencl:", "opencl:-1", "go:0", ":0"} {
		_, err := gpu.Open(name)
		fails(t, err, gpu.ErrNoDevice, name)
	}
	t.Setenv("KERNGEN_DEVICE", "metal")
	_, err := gpu.Open("")
	fails(t, err, gpu.ErrNoDevice, "KERNGEN_DEVICE")
}

func TestUseAfterClose(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		dev = reopen(t, dev)
		s := must(dev.NewStream())
		x, y := upload(s, 1, 2), zeros(s, 2)
		pages := batch(s, x)
		ok(t, axpy(s, 3, x, y), s.Close(), s.Close())
		fails(t, axpy(s, 3, x, y), gpu.ErrArgument, "stream is closed")
		fails(t, s.Sync(), gpu.ErrArgument, "stream is closed")
		fails(t, second(gpu.Record(s, func(gpu.Queue) error { return nil })), gpu.ErrArgument, "stream is closed")
		holds(t, y, 3, 6)

		open := must(dev.NewStream())
		ok(t, axpy(open, 3, x, y), dev.Close(), dev.Close(), open.Close(), x.Free(), pages.Free())
		for _, err := range []error{
			axpy(dev, 3, x, y), dev.Sync(), open.Sync(), y.Write([]int32{1, 2}), gpu.Fill(dev, y, 1), gpu.Copy(dev, y, y),
			dev.SetScratchLimit(1), second(y.Download()), second(dev.NewStream()), second(gpu.Alloc[int8](dev, 1)),
			second(gpu.NewBatch(dev, y)), second(gpu.Time(dev, func() error { return nil })),
		} {
			fails(t, err, gpu.ErrArgument, "device is closed")
		}
	})
}

func second[T any](_ T, err error) error { return err }

func TestCloseWithWorkInFlight(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		for round := range 3 {
			dev := reopen(t, dev)
			shared := zeros(dev, 1<<14)
			ok(t, axpy(dev, 0, shared, shared))
			work := func() error {
				s, err := dev.NewStream()
				if err != nil {
					return err
				}
				y, err := gpu.Alloc[int32](s, shared.Len())
				if err != nil {
					return err
				}
				return errors.Join(axpy(s, 1, shared, y), second(y.Download()), y.Free(), s.Close())
			}
			var wg sync.WaitGroup
			for range 8 {
				wg.Go(func() {
					err := work()
					for err == nil {
						err = work()
					}
					fails(t, err, gpu.ErrArgument, "")
				})
			}
			time.Sleep(10 * time.Millisecond)
			if round == 0 {
				ok(t, shared.Free())
			}
			ok(t, dev.Close())
			wg.Wait()
		}
	})
}

// Goroutines move between threads, and share one kernel's arguments.
func TestManyGoroutines(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		queues := []gpu.Queue{dev, stream(t, dev), stream(t, dev)}
		ones, total := upload(dev, repeat(100, 1)...), zeros(dev, 100)
		var wg sync.WaitGroup
		for id := range int32(64) {
			wg.Go(func() {
				for round := range int32(10) {
					q := queues[(id+round)%3]
					y := zeros(q, 100)
					runtime.Gosched()
					if err := errors.Join(axpy(q, id, ones, y), axpy(q, 1, y, total)); err != nil {
						t.Error(err)
					}
					runtime.Gosched()
					holds(t, y, repeat(100, id)...)
				}
			})
		}
		wg.Wait()
		holds(t, total, repeat(100, 10*63*64/2)...)
	})
}

func TestStreamsAreOrderedByBuffers(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		const n = 1 << 20
		a, b := stream(t, dev), stream(t, dev)
		x, y := zeros(a, n), zeros(b, n)
		for i := range int32(20) { // each follows a write, and the next fill a read
			ok(t, gpu.Fill(a, x, i), axpy(b, 1, x, y))
		}
		ok(t, x.Write(repeat(n, 1000)), axpy(a, 1, x, y), x.Free())
		holds(t, y, repeat(n, 1190)...)
	})
}

func TestWaitsOnlyWhereNeeded(t *testing.T) {
	f := newFake()
	dev := f.open(t)
	s := stream(t, dev)
	x, y, z := upload(dev, 1), upload(dev, 2), upload(dev, 3)
	ok(t, axpy(dev, 1, x, y), axpy(s, 1, x, z), x.Read([]int32{0}))
	counted(t, "events for sharing an input", &f.records, 0)

	ok(t, axpy(s, 1, y, z), axpy(s, 1, y, z))
	counted(t, "waits between queues", &f.awaits, 1)
	ok(t, y.Read([]int32{0}), y.Read([]int32{0}))
	counted(t, "events", &f.records, 1)
	counted(t, "waits of the host", &f.waits, 1)
}

func TestWaitingBlocksNobodyElse(t *testing.T) {
	f := newFake()
	dev := f.open(t)
	x, y := zeros(dev, 1), upload(dev, 1)
	f.onWait = func() { ok(t, gpu.Fill(dev, y, 2)) } // deadlocks if the device is locked
	ok(t, x.Read([]int32{0}), dev.Sync(), gpu.Fill(dev, x, 1), x.Free(), dev.ReleaseMemory())
	f.onWait = nil
	counted(t, "waits", &f.waits, 3)
}

func TestTime(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		x := zeros(dev, 1<<20)
		ok(t, axpy(dev, 1, x, x), dev.Sync())
		start := time.Now()
		elapsed := must(gpu.Time(dev, func() error { return axpy(dev, 1, x, x) }))
		if wall := time.Since(start); elapsed <= 0 || elapsed > wall+time.Millisecond {
			t.Errorf("took %v on the device and %v in all", elapsed, wall)
		}
		failure := errors.New("failure")
		fails(t, second(gpu.Time(dev, func() error { return failure })), failure, "")

		own := reopen(t, dev)
		fails(t, second(gpu.Time(own, own.Close)), gpu.ErrArgument, "closed")
	})
}

var (
	nowhere *int
	zero    int
)

func TestGoKeepsItsSignalHandlers(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		x := upload(dev, 1)
		ok(t, axpy(dev, 1, x, x))
		holds(t, x, 2)
		for _, crash := range []func(){func() { *nowhere = 1 }, func() { zero = 1 / zero }} {
			if _, isRuntimeError := recovered(crash).(runtime.Error); !isRuntimeError {
				t.Error("no run-time panic")
			}
		}
	})
}

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}
