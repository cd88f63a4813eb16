package gpu_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// planned has a plan for a CPU, and others by the size N, the item count and the alignment.
func planned() *launch.Kernel {
	v := variant(`KERNEL run(PTR(int, y), i64 n) { if (THREAD < n) AT(int, y)[THREAD] = KG_PLAN; }`, func(*launch.Call) {})
	v.Sizes, v.Plans = []int{0}, nil
	for _, when := range []string{"N > 5", "$items > 100", "$aligned % 2", "", "$items > 1"} {
		v.Plans = append(v.Plans, launch.Plan{When: when, Constants: []string{"N = N"}, Passes: []launch.Pass{eachItem("run")}})
	}
	k := kernel("planned", []launch.Param{{Name: "y", Form: launch.PerItem, Access: launch.Write}}, v)
	k.Sizes, k.Rules = []launch.Size{{Name: "N", Min: 1, Max: 9}}, []launch.Rule{{Holds: "N != 8", Says: "N must not be 8"}}
	return k
}

func TestPrepare(t *testing.T) {
	t.Setenv("KERNGEN_CACHE", "off")
	k := planned()
	run := func(q gpu.Queue, n int, y buffer) error { return k.Launch(q, "", launch.Value(n), launch.Buffer(y)) }
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		dev = reopen(t, dev)
		y := upload(dev, repeat(200, -1)...)
		ok(t, gpu.Prepare(t.Context(), dev, func(q gpu.Queue) error {
			return errors.Join(run(q, 2, nil), run(q, 2, y), run(q, 7, y), gpu.Fill(q, y, 9))
		}))
		holds(t, y, repeat(200, -1)...)
		prepared := dev.Stats()
		if want := map[bool]int64{false: 4}[dev.Info().ID == "go"]; prepared.Compiles != want || prepared.Launches != 0 {
			t.Errorf("got %+v, want %d compiles", prepared, want)
		}
		ok(t, run(dev, 2, y), run(dev, 2, y.Slice(0, 8)), run(dev, 2, y.Slice(1, 8)), run(dev, 7, y), dev.Sync())
		if now := dev.Stats(); now.Compiles != prepared.Compiles || now.Launches != 4 {
			t.Errorf("got %+v after %+v", now, prepared)
		}
		fails(t, gpu.Prepare(t.Context(), dev, func(q gpu.Queue) error { return run(q, 10, nil) }), gpu.ErrArgument, "N is 10")
		fails(t, gpu.Prepare(t.Context(), dev, func(q gpu.Queue) error { return run(q, 8, nil) }), gpu.ErrArgument, "N is 8")
		ok(t, gpu.Prepare(t.Context(), dev, gpu.Queue.Sync))
	})
}

func TestPrepareIsConcurrentAndCanBeGivenUp(t *testing.T) {
	t.Setenv("KERNGEN_CACHE", "off")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	f, k := newFake(), planned()
	ctx, cancel := context.WithCancel(t.Context())
	var started atomic.Int64
	finish := make(chan struct{})
	f.onCompile = func() {
		if started.Add(1) == 2 {
			cancel()
		}
		<-finish
	}
	dev := f.open(t)
	fails(t, gpu.Prepare(ctx, dev, func(q gpu.Queue) error { return k.Launch(q, "", launch.Value(1), launch.Buffer[int32](nil)) }), context.Canceled)
	close(finish)
	ok(t, dev.Close())
	counted(t, "compiles", &f.compiles, 2)
}

// writing returns a kernel with these plans, and a function that launches it with no buffer.
func writing(plans ...launch.Plan) (*launch.Kernel, func(gpu.Queue) error) {
	v := variant("x", nil)
	v.Plans = plans
	k := kernel("k", []launch.Param{{Name: "y", Form: launch.PerItem, Access: launch.Write}}, v)
	return k, func(q gpu.Queue) error { return k.Launch(q, "", launch.Buffer[int32](nil)) }
}

// A limitingFake allows the first plan 512 threads in a block, and the others 256.
type limitingFake struct{ *fake }

type limitedModule struct {
	fakeModule
	maxBlock int64
}

func (m limitedModule) Function(string) (driver.Function, error) {
	return driver.Function{MaxBlock: m.maxBlock}, nil
}

func (limitingFake) Compile(p driver.Program) (driver.Module, error) {
	if strings.Contains(p.Text, "KG_PLAN 0\n") {
		return limitedModule{maxBlock: 512}, nil
	}
	return limitedModule{maxBlock: 256}, nil
}

func TestPrepareFollowsEachPlansLimit(t *testing.T) {
	dev := must(gpu.OpenBackend(limitingFake{newFake()}))
	small := launch.Plan{Constants: []string{"BLOCK = $maxBlock"}, Passes: []launch.Pass{{Entry: "run", Block: "$BLOCK", Groups: "1"}}}
	large := small
	large.When = "$items > 100"
	k, work := writing(large, small)
	ok(t, gpu.Prepare(t.Context(), dev, work))
	prepared := dev.Stats().Compiles
	ok(t, k.Launch(dev, "", launch.Buffer(zeros(dev, 200))), k.Launch(dev, "", launch.Buffer(zeros(dev, 2))))
	if got := dev.Stats().Compiles; got != prepared {
		t.Errorf("launches compiled %d more", got-prepared)
	}
	ok(t, dev.Close())
}

func TestPrepareWarmsUpAfterItWasGivenUp(t *testing.T) {
	f := newFake()
	ctx, cancel := context.WithCancel(t.Context())
	var launches atomic.Int64
	f.traits.CPU, f.traits.Lazy, f.onCompile = true, true, cancel
	f.onLaunch = func(int64, int64, []driver.Arg) error { launches.Add(1); return nil }
	dev := f.open(t)
	_, work := writing(launch.Plan{Passes: []launch.Pass{{Entry: "run", Block: "1", Groups: "1", Idles: true}}})
	if err := gpu.Prepare(ctx, dev, work); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	if ok(t, gpu.Prepare(t.Context(), dev, work)); launches.Load() != 1 {
		t.Errorf("got %d warm-ups, want 1", launches.Load())
	}
}

func TestPrepareTakesWhatRequestsDo(t *testing.T) {
	f := newFake()
	_, work := writing(launch.Plan{Passes: []launch.Pass{{Entry: "run", Block: "1", Groups: "1"}}})
	ok(t, gpu.Prepare(t.Context(), f.open(t), func(q gpu.Queue) error {
		s, err := gpu.Record(q, work)
		return errors.Join(err, s.Replay(q), gpu.Wait(t.Context(), q), s.Free())
	}))
	if got := f.compiles.Load(); got != 1 {
		t.Errorf("got %d compilations, want 1", got)
	}
}
