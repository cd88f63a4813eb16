// Package core gives every backend the same rules: the order of work across
// queues, the lifetimes of memory, and which results a fault has poisoned.
//
// One mutex per device guards all of its state and is held while work is
// enqueued. Long waits happen outside it, counted as uses that Close waits for.
// Unexported methods expect the mutex to be held unless they say otherwise, and
// exported ones take it unless they are for use during Submit.
package core

import (
	"cmp"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/kerngen/kerngen/gen/gpu/internal/cache"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// DefaultScratchLimit is the limit that a device starts with.
const DefaultScratchLimit = 256 << 20

var errClosed = driver.Errorf(driver.ErrArgument, "the device is closed")

// A Device is an open device.
type Device struct {
	Traits driver.Traits
	Model  string // see launch.Model
	Main   *Queue

	driver driver.Device
	cache  func() *cache.Cache

	logger atomic.Pointer[slog.Logger]

	sweeping sync.Mutex // held while dropped buffers are freed; taken before mu

	compacting sync.Mutex // held while slabs are repacked; taken before mu

	mu      sync.Mutex
	changed sync.Cond // a count of uses has fallen
	uses    int
	lent    int // calls of WithStream that are under way
	closed  bool
	delayed error // a failure that had no caller to go to, kept for Sync or Close

	lease    weak.Pointer[Lease]
	retained *Lease // keeps it from being collected
	cleanup  runtime.Cleanup

	queues      map[*Queue]struct{}
	fences      map[*fence]struct{}
	allocations map[*allocation]struct{}
	dropped     []droppable
	allocated   int64
	pinned      int64 // the bytes of host buffers
	pool        pool
	retired     retired
	slabs       map[*slab]struct{}
	vacant      int64    // the bytes of those that no member has
	moves       uint64   // how often allocations have moved
	idleGates   []*Queue // see holdOff
	pending     uint64   // the operations of all queues that are not known to be complete
	counts      Stats    // those that only rise
	graphs      map[driver.Graph]struct{}
	modules     []driver.Module
	attachments []any
	prints      bool // whether a kernel may have called printf

	ScratchLimit   int64  // for use during Submit
	ScratchLimited bool   // whether the program has set that
	serial         uint64 // the last number given to an allocation, a batch or a search
}

// NewDevice takes over a backend's device, and closes it on failure.
func NewDevice(backend driver.Device) (*Device, error) {
	d := &Device{
		Traits:       backend.Traits(),
		driver:       backend,
		cache:        sync.OnceValue(cache.Open),
		queues:       map[*Queue]struct{}{},
		fences:       map[*fence]struct{}{},
		allocations:  map[*allocation]struct{}{},
		slabs:        map[*slab]struct{}{},
		graphs:       map[driver.Graph]struct{}{},
		ScratchLimit: DefaultScratchLimit,
	}
	d.changed.L = &d.mu
	var err error
	if d.Main, err = d.newQueue(); err != nil {
		return nil, errors.Join(err, backend.Close())
	}
	return d, nil
}

// Close waits for all work and releases everything.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil
	}
	if d.lent > 0 && insideWork() {
		return errInsideWork
	}
	d.closed = true
	d.cleanup.Stop()
	for d.uses > 0 {
		d.changed.Wait()
	}
	// Every other call now fails at once, so nothing below can change.
	for q := range d.queues {
		d.delay(q.drain())
	}
	for f := range d.fences {
		d.delay(f.event.Release())
	}
	for q := range d.queues {
		q.cleanup.Stop()
		d.delay(q.Driver.Release())
	}
	for a := range d.allocations {
		a.cleanup.Stop()
		d.delay(a.release(a.memory))
		a.memory = driver.Memory{}
	}
	for _, b := range d.pool.blocks {
		d.delay(d.driver.Free(b.memory))
	}
	for g := range d.graphs {
		d.delay(d.releaseGraph(g))
	}
	for _, module := range d.modules {
		d.delay(module.Release())
	}
	d.queues, d.fences, d.allocations, d.dropped, d.modules, d.attachments = nil, nil, nil, nil, nil, nil
	d.pool, d.slabs = pool{}, nil
	d.delay(d.driver.Close())
	return d.delayed
}

// unlocked runs slow work without the mutex, and holds Close off meanwhile.
func (d *Device) unlocked(work func() error) error {
	d.uses++
	d.mu.Unlock()
	defer func() {
		d.mu.Lock()
		d.endUse(&d.uses)
	}()
	return work()
}

// background runs work in a goroutine, with the mutex, and holds Close off meanwhile.
func (d *Device) background(work func() error) {
	d.uses++
	go func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.delay(work())
		d.endUse(&d.uses)
	}()
}

func (d *Device) endUse(count *int) {
	if *count--; *count == 0 {
		d.changed.Broadcast()
	}
}

func (d *Device) delay(err error) { d.delayed = cmp.Or(d.delayed, err) }

func (d *Device) nextSerial() uint64 {
	d.serial++
	return d.serial
}

// Attached returns the state that the device keeps under a small number, which create makes on first use.
// It is for use during Submit.
func Attached[T any](d *Device, id int, create func() T) T {
	if id >= len(d.attachments) {
		d.attachments = append(d.attachments, make([]any, id+1-len(d.attachments))...)
	}
	if d.attachments[id] == nil {
		d.attachments[id] = create()
	}
	return d.attachments[id].(T)
}
