package core

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

// note adds the queue's latest operation to a history. A write has followed all that is there, and so stands for it.
func (q *Queue) note(h *history, writing bool) {
	if writing {
		h.reset()
		h.writes.add(use{q, q.issued})
	} else {
		h.reads.add(use{q, q.issued})
	}
}

// follow puts the queue's next operation after those it conflicts with.
func (q *Queue) follow(h *history, writing bool) error {
	for u := range h.conflicts(writing) {
		other := u.queue
		if other == q || u.number <= q.awaited[other] {
			continue
		}
		f, err := other.fenceAfter(u.number)
		if err != nil {
			return err
		}
		if err := q.Driver.Await(f.event); err != nil {
			return err
		}
		q.awaited[other], other.followers[q] = f.number, struct{}{}
	}
	return nil
}

// wait blocks the host until it may access the memory. It releases the mutex.
func (h *history) wait(writing bool) error { return waitForAll(slices.Collect(h.conflicts(writing))) }

func waitForAll(uses []use) error {
	for _, u := range uses {
		if err := u.queue.waitFor(u.number); err != nil {
			return err
		}
	}
	return nil
}

// waitFor blocks until an operation is complete. It releases the mutex.
func (q *Queue) waitFor(number uint64) error {
	if number <= q.done {
		return nil
	}
	f, err := q.fenceAfter(number)
	if err != nil {
		return err
	}
	return f.wait()
}

// A fence is an event. Once it completes, so have its queue's operations up to
// number, and the host can read their fault slots.
type fence struct {
	queue   *Queue
	number  uint64
	event   driver.Event
	holders int

	passed chan struct{} // if a goroutine waits for it, closed after that
	err    error         // what that has met
}

// fenceAfter returns a fence at or after an operation, which the queue holds.
func (q *Queue) fenceAfter(number uint64) (*fence, error) {
	if q.ends != nil && number < q.issued {
		return &fence{queue: q, number: number, event: q.ends[slotOf(number)]}, nil
	}
	if q.latest == nil || q.latest.number < number {
		f, err := q.record(false)
		if err != nil {
			return nil, err
		}
		q.latest.release()
		q.latest = f
	}
	return q.latest, nil
}

// noteEnd lets others wait for just the latest operation, where that costs no driver call.
func (q *Queue) noteEnd() {
	if q.Device.Traits.API != driver.Go {
		return
	} else if q.ends == nil {
		q.ends = make([]driver.Event, window)
	}
	q.ends[slotOf(q.issued)] = q.Driver.(driver.Runner).Here()
}

// record returns a new fence, which the caller holds.
func (q *Queue) record(timed bool) (*fence, error) {
	f := &fence{queue: q, holders: 1}
	if !timed { // a timed fence settles nothing, to keep the fetch out of the time
		if err := q.fetchSlots(); err != nil {
			return nil, err
		}
		f.number = q.issued
	}
	var err error
	if f.event, err = q.Driver.Record(timed); err != nil {
		return nil, err
	}
	q.Device.fences[f] = struct{}{}
	return f, nil
}

// wait releases the mutex.
func (f *fence) wait() error {
	f.holders++
	defer f.release()
	d := f.queue.Device
	err := d.unlocked(f.event.Wait)
	if d.prints {
		dynlib.FlushStdio()
	}
	if err != nil {
		return err
	}
	f.queue.advance(f.number)
	return nil
}

func (f *fence) release() {
	if f == nil {
		return
	}
	d := f.queue.Device
	f.holders--
	if _, live := d.fences[f]; live && f.holders == 0 {
		delete(d.fences, f)
		d.delay(f.event.Release())
	}
}
