package core

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

const tileEntryBytes = 16

// A Batch is a list of views, which it keeps alive. Apart from Len and Free, its
// fields and methods are for use during Submit, once CheckBatch has passed it.
type Batch struct {
	Pages       []View
	Total       int   // the elements of all pages
	Uniform     bool  // whether all pages have one length
	SelfOverlap bool  // whether two of the pages overlap
	Addresses   *View // the table of the pages' addresses; only on CUDA

	*pageSet
	device *Device
	lease  *Lease
	tiles  map[tiling]*View
}

// A tiling cuts pages, whose items have length elements, into tiles of size items.
type tiling struct{ length, size int64 }

// NewBatch makes a batch of views on the queue's device.
func (q *Queue) NewBatch(views []*View) (*Batch, error) {
	b, addresses, err := q.describeBatch(views)
	if err != nil || q.Device.Traits.API != driver.CUDA {
		return b, err
	}
	table, err := q.Upload(addresses, 8)
	if err != nil {
		return nil, err
	}
	b.Addresses = &table
	return b, nil
}

// describeBatch takes the mutex.
func (q *Queue) describeBatch(views []*View) (b *Batch, addresses []byte, err error) {
	if err := q.lock(); err != nil {
		return nil, nil, err
	}
	d := q.Device
	defer d.mu.Unlock()
	b = &Batch{device: d, lease: d.lease.Value(), Uniform: true, tiles: map[tiling]*View{}}
	for i, v := range views {
		if d.CheckView("", v) != nil {
			return nil, nil, d.CheckView(fmt.Sprint("page ", i), v)
		}
		b.Pages = append(b.Pages, *v)
		b.Total += v.length
		b.Uniform = b.Uniform && v.length == views[0].length
		addresses = binary.LittleEndian.AppendUint64(addresses, uint64(v.memory.Handle)+uint64(v.lo))
	}
	b.pageSet = newPageSet(d.nextSerial(), b.Pages)
	b.SelfOverlap = b.relation(b.pageSet).Cross
	return b, addresses, nil
}

// Len counts pages.
func (b *Batch) Len() int { return len(b.spans) }

// Free releases the batch's tables and its hold on the pages.
func (b *Batch) Free() (err error) {
	if b == nil {
		return driver.Errorf(driver.ErrArgument, "the batch is nil")
	}
	b.device.mu.Lock()
	defer b.device.mu.Unlock()
	if b.freed {
		return nil
	}
	b.spread()
	addresses, tiles := b.Addresses, b.tiles
	b.freed, b.Pages, b.Addresses, b.tiles = true, nil, nil, nil
	if addresses != nil {
		err = addresses.free()
	}
	for _, table := range tiles {
		err = errors.Join(err, table.free())
	}
	return err
}

// CheckBatch is CheckView for a batch and all its pages.
func (d *Device) CheckBatch(name string, b *Batch) error {
	switch {
	case b == nil:
		return driver.Errorf(driver.ErrArgument, "%s is nil", name)
	case b.device != d:
		return driver.Errorf(driver.ErrArgument, "%s belongs to another device", name)
	case b.freed:
		return driver.Errorf(driver.ErrArgument, "%s has been freed", name)
	case b.holding: // freeing a page would have ended that
		return nil
	}
	if i := slices.IndexFunc(b.spans, func(s span) bool { return s.freed }); i >= 0 {
		return driver.Errorf(driver.ErrArgument, "page %d of %s has been freed", i, name)
	}
	return nil
}

// Relation says how the batches' pages lie to each other.
func (b *Batch) Relation(other *Batch) Relation { return b.relation(other.pageSet) }

// Overlaps reports whether a page overlaps the view.
func (b *Batch) Overlaps(v *View) bool {
	for range b.overlapping(v.span) {
		return true
	}
	return false
}

// Tiles returns the table that cuts pages, whose items have length elements,
// into tiles of size items; or else the chore of making it. Its Len counts tiles.
func (b *Batch) Tiles(length, size int64) (*View, Chore) {
	key := tiling{length, size}
	if table := b.tiles[key]; table != nil {
		return table, nil
	}
	return nil, func() error { return b.makeTiles(key) }
}

// makeTiles takes the mutex.
func (b *Batch) makeTiles(key tiling) error {
	var entries []byte
	for page, elements := range b.lengths {
		items := int64(elements) / max(key.length, 1)
		for first := int64(0); first < items; first += key.size {
			entries = binary.LittleEndian.AppendUint64(entries, uint64(first))
			entries = binary.LittleEndian.AppendUint32(entries, uint32(page))
			entries = binary.LittleEndian.AppendUint32(entries, uint32(min(key.size, items-first)))
		}
	}
	table, err := b.device.Main.Upload(entries, tileEntryBytes)
	if err != nil {
		return fmt.Errorf("tile table: %w", err)
	}
	b.device.mu.Lock()
	defer b.device.mu.Unlock()
	if b.freed || b.tiles[key] != nil {
		return table.free()
	}
	b.tiles[key] = &table
	return nil
}
