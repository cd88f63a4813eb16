package gpu_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// spinKernel steps a generator so many times. It then faults, if its item is not 0.
var spinKernel = kernel("spin", []launch.Param{{Name: "steps"}, {Name: "y", Form: launch.PerItem, Access: launch.Update}},
	variant(`KERNEL run(i64 steps, PTR(unsigned, y), i64 n, PTR(unsigned, fault)) {
	if (THREAD >= n) return;
	unsigned state = 1;
	for (i64 i = 0; i < steps; i++) state = state * state + 12345u;
	if (AT(unsigned, y)[THREAD]) *AT(unsigned, fault) = 2 * 4 + 1;
	AT(unsigned, y)[THREAD] = state;
}`, func(c *launch.Call) {
		state, y := uint32(1), launch.SliceOf[uint32](c, 1)
		for range launch.ValueOf[int64](c, 0) {
			state = state*state + 12345
		}
		if y[0] != 0 {
			c.Fail(launch.BadIndex.At(2))
		}
		y[0] = state
	}))

func spin(q gpu.Queue, steps int64, y buffer) error {
	return spinKernel.Launch(q, "", launch.Value(steps), launch.Buffer(y))
}

// stepsFor finds how many keep a device busy for at least a second.
func stepsFor(t *testing.T, dev *gpu.Device) int64 {
	const probe = 5_000_000
	fastest := time.Hour
	for range 4 {
		y := zeros(dev, 1)
		fastest = min(fastest, must(gpu.Time(dev, func() error { return spin(dev, probe, y) })))
	}
	ok(t, dev.Sync())
	return int64(probe * 1.2 / fastest.Seconds())
}

func TestWaitingCanBeGivenUp(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		if strings.HasSuffix(t.Name(), "-as-gpu") {
			t.Skip("is the same as without")
		}
		dev = reopen(t, dev)
		steps, slow, other := stepsFor(t, dev), stream(t, dev), stream(t, dev)
		faulty, x, y := upload(dev, 1), upload(dev, 1, 2), upload(dev, 10, 20)
		large := must(gpu.Alloc[int8](slow, 1<<20))
		ok(t, axpy(other, 0, x, y), other.Sync(), spin(slow, steps, faulty), gpu.Fill(slow, large, 1))

		goroutines, late := runtime.NumGoroutine(), time.Hour
		for range 3 {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			if err := gpu.Wait(ctx, slow); err != context.DeadlineExceeded { //nolint:errorlint // programs compare so
				t.Errorf("got %v, want the context's error", err)
			}
			deadline, _ := ctx.Deadline()
			late = min(late, time.Since(deadline)) // a busy machine may hold any one up
			cancel()
		}
		if more := runtime.NumGoroutine() - goroutines; more > 2 || late > 100*time.Millisecond {
			t.Errorf("giving up took %v, and has left %d goroutines", late, more)
		}
		ok(t, large.Free())
		if info := dev.Info(); info.ID == "go" || gputest.IsGPU(dev) && !strings.HasPrefix(info.ID, "opencl") {
			ok(t, axpy(other, 2, x, y), zeros(other, 1<<18).Free(), gpu.Wait(t.Context(), other), must(dev.NewStream()).Close())
			holds(t, y, 12, 24)
		}
		ended, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := gpu.Wait(ended, slow); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("something has waited for the long launch, which gave %v", err)
		}

		fails(t, gpu.Wait(t.Context(), slow), gpu.ErrFault, "spin (spec.yaml:12)")
		ok(t, gpu.Wait(ended, slow), axpy(slow, 0, x, y), gpu.Wait(t.Context(), slow))
	})
}

func TestFreeNeverWaits(t *testing.T) {
	f, finish := newFake(), make(chan struct{})
	f.onWait = func() { <-finish }
	dev := f.open(t)
	ok(t, must(gpu.Alloc[int8](dev, 32<<20)).Free())
	if counted(t, "frees", &f.frees, 0); dev.Stats().Pooled != 32<<20 {
		t.Errorf("got %+v", dev.Stats())
	}
	close(finish)
	ok(t, must(gpu.Alloc[int8](dev, 60<<20)).Free(), dev.ReleaseMemory())
	counted(t, "frees", &f.frees, 2)
}

// planned has a plan for a CPU, and others by the size N, the item count and the alignment.
func planned() *launch.Kernel {
	v := variant(`KERNEL run(PTR(int, y), i64 n) { if (THREAD < n) AT(int, y)[THREAD] = KG_PLAN; }`, func(*launch.Call) {})
	v.Sizes, v.Plans = []int{0}, nil
	for _, when := range []string{"N > 5", "$items > 100", "$aligned % 2", "", "$items > 1"} {
		v.Plans = append(v.Plans, launch.Plan{When: when, Constants: []string{"N = N"}, Passes: []launch.Pass{eachItem("run")}})
	}
	k := kernel("planned", []launch.Param{{Name: "y", Form: launch.PerItem, Access: launch.Write}}, v)
	k.Sizes = []launch.Size{{Name: "N", Min: 1, Max: 9}}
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
		fails(t, gpu.Prepare(t.Context(), dev, gpu.Queue.Sync), gpu.ErrArgument, "runs nothing")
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

// statsWriter uses the device, as a handler may.
type statsWriter struct {
	sync.Mutex
	bytes.Buffer
	dev *gpu.Device
}

func (w *statsWriter) Write(line []byte) (int, error) {
	w.Lock()
	defer w.Unlock()
	w.dev.Stats()
	return w.Buffer.Write(line)
}

func TestLoggerAndStats(t *testing.T) {
	t.Setenv("KERNGEN_CACHE", t.TempDir())
	for _, first := range []string{"compiled a kernel", "loaded a kernel from the cache"} {
		f, k := newFake(), planned()
		f.captures = true
		dev := f.open(t)
		log := &statsWriter{dev: dev}
		dev.SetLogger(slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})))
		y, freed := zeros(dev, 101), zeros(dev, 7)
		run := func(q gpu.Queue) error { return k.Launch(q, "", launch.Value(3), launch.Buffer(y)) }
		ok(t, run(dev), freed.Free())
		for _, want := range []string{
			`level=INFO msg="` + first + `" device="" kernel=planned sizes="N=3" plan=1 passes=run constants="N=3" took=`,
			`level=DEBUG msg="launched a kernel" device="" kernel=planned sizes="N=3" items=101 plan=1 passes=run constants="N=3"`,
		} {
			if !strings.Contains(log.String(), want) {
				t.Errorf("no %s in:\n%s", want, log)
			}
		}
		before, stats := log.Len(), dev.Stats()
		if stats.InUse != 404 || stats.Pooled != 28 || stats.Compiles+stats.CacheHits != 1 || (stats.CompileTime > 0) != (stats.Compiles == 1) {
			t.Errorf("got %+v", stats)
		}
		dev.SetLogger(nil)
		steps := must(gpu.Record(dev, func(q gpu.Queue) error { return errors.Join(run(q), run(q)) }))
		if ok(t, steps.Replay(dev), steps.Replay(dev)); dev.Stats().Launches != 5 || log.Len() != before {
			t.Errorf("got %+v, and the log:\n%s", dev.Stats(), log)
		}
	}
}
