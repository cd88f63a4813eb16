package core

import (
	"runtime"
	"weak"
)

// A Lease is reachable only from the program, so its collection shows that the program has
// dropped an allocation, a stream or a device, which the run time itself still lists.
type Lease struct {
	device *Lease // a device lasts as long as anything that was made on it
}

// A droppable is released by the device once its lease has been collected.
type droppable interface {
	// free releases the mutex.
	free() error
}

// Lease returns what the program must hold for the device to stay open. It is for use once, before any other call.
func (d *Device) Lease() *Lease {
	l := new(Lease)
	d.lease = weak.Make(l)
	d.cleanup = runtime.AddCleanup(l, func(d *Device) {
		go d.Close() //nolint:errcheck // no one is left to tell
	}, d)
	return l
}

// NewStream returns a queue, and what the program must hold for it to stay open.
func (d *Device) NewStream() (*Queue, *Lease, error) {
	l := &Lease{d.lease.Value()}
	q, err := d.newQueue()
	if err != nil {
		return nil, nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	q.lease, q.cleanup = weak.Make(l), runtime.AddCleanup(l, d.drop, droppable(q))
	return q, l, nil
}

// drop is the cleanup for a lease. It hands over to one goroutine a device, so
// that the program's other cleanups never wait for a kernel.
func (d *Device) drop(what droppable) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dropped = append(d.dropped, what); len(d.dropped) == 1 {
		go d.sweep()
	}
}

// collect frees every buffer and stream that the program has dropped, and the pool. It takes the mutex.
func (d *Device) collect() {
	runtime.GC()
	d.mu.Lock()
	for a := range d.allocations {
		if a.lease.Value() == nil { // sooner than its cleanup would say so
			d.dropped = append(d.dropped, a)
		}
	}
	for q := range d.queues {
		if q.lease != (weak.Pointer[Lease]{}) && q.lease.Value() == nil {
			d.dropped = append(d.dropped, q)
		}
	}
	d.mu.Unlock()
	d.sweep()
	d.delayIfOpen(d.ReleasePool())
}

// delayIfOpen takes the mutex. Work that no caller waits for fails once the device closes, which is no news.
func (d *Device) delayIfOpen(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.closed {
		d.delay(err)
	}
}

// sweep takes the mutex.
func (d *Device) sweep() {
	d.sweeping.Lock()
	defer d.sweeping.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	dropped := d.dropped
	d.dropped = nil
	for _, what := range dropped {
		d.delay(what.free())
	}
}
