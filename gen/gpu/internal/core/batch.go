package core

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

const tileEntryBytes = 16

// A Batch is a list of views, which it keeps alive. Apart from Len and Free, its
// fields and methods are for use during Submit, once CheckBatch has passed it.
type Batch struct {
	Pages       []View
	Total       int  // the elements of all pages
	Uniform     bool // whether all pages have one length
	SelfOverlap bool // whether two of the pages overlap
	// Addresses is the table of where the pages start: on OpenCL, in bytes from the start of their buffer
	// objects. It is up to date after Locate.
	Addresses *View

	*pageSet
	device  *Device
	lease   *Lease
	tiles   map[tiling]*Tiles
	starts  []byte // what Addresses holds
	runs    []run
	located uint64 // the device's moves, when those were right
}

// A run is the neighbouring pages that one launch can reach, up to the page end.
type run struct {
	end    int
	object uintptr // on OpenCL
}

// A tiling cuts pages, whose items have length elements, into tiles of size items.
type tiling struct{ length, size int64 }

// Tiles is a table with an entry for each tile, in the order of the pages.
type Tiles struct {
	View
	before []int // for each page and for the end, the tiles before it
}

// Of returns the entries of pages lo to hi-1.
func (t *Tiles) Of(lo, hi int) View { return t.Slice(t.before[lo], t.before[hi]) }

// NewBatch makes a batch of views on the queue's device.
func (q *Queue) NewBatch(views []*View) (*Batch, error) {
	b, strays, err := q.describeBatch(views)
	if err != nil || q.Device.Traits.API == driver.Go {
		return b, err
	}
	if q.recording != nil {
		q = q.Device.Main // now, and not at each replay
	}
	if err := cmp.Or(q.pack(strays), b.locate()); err != nil {
		return nil, errors.Join(err, b.Free())
	}
	return b, nil
}

// describeBatch takes the mutex. It also lists what to pack.
func (q *Queue) describeBatch(views []*View) (b *Batch, strays []*allocation, err error) {
	if err := q.lock(); err != nil {
		return nil, nil, err
	}
	d := q.Device
	defer d.mu.Unlock()
	b = &Batch{device: d, lease: d.lease.Value(), Uniform: true, tiles: map[tiling]*Tiles{}}
	for i, v := range views {
		if d.CheckView("", v) != nil {
			return nil, nil, d.CheckView(fmt.Sprint("page ", i), v)
		}
		b.Pages = append(b.Pages, *v)
		b.Total += v.length
		b.Uniform = b.Uniform && v.length == views[0].length
	}
	b.pageSet = newPageSet(d.nextSerial(), b.Pages)
	b.SelfOverlap = b.relation(b.pageSet).Cross
	if d.Traits.API == driver.OpenCL {
		strays = scattered(b.spans)
	}
	return b, strays, nil
}

// Locate returns the chore of bringing Addresses and Run up to date, if any page may have moved.
func (b *Batch) Locate() Chore {
	if b.located == b.device.moves {
		return nil
	}
	return b.locate
}

// locate takes the mutex.
func (b *Batch) locate() error {
	d := b.device
	d.mu.Lock()
	moves := d.moves
	starts, runs := b.places()
	if b.Addresses != nil && bytes.Equal(starts, b.starts) {
		b.runs, b.located = runs, moves
		d.mu.Unlock()
		return nil
	}
	d.mu.Unlock()
	table, err := d.Main.Upload(starts, 8)
	if err != nil {
		return fmt.Errorf("page table: %w", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	unused := &table
	if !b.freed {
		unused, b.Addresses, b.starts, b.runs, b.located = b.Addresses, unused, starts, runs, moves
	}
	if unused == nil {
		return nil
	}
	return unused.free()
}

func (b *Batch) places() (starts []byte, runs []run) {
	runs = []run{{}}
	for page, s := range b.spans {
		at, last := s.address(), &runs[len(runs)-1]
		switch {
		case b.device.Traits.API == driver.CUDA:
			at.Offset += int64(at.Handle)
		case s.lo == s.hi: // it may have no object, and has no tile
		case last.object == 0:
			last.object = at.Handle
		case last.object != at.Handle:
			runs = append(runs, run{object: at.Handle})
		}
		starts, runs[len(runs)-1].end = binary.LittleEndian.AppendUint64(starts, uint64(at.Offset)), page+1
	}
	return starts, runs
}

// Run returns where the pages end that one launch can reach together with this one and, on OpenCL, their buffer object.
func (b *Batch) Run(page int) (end int, object driver.Arg) {
	r := b.runs[sort.Search(len(b.runs)-1, func(i int) bool { return b.runs[i].end > page })]
	return r.end, driver.Arg{Bits: uint64(r.object)}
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
// into tiles of size items; or else the chore of making it.
func (b *Batch) Tiles(length, size int64) (*Tiles, Chore) {
	key := tiling{length, size}
	if table := b.tiles[key]; table != nil {
		return table, nil
	}
	return nil, func() error { return b.makeTiles(key) }
}

// makeTiles takes the mutex.
func (b *Batch) makeTiles(key tiling) error {
	var entries []byte
	before := []int{0}
	for page, elements := range b.lengths {
		items := int64(elements) / max(key.length, 1)
		for first := int64(0); first < items; first += key.size {
			entries = binary.LittleEndian.AppendUint64(entries, uint64(first))
			entries = binary.LittleEndian.AppendUint32(entries, uint32(page))
			entries = binary.LittleEndian.AppendUint32(entries, uint32(min(key.size, items-first)))
		}
		before = append(before, len(entries)/tileEntryBytes)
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
	b.tiles[key] = &Tiles{table, before}
	return nil
}
