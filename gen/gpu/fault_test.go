package gpu_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// poison faults while writing y.
func poison(t *testing.T, q gpu.Queue, y buffer) {
	t.Helper()
	ok(t, gather(q, upload(q, 1), upload(q, repeat(y.Len(), 1)...), y))
}

func TestFaultStaysWithItsRange(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		b, unrelated := upload(dev, 0, 1, 2, 3, 4, 5, 6, 7), upload(dev, 9)
		poison(t, dev, b.Slice(2, 7))
		holds(t, unrelated, 9)
		holds(t, b.Slice(0, 2), 0, 1)
		holds(t, b.Slice(7, 8), 7)
		holds(t, b.Slice(3, 3))
		poisoned(t, b, gatherFault)
		fails(t, dev.Sync(), gpu.ErrFault, gatherFault)
		ok(t, dev.Sync())
		poisoned(t, b.Slice(6, 8), gatherFault)

		ok(t, gpu.Fill(dev, b.Slice(3, 4), 30), b.Slice(4, 5).Write([]int32{40}))
		holds(t, b.Slice(3, 5), 30, 40)
		poisoned(t, b.Slice(2, 3), gatherFault)
		poisoned(t, b.Slice(5, 6), gatherFault)
		ok(t, gpu.Copy(dev, b.Slice(2, 3), unrelated), gather(dev, unrelated, zeros(dev, 2), b.Slice(5, 7)))
		holds(t, b, 0, 1, 9, 30, 40, 9, 9, 7)
	})
}

func TestFaultFollowsTheData(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		s := stream(t, dev)
		x, sum, copied := zeros(dev, 4), zeros(dev, 4), zeros(dev, 6)
		poison(t, dev, x.Slice(1, 2))
		ok(t, axpy(s, 1, x, sum), gpu.Copy(s, copied.Slice(2, 6), x), gpu.Fill(dev, x, 1), axpy(s, 1, x, sum))
		poisoned(t, sum.Slice(3, 4), gatherFault)
		poisoned(t, copied.Slice(3, 4), gatherFault)
		holds(t, copied.Slice(0, 3), 0, 0, 0)
		holds(t, copied.Slice(4, 6), 0, 0)
		holds(t, x, 1, 1, 1, 1)
		ok(t, s.Sync())
		fails(t, dev.Sync(), gpu.ErrFault, gatherFault)
	})
}

func TestFaultOutlivesItsSlotAndStream(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		s := must(dev.NewStream())
		bad, good, k := zeros(s, 1), zeros(s, 1), zeros(s, 1)
		poison(t, s, bad)
		for range 3000 {
			ok(t, gather(s, k, k, good))
		}
		holds(t, good, 0)
		fails(t, s.Sync(), gpu.ErrFault, gatherFault)
		poison(t, s, k)
		ok(t, s.Close())
		poisoned(t, bad, gatherFault)
		poisoned(t, k, gatherFault)
	})
}

// A random program over views, batches and queues is held against a model that
// tracks every element.
func TestFaultsMatchAModel(t *testing.T) {
	const size, span = 24, 4
	type model struct {
		buffer
		bad []bool
	}
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		random := rand.New(rand.NewPCG(1, 2))
		queues := []gpu.Queue{dev, stream(t, dev), stream(t, dev)}
		wholes := []model{{zeros(dev, size), make([]bool, size)}, {zeros(dev, size), make([]bool, size)}}
		var views []model
		var batches []*gpu.Batch[int32]
		for _, whole := range wholes {
			for lo := 0; lo+span <= size; lo += 2 {
				view := whole.Slice(lo, lo+span)
				views = append(views, model{view, whole.bad[lo : lo+span]})
				batches = append(batches, batch(dev, view.Slice(0, 1), view.Slice(1, span)))
			}
		}
		ones := upload(dev, repeat(span, 1)...)
		divisors := []*gpu.Batch[int32]{batch(dev, upload(dev, 1), upload(dev, 1, 1, 1)), batch(dev, zeros(dev, 1), zeros(dev, 3))}
		indexes := []buffer{zeros(dev, span), upload(dev, repeat(span, -1)...)}
		for step := range 5000 {
			q, to, from, faulty := queues[random.IntN(3)], random.IntN(len(views)), random.IntN(len(views)), random.IntN(8)/7
			dst, src := views[to], views[from]
			set := func(bad bool) { copy(dst.bad, slices.Repeat([]bool{bad}, span)) }
			op := random.IntN(8)
			if op < 4 && to >= from-1 && to <= from+1 { // they may overlap
				continue
			}
			switch op {
			case 0:
				ok(t, gpu.Copy(q, dst.buffer, src.buffer))
				copy(dst.bad, src.bad)
			case 1:
				ok(t, axpy(q, 0, src.buffer, dst.buffer))
				set(slices.Contains(src.bad, true) || slices.Contains(dst.bad, true))
			case 2:
				ok(t, gather(q, src.buffer, indexes[faulty], dst.buffer))
				set(slices.Contains(src.bad, true) || faulty == 1)
			case 3:
				ok(t, copyPages(q, batches[from], batches[to]))
				set(slices.Contains(src.bad, true))
			case 4:
				ok(t, divide(q, divisors[faulty], batches[to]))
				set(faulty == 1)
			case 5:
				ok(t, gpu.Copy(q, dst.buffer, ones))
				set(false)
			default:
				i := random.IntN(span)
				if _, err := dst.Slice(i, i+1).Download(); errors.Is(err, gpu.ErrFault) != dst.bad[i] {
					t.Fatalf("step %d: got %v, want a fault: %v", step, err, dst.bad[i])
				}
			}
		}
	})
}

func TestMemoryStaysFlatWithoutSync(t *testing.T) {
	f := newFake()
	dev := f.open(t)
	s := stream(t, dev)
	pending, x, y, wide := zeros(dev, 1), zeros(dev, 1), zeros(dev, 1), zeros(dev, 1<<18)
	ok(t, gather(s, x, x, pending))
	heapAfter := func(lo, hi int) int64 {
		for i := lo; i < hi; i++ {
			ok(t, gather(dev, pending, x, y), axpy(dev, 1, y, x), axpy(dev, 1, pending, x), gather(dev, x, y, wide.Slice(i, i+1)))
		}
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	if early, late := heapAfter(0, 5000), heapAfter(5000, wide.Len()); late-early > 256<<10 {
		t.Errorf("the heap grew by %d bytes over a million launches", late-early)
	}
	if live := f.records.Load() - f.releases.Load(); live > 6 {
		t.Errorf("%d events are live", live)
	}
	runtime.KeepAlive(wide)
}
