package gpu_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// recordAdding records so many additions of x to y.
func recordAdding(q gpu.Queue, times int, x, y buffer) *gpu.Sequence {
	return must(gpu.Record(q, func(q gpu.Queue) (err error) {
		for i := 0; i < times && err == nil; i++ {
			err = axpy(q, 1, x, y)
		}
		return err
	}))
}

func TestReplay(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		x, y, h := upload(dev, 1, 2), zeros(dev, 2), must(gpu.AllocHost[int32](dev, 2))
		s := must(gpu.Record(dev, func(q gpu.Queue) error {
			tens, six, page := zeros(q, 2), upload(q, 6, 6), zeros(q, 2)
			return errors.Join(gpu.Fill(q, tens, 10), axpy(q, 1, x, tens), gpu.Copy(q, page, six),
				copyPages(q, batch(q, tens), batch(q, page)), axpy(q, 1, page, y), gpu.CopyToHost(q, h, y))
		}))
		runtime.GC() // the sequence alone holds some buffers
		holds(t, y, 0, 0)
		ok(t, s.Replay(dev), x.Write([]int32{5, 6}), s.Replay(stream(t, dev)), s.Free(), s.Free())
		holds(t, y, 26, 28)
		if got := must(h.Data()); got[0] != 26 || got[1] != 28 {
			t.Errorf("the host has %v", got)
		}
		fails(t, s.Replay(dev), gpu.ErrArgument, "freed")
		ok(t, recordAdding(dev, 0, x, y).Replay(dev))
	})
}

func TestLongReplaysOnManyStreams(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		const steps, streams, replays = 301, 3, 5
		y := zeros(dev, 3)
		s := recordAdding(dev, steps, upload(dev, 1, 2, 3), y)
		var workers sync.WaitGroup
		for range streams {
			q := stream(t, dev)
			workers.Go(func() {
				for range replays {
					if err := s.Replay(q); err != nil {
						t.Error(err)
					}
				}
			})
		}
		workers.Wait()
		const total = steps * streams * replays
		holds(t, y, total, 2*total, 3*total)
	})
}

func TestReplayKeepsFaultsApart(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		q := stream(t, dev)
		table, good, k := upload(dev, 7, 8), upload(dev, 1), upload(dev, 0)
		before, y, copied, after := zeros(dev, 1), zeros(dev, 1), zeros(dev, 1), zeros(dev, 1)
		s := must(gpu.Record(dev, func(q gpu.Queue) error {
			return errors.Join(gather(q, table, good, before), gather(q, table, k, y), gpu.Copy(q, copied, y), gather(q, table, good, after))
		}))
		// The fill shifts each replay along the ring of fault slots, over its end too.
		for round := range int32(420) {
			ok(t, gpu.Fill(q, k, round%3), s.Replay(q))
			holds(t, before, 8)
			holds(t, after, 8)
			if round%3 < 2 {
				holds(t, copied, 7+round%3)
				ok(t, q.Sync())
			} else {
				poisoned(t, copied, "gather (spec.yaml:12): index out of range")
				fails(t, q.Sync(), gpu.ErrFault, "index out of range")
			}
		}
		ok(t, gpu.Fill(q, k, 2), s.Replay(q), gpu.Fill(q, k, 0), s.Replay(q))
		holds(t, copied, 7)
		fails(t, q.Sync(), gpu.ErrFault, "gather")
	})
}

func TestRecordErrors(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		x, y := upload(dev, 1), zeros(dev, 1)
		s := recordAdding(dev, 1, x, y)
		var kept gpu.Queue
		_, err := gpu.Record(dev, func(q gpu.Queue) error {
			kept = q
			ok(t, axpy(q, 1, x, y))
			fails(t, q.Sync(), gpu.ErrArgument, "being recorded")
			fails(t, s.Replay(q), gpu.ErrArgument, "being recorded")
			fails(t, second(gpu.Time(q, q.Sync)), gpu.ErrArgument, "being recorded")
			return axpy(q, 1, x, zeros(dev, 2))
		})
		fails(t, err, gpu.ErrArgument, "has 2 elements")
		fails(t, axpy(kept, 1, x, y), gpu.ErrArgument, "closed")
		fails(t, second(gpu.Record(dev, nil)), gpu.ErrArgument, "nil")
		fails(t, s.Replay(reopen(t, dev)), gpu.ErrArgument, "another device")
		fails(t, (*gpu.Sequence)(nil).Replay(dev), gpu.ErrArgument, "nil")
		pages := batch(dev, zeros(dev, 1))
		filling := func(times int, last func(q gpu.Queue) error) *gpu.Sequence {
			return must(gpu.Record(dev, func(q gpu.Queue) error {
				for range times {
					ok(t, gpu.Fill(q, y, 7))
				}
				return last(q)
			}))
		}
		long := filling(200, func(q gpu.Queue) error { return gpu.Fill(q, x, 8) })
		paged := filling(1, func(q gpu.Queue) error { return copyPages(q, pages, pages) })
		ok(t, x.Free(), pages.Free())
		for _, s := range []*gpu.Sequence{s, long, paged} {
			fails(t, s.Replay(dev), gpu.ErrArgument, "freed")
		}
		holds(t, y, 0) // no part of any has run
	})
}

func TestReplayLaunchesGraphsAlone(t *testing.T) {
	f := newFake()
	f.captures = true
	dev := f.open(t)
	x, y := zeros(dev, 1), zeros(dev, 1)
	long, short := recordAdding(dev, 300, x, y), recordAdding(dev, 1, x, y)
	f.onLaunch = func(int64, int64, []driver.Arg) error { return errors.New("a kernel was launched by itself") }
	for range 10 {
		ok(t, long.Replay(dev))
	}
	counted(t, "graphs", &f.graphs, 4)
	counted(t, "graph launches", &f.graphLaunches, 30)
	ok(t, short.Replay(stream(t, dev)))
	counted(t, "waits between queues", &f.awaits, 1)
	ok(t, short.Free())
	counted(t, "released graphs", &f.graphReleases, 1)
	ok(t, dev.Close(), long.Free())
	counted(t, "released graphs", &f.graphReleases, 4)
}
