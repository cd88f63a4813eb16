package gpu_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/host"
)

// A fake poses as a CUDA device that runs no kernels, and counts calls.
type fake struct {
	driver.Device // the Go device, for memory
	traits        driver.Traits

	refuseBinaries    bool
	captures          bool
	onLaunch          func(groups, block int64, args []driver.Arg) error
	onWait, onCompile func()
	lastWrite         []byte

	allocs, frees, compiles, loads, records, releases, awaits, waits atomic.Int64
	graphs, graphLaunches, graphReleases                             atomic.Int64
	queues, closes                                                   atomic.Int64 // those that are open, and the device's
}

func newFake() *fake {
	return &fake{
		Device: must(must(host.List())[0].Open()),
		traits: driver.Traits{API: driver.CUDA, Memory: 64 << 20, Units: 4, MaxBlock: 1024, MaxShared: 48 << 10, MaxGroups: 1<<31 - 1},
	}
}

func (f *fake) open(t testing.TB) *gpu.Device {
	dev := must(gpu.OpenBackend(f))
	t.Cleanup(func() {
		ok(t, dev.Close())
		if f.allocs.Load() != f.frees.Load() || f.records.Load() != f.releases.Load() {
			t.Errorf("freed %d of %d allocations and %d of %d events", f.frees.Load(), f.allocs.Load(), f.releases.Load(), f.records.Load())
		}
	})
	return dev
}

func (f *fake) Close() error { return count(&f.closes, 1) }

func (f *fake) Traits() driver.Traits { return f.traits }

func (f *fake) Alloc(bytes int64) (driver.Memory, error) {
	memory, err := f.Device.Alloc(bytes)
	memory.Handle = uintptr(f.allocs.Add(1)) << 32
	return memory, err
}

func (f *fake) Free(driver.Memory) error { return count(&f.frees, 1) }

func (f *fake) Write(dst driver.Address, src []byte) error {
	f.lastWrite = src
	return f.Device.Write(dst, src)
}

func (f *fake) Compile(driver.Program) (driver.Module, error) {
	f.compiles.Add(1)
	if f.onCompile != nil {
		f.onCompile()
	}
	time.Sleep(time.Millisecond) // lets other goroutines pile up
	return fakeModule{}, nil
}

func (f *fake) Load(_ driver.Program, binary []byte) (driver.Module, error) {
	if f.refuseBinaries || string(binary) != "binary" {
		return nil, errors.New("bad binary")
	}
	f.loads.Add(1)
	return fakeModule{}, nil
}

func (f *fake) NewQueue(slots int) (driver.Queue, error) {
	f.queues.Add(1)
	q := &fakeQueue{must(f.Device.NewQueue(slots)), f}
	if f.captures {
		return capturingQueue{q}, nil
	}
	return q, nil
}

type fakeModule struct{}

func (fakeModule) Function(string) (driver.Function, error) {
	return driver.Function{MaxBlock: 256}, nil
}
func (fakeModule) Binary() ([]byte, error) { return []byte("binary"), nil }
func (fakeModule) Release() error          { return nil }

type fakeQueue struct {
	driver.Queue
	fake *fake
}

func (q *fakeQueue) Launch(_ driver.Function, groups, block int64, args []driver.Arg) error {
	if q.fake.onLaunch == nil {
		return nil
	}
	return q.fake.onLaunch(groups, block, args)
}

func (q *fakeQueue) Release() error { return count(&q.fake.queues, -1) }

func (q *fakeQueue) Record(timed bool) (driver.Event, error) {
	q.fake.records.Add(1)
	return fakeEvent{must(q.Queue.Record(timed)), q.fake}, nil
}

func (q *fakeQueue) Await(e driver.Event) error {
	q.fake.awaits.Add(1)
	return q.Queue.Await(e.(fakeEvent).Event)
}

type capturingQueue struct{ *fakeQueue }

func (capturingQueue) BeginCapture() error { return nil }

func (q capturingQueue) EndCapture() (driver.Graph, error) {
	q.fake.graphs.Add(1)
	return &fakeGraph{q.fake}, nil
}

func (q capturingQueue) LaunchGraph(driver.Graph) error { return count(&q.fake.graphLaunches, 1) }

type fakeGraph struct{ fake *fake }

func (g *fakeGraph) Release() error { return count(&g.fake.graphReleases, 1) }

type fakeEvent struct {
	driver.Event
	fake *fake
}

func (e fakeEvent) Wait() error {
	e.fake.waits.Add(1)
	if e.fake.onWait != nil {
		e.fake.onWait()
	}
	return e.Event.Wait()
}

func (e fakeEvent) Release() error { return count(&e.fake.releases, 1) }

// count is a call that succeeds and does nothing else.
func count(calls *atomic.Int64, step int64) error {
	calls.Add(step)
	return nil
}

func counted(t *testing.T, what string, calls *atomic.Int64, want int64) {
	t.Helper()
	if got := calls.Load(); got != want {
		t.Errorf("%d %s, want %d", got, what, want)
	}
}
