package stress

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

var launches = flag.Int("launches", 8192, "how many launches TestLoad makes on each device")

const (
	goroutines       = 64
	streams          = 4
	launchesPerRound = 32
	phases           = 4
)

func TestLoad(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		queues := []gpu.Queue{dev}
		for range streams {
			stream, err := dev.NewStream()
			gputest.Must(t, err)
			t.Cleanup(func() { gputest.Must(t, ignoringFaults(stream.Close())) })
			queues = append(queues, stream)
		}
		shared := gputest.Upload(t, dev, gputest.Make(1000, func(i int) int32 { return int32(i) }))
		var usage []footprint
		for phase := range uint64(phases) {
			var workers sync.WaitGroup
			for id := range uint64(goroutines) {
				workers.Go(func() {
					r := rand.New(rand.NewPCG(phase, id))
					for done := 0; done < *launches/phases/goroutines && !t.Failed(); done += launchesPerRound {
						if err := round(r, queues, shared); err != nil {
							t.Error(err)
						}
					}
				})
			}
			workers.Wait()
			for _, q := range queues {
				gputest.Must(t, ignoringFaults(q.Sync()))
			}
			usage = append(usage, measure(t, dev))
		}
		t.Logf("%s: KiB after each phase: %+v", t.Name(), usage)
		// The first phase builds the kernels and fills the pools. The drivers take memory in large steps.
		if early, late := usage[1], usage[phases-1]; late.heap-early.heap > 1<<10 || late.process-early.process > 64<<10 || late.device-early.device > 16<<10 {
			t.Errorf("memory has grown from %+v KiB to %+v", early, late)
		}
	})
}

func ignoringFaults(err error) error {
	if errors.Is(err, gpu.ErrFault) {
		return nil
	}
	return err
}

// round makes a chain of launches that hops between queues, and of which some link may fault.
func round(r *rand.Rand, queues []gpu.Queue, shared *gpu.Buffer[int32]) error {
	q := func() gpu.Queue { return queues[r.IntN(len(queues))] }
	n, faults := 1+r.IntN(shared.Len()), r.IntN(8) == 0
	places := gputest.Make(n, func(int) int64 { return r.Int64N(int64(shared.Len())) })
	var want int32
	for i, place := range places {
		want += int32(place) + (launchesPerRound-2)*int32(i)
	}
	if faults {
		places[r.IntN(n)] = -1
	}
	if r.IntN(200) == 0 {
		if _, err := gpu.Alloc[int8](q(), 1<<45); !errors.Is(err, gpu.ErrOutOfMemory) {
			return fmt.Errorf("32 TiB gave %w", err)
		}
		runtime.GC()
	}
	at, atErr := gpu.Upload(q(), places)
	y, yErr := gpu.Alloc[int32](q(), n)
	total, totalErr := gpu.Alloc[int32](q(), 1)
	err := errors.Join(atErr, yErr, totalErr, generated.Gather(q(), shared, at, y))
	for range launchesPerRound - 2 {
		err = errors.Join(err, generated.VectorAdd(q(), shared.Slice(0, n), y, y))
		runtime.Gosched()
	}
	// y is freed with work pending on it, and the others are left to the collector.
	if err = errors.Join(err, generated.Sum(q(), y, total), y.Free(), y.Free()); err != nil {
		return err
	}
	got, err := total.Download()
	if faults != errors.Is(err, gpu.ErrFault) || !faults && !slices.Equal(got, []int32{want}) {
		return fmt.Errorf("a round that faults (%t) and should give %d gave %v and %w", faults, want, got, err)
	}
	return nil
}

// A footprint is in KiB. What the system cannot tell is 0.
type footprint struct{ heap, process, device int }

func measure(t *testing.T, dev *gpu.Device) (f footprint) {
	for range 3 {
		debug.FreeOSMemory()
		gputest.Must(t, dev.ReleaseMemory())
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	f.heap = int(stats.HeapAlloc >> 10)
	if runtime.GOOS == "linux" {
		_, err := fmt.Sscan(gputest.Read(t, "/proc/self/statm"), new(int), &f.process)
		gputest.Must(t, err)
		f.process *= os.Getpagesize() >> 10
	}
	// Other programs count too, so only a run on purpose looks at the GPU.
	if gputest.IsGPU(dev) && *launches >= 1e6 {
		if used, err := exec.Command("nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits").Output(); err == nil {
			_, err = fmt.Sscan(string(used), &f.device)
			gputest.Must(t, err)
			f.device <<= 10
		}
	}
	return f
}
