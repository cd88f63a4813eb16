package core

import (
	"errors"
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

// take returns the latest block of just that size, which keeps bounds exact for memory checkers.
func (p *pool) take(size int64) (block, bool) {
	for i, b := range slices.Backward(p.blocks) {
		if b.size == size {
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

// trimPool frees blocks until they take at most so many bytes. It releases the mutex.
func (d *Device) trimPool(bytes int64) (err error) {
	for !d.closed && (d.pool.bytes > bytes || len(d.pool.blocks) > maxBlocks) {
		b := d.pool.blocks[0]
		d.pool.blocks, d.pool.bytes = slices.Delete(d.pool.blocks, 0, 1), d.pool.bytes-b.size
		d.uses++
		err = errors.Join(err, b.history.wait(true), d.unlocked(func() error { return d.driver.Free(b.memory) }))
		d.endUse(&d.uses)
	}
	return err
}

// ReleasePool gives all freed memory back to the driver.
func (d *Device) ReleasePool() error {
	if err := d.Main.lock(); err != nil {
		return err
	}
	defer d.mu.Unlock()
	return d.trimPool(0)
}
