package gpu_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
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

// threePasses is spin, whose only pass runs three times. The second of those faults.
func threePasses() *launch.Kernel {
	v := spinKernel.Variants[0]
	v.Plans = []launch.Plan{{Passes: slices.Repeat(v.Plans[0].Passes, 3)}}
	return kernel("spin", spinKernel.Params, v)
}

func TestFewCommandsAreInFlight(t *testing.T) {
	f, k, launches, atFirstWait := newFake(), threePasses(), 0, 0
	dev := f.open(t)
	y := zeros(dev, 1)
	f.onLaunch = func(int64, int64, []driver.Arg) error { launches++; return nil }
	f.onWait = func() { atFirstWait = cmp.Or(atFirstWait, launches) }
	for range 400 {
		ok(t, k.Launch(dev, "", launch.Value(int64(0)), launch.Buffer(y)))
	}
	if atFirstWait < 500 || atFirstWait > 520 {
		t.Errorf("the first wait came after %d launches, want about 512", atFirstWait)
	}
}

func TestAFullStreamHoldsNobodyElseUp(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		if !gputest.IsGPU(dev) {
			t.Skip("is about the queues of GPUs' drivers")
		}
		dev = reopen(t, dev)
		steps, slow, k, y := stepsFor(t, dev), stream(t, dev), threePasses(), zeros(dev, 1)
		ok(t, k.Launch(slow, "", launch.Value(int64(0)), launch.Buffer(y)), spin(slow, steps, zeros(dev, 1)))
		var filler sync.WaitGroup
		filler.Go(func() {
			for range 2000 {
				if err := k.Launch(slow, "", launch.Value(int64(0)), launch.Buffer(y)); err != nil {
					t.Error(err)
				}
			}
		})
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		err := gpu.Wait(ctx, slow)
		dev.Stats()
		if deadline, _ := ctx.Deadline(); !errors.Is(err, context.DeadlineExceeded) || time.Since(deadline) > 100*time.Millisecond {
			t.Errorf("got %v, %v after the deadline", err, time.Since(deadline))
		}
		filler.Wait()
		fails(t, slow.Sync(), gpu.ErrFault, "spin")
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
