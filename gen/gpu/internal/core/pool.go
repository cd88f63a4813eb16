package core

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A device keeps at most this share of its memory for reuse, and so many blocks,
// since other code in the process and other processes cannot claim them back.
const (
	poolShare = 16
	maxBlocks = 1024
)

// A pool holds freed memory, the oldest first. A driver takes 100 µs or more to
// allocate or free, and CUDA also waits for the whole device.
type pool struct {
	blocks []block
	bytes  int64
}

// A block is freed memory, with the work that may still be using it.
type block struct {
	memory  driver.Memory
	size    int64
	history history
}

// take returns the latest block of just that size, which keeps bounds exact for memory
// checkers. It leaves those that another queue may still use, whose work could take minutes.
func (p *pool) take(size int64, q *Queue) (block, bool) {
	for i, b := range slices.Backward(p.blocks) {
		if b.size == size && !b.history.busyBeside(q) {
			p.blocks, p.bytes = slices.Delete(p.blocks, i, i+1), p.bytes-size
			return b, true
		}
	}
	return block{}, false
}

// poolable is false on the Go device, whose memory the garbage collector reuses.
func (d *Device) poolable(size int64) bool {
	return d.Traits.API != driver.Go && size > 0 && size <= d.Traits.Memory/poolShare
}

// trimPool retires blocks until they take at most so many bytes. It releases the mutex.
func (d *Device) trimPool(bytes int64) (err error) {
	for !d.closed && (d.pool.bytes > bytes || len(d.pool.blocks) > maxBlocks) {
		b := d.pool.blocks[0]
		d.pool.blocks, d.pool.bytes = slices.Delete(d.pool.blocks, 0, 1), d.pool.bytes-b.size
		err = errors.Join(err, d.retire(b))
	}
	return err
}

// retired is memory on its way back to the driver.
type retired struct {
	pool
	releasing bool  // whether a goroutine sees to it
	released  int64 // bytes, ever
}

// retire frees a block, but never waits for work: while there is some, it leaves that to a goroutine. It releases the mutex.
func (d *Device) retire(b block) error {
	r := &d.retired
	switch r.bytes += b.size; {
	case d.pending == 0 || d.Traits.API == driver.Go && !b.history.busyBeside(nil):
		return d.release(b)
	case d.Traits.API == driver.Go:
		d.awaitOnHost(b)
		return nil
	}
	if r.blocks = append(r.blocks, b); !r.releasing {
		r.releasing = true
		d.background(d.releaseRetired)
	}
	return nil
}

// awaitOnHost charges a block to the queues whose work keeps it, until that is done.
func (d *Device) awaitOnHost(b block) {
	for u := range b.history.conflicts(true) {
		u.queue.retains += b.size
		d.background(func() error {
			defer d.changed.Broadcast()
			defer func() { u.queue.retains -= b.size }()
			return u.queue.waitFor(u.number)
		})
	}
	d.background(func() error { return errors.Join(b.history.wait(true), d.release(b)) })
}

// release releases the mutex.
func (d *Device) release(b block) error {
	err := d.unlocked(func() error { return d.driver.Free(b.memory) })
	d.retired.bytes, d.retired.released = d.retired.bytes-b.size, d.retired.released+b.size
	d.changed.Broadcast()
	return err
}

// releaseRetired waits for all queues, as CUDA otherwise does so while it frees, and may hold up other calls meanwhile. It releases the mutex.
func (d *Device) releaseRetired() (err error) {
	for r := &d.retired; r.releasing; r.releasing = len(r.blocks) > 0 {
		ready := len(r.blocks)
		for _, q := range slices.Collect(maps.Keys(d.queues)) {
			err = errors.Join(err, q.drain())
		}
		for range ready {
			b := r.blocks[0]
			r.blocks = r.blocks[1:]
			err = errors.Join(err, d.release(b))
		}
	}
	return err
}

// emptyPool gives all freed memory back to the driver, and waits for that. It releases the mutex.
func (d *Device) emptyPool() error {
	err := d.trimPool(0)
	for goal := d.retired.released + d.retired.bytes; d.retired.released < goal; { // others may go on freeing
		d.changed.Wait()
	}
	return err
}

// ReleasePool gives back all memory that no buffer has. It takes the mutex.
func (d *Device) ReleasePool() error { return cmp.Or(d.compact(), d.releaseFreed()) }

// releaseFreed is emptyPool that takes the mutex.
func (d *Device) releaseFreed() error {
	if err := d.Main.lock(); err != nil {
		return err
	}
	defer d.mu.Unlock()
	return d.emptyPool()
}
