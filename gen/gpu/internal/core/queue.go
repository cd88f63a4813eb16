package core

import (
	"context"
	"errors"
	"runtime"
	"weak"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

var (
	errNilQueue     = driver.Errorf(driver.ErrArgument, "the queue is nil")
	errClosedStream = driver.Errorf(driver.ErrArgument, "the stream is closed")
)

// A Queue runs operations in order, and numbers them from 1.
type Queue struct {
	Device *Device
	Driver driver.Queue // for use between Begin and End

	closed  bool
	lent    int  // calls of WithStream that are under way
	replays int  // those under way, each of which ends with a flush
	joined  bool // it has followed CUDA's default streams, and they must yet follow it

	lease   weak.Pointer[Lease] // only of a stream
	cleanup runtime.Cleanup

	issued      uint64              // the last operation enqueued
	done        uint64              // the last that the host knows to be complete
	awaited     map[*Queue]uint64   // the last of each other queue that this one follows
	followers   map[*Queue]struct{} // those that have this one in awaited
	latest      *fence
	checkpoints [2]*fence // at the last two multiples of halfWindow
	lastBurst   *fence    // at its end
	commands    int       // since then

	causes    [window]*cause // by slot
	unfetched uint64         // the first operation whose slot must yet be fetched, or 0
	fault     error          // the first since the last Sync
	current   operation

	scratch *View

	// These are for the Go device.
	ends    []driver.Event // of its operations but the last, by slot
	retains int64          // bytes of freed memory that its work still uses

	lastWatched *fence          // the latest for which a goroutine waits
	printed     <-chan struct{} // closed once its launches so far have printed their lines
	unprinted   int             // launches

	attempts map[string]func() []Chore // see Preparing

	// These are set only in a queue that is being recorded, and never change.
	recording *Sequence
	captures  bool
	Prepares  bool // a launch must only pass its compiling to Preparing
	Defers    bool // an operation must only be checked, and passed to Defer
}

// newQueue takes the mutex.
func (d *Device) newQueue() (*Queue, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, errClosed
	}
	q := &Queue{Device: d, awaited: map[*Queue]uint64{}, followers: map[*Queue]struct{}{}}
	err := d.unlocked(func() (err error) {
		q.Driver, err = d.driver.NewQueue(window)
		return err
	})
	if err != nil {
		return nil, err
	}
	d.queues[q] = struct{}{}
	return q, nil
}

// lock takes the device's mutex, unless the queue is nil or closed.
func (q *Queue) lock() error {
	if q == nil {
		return errNilQueue
	}
	q.Device.mu.Lock()
	err := q.usable()
	if err != nil {
		q.Device.mu.Unlock()
	}
	return err
}

func (q *Queue) usable() error {
	switch {
	case q.Device.closed:
		return errClosed
	case q.closed:
		return errClosedStream
	}
	return nil
}

func (q *Queue) drain() error { return q.waitFor(q.issued) }

// Close waits for the queue's work and releases it.
func (q *Queue) Close() error {
	if q == nil {
		return errNilQueue
	}
	q.Device.mu.Lock()
	defer q.Device.mu.Unlock()
	if q.lent > 0 && insideWork() {
		return errInsideWork
	}
	return q.free()
}

// free is Close with the mutex held, which it releases.
func (q *Queue) free() error {
	d := q.Device
	if q.closed {
		return nil
	}
	q.closed = true
	q.cleanup.Stop()
	for q.lent > 0 {
		d.changed.Wait()
	}
	if d.closed {
		return nil // which released all queues
	}
	d.uses++ // Close would else find it half released
	defer d.endUse(&d.uses)
	err := q.finish(context.Background())
	q.advance(q.issued) // even after a failure, nothing may come to wait on this queue
	for _, held := range []**fence{&q.latest, &q.lastBurst, &q.checkpoints[0], &q.checkpoints[1]} {
		(*held).release()
		*held = nil
	}
	delete(d.queues, q)
	for other := range q.followers {
		delete(other.awaited, q)
	}
	for other := range q.awaited {
		delete(other.followers, q)
	}
	q.awaited, q.followers = nil, nil
	return errors.Join(err, q.dropScratch(), d.unlocked(q.Driver.Release))
}
