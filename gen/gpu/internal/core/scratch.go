package core

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// SetScratchLimit sets the limit, and frees the scratch that exceeds it.
func (d *Device) SetScratchLimit(bytes int64) (err error) {
	if bytes < 0 {
		return driver.Errorf(driver.ErrArgument, "the scratch limit %d is negative", bytes)
	}
	if err := d.Main.lock(); err != nil {
		return err
	}
	defer d.mu.Unlock()
	d.ScratchLimit, d.ScratchLimited = bytes, true
	for _, q := range slices.Collect(maps.Keys(d.queues)) {
		if q.scratch != nil && q.scratch.size > bytes {
			err = errors.Join(err, q.dropScratch())
		}
	}
	return err
}

// Scratch returns the queue's scratch if it has that many bytes, and else the
// chore of growing it. It is for use during Submit.
func (q *Queue) Scratch(bytes int64) (*View, Chore) {
	if q.scratch != nil && q.scratch.size >= bytes {
		return q.scratch, nil
	}
	// Doubling keeps a run of growing launches from allocating each time.
	roomy := min(uint64(1)<<bits.Len64(uint64(bytes-1)), uint64(max(bytes, q.Device.ScratchLimit)))
	return nil, func() error {
		if err := q.growScratch(bytes, int64(roomy)); err != nil {
			return fmt.Errorf("scratch: %w", err)
		}
		return nil
	}
}

// growScratch takes the mutex.
func (q *Queue) growScratch(needed, roomy int64) error {
	if err := q.lock(); err != nil {
		return err
	}
	d := q.Device
	defer d.mu.Unlock()
	if q.scratch != nil && q.scratch.size >= needed {
		return nil
	}
	if err := q.dropScratch(); err != nil {
		return err
	}
	var v View
	err := d.unlocked(func() (err error) {
		if v, err = q.Alloc(int(roomy), 1); errors.Is(err, driver.ErrOutOfMemory) && needed < roomy {
			v, err = q.Alloc(int(needed), 1)
		}
		return err
	})
	if err != nil {
		return err
	}
	v.lease.device = nil // the device holds this view
	spare := &v
	if !q.closed && (q.scratch == nil || q.scratch.size < v.size) {
		spare, q.scratch = q.scratch, spare
	}
	if spare == nil {
		return nil
	}
	return spare.free() // another goroutine grew it too
}

// dropScratch releases the mutex.
func (q *Queue) dropScratch() error {
	old := q.scratch
	if old == nil {
		return nil
	}
	q.scratch = nil
	if q.recording != nil { // its graphs may use it
		q.recording.own = append(q.recording.own, old)
		return nil
	}
	return old.free()
}
