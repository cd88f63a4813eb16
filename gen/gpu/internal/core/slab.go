package core

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

const (
	// maxPacked is the most bytes that move into a slab. A launch of its own costs a larger page little.
	maxPacked = 4 << 20
	// A slab has at most maxSlab bytes and this share of the memory, so that a nearly full device has room to empty one.
	maxSlab, slabShare = 1 << 30, 64
	// slabAlignment lets most drivers give a hand-written kernel a sub-buffer, which spares it a copy.
	slabAlignment = 512
	// fewLaunches are not worth a move.
	fewLaunches = 8
)

// A slab is one buffer object that holds many small allocations. An OpenCL kernel reaches only the objects that it
// is passed, so a batch takes one launch for each run of pages in one object.
type slab struct {
	View
	members map[*allocation]struct{}
	vacant  int64 // the bytes that members have left
}

func (a *allocation) padded() int64 { return (a.size + slabAlignment - 1) &^ (slabAlignment - 1) }

func (a *allocation) isPackable() bool {
	return a.size > 0 && a.size <= maxPacked && !a.borrowed && !a.freed && a.transfers == 0
}

// scattered lists the allocations of some pages that are worth packing, if any are.
func scattered(pages []span) (allocations []*allocation) {
	seen, runs, last := map[*allocation]bool{}, 0, uintptr(0)
	for _, page := range pages {
		if page.lo == page.hi || !page.isPackable() {
			continue
		}
		if page.memory.Handle != last {
			runs, last = runs+1, page.memory.Handle
		}
		if !seen[page.allocation] {
			seen[page.allocation], allocations = true, append(allocations, page.allocation)
		}
	}
	if runs <= fewLaunches {
		return nil
	}
	return allocations
}

// pack moves allocations into new slabs, in order. Where memory is short they stay, which costs only launches.
// It takes the mutex.
func (q *Queue) pack(allocations []*allocation) error {
	limit := min(q.Device.Traits.Memory/slabShare, maxSlab)
	for len(allocations) > 0 {
		count, size := 1, allocations[0].padded()
		for ; count < len(allocations) && size+allocations[count].padded() <= limit; count++ {
			size += allocations[count].padded()
		}
		err := q.newSlab(size, allocations[:count])
		if errors.Is(err, driver.ErrOutOfMemory) {
			if err = q.Device.releaseFreed(); err == nil {
				err = q.newSlab(size, allocations[:count])
			}
		}
		if errors.Is(err, driver.ErrOutOfMemory) {
			return nil
		} else if err != nil {
			return err
		}
		allocations = allocations[count:]
	}
	return nil
}

func (q *Queue) newSlab(size int64, members []*allocation) error {
	memory, err := q.reserve(size, 1)
	if err != nil {
		return err
	}
	memory.lease.device = nil // the device holds this view
	s := &slab{View: memory, members: map[*allocation]struct{}{}}
	return q.Submit(func() (Chore, error) { return nil, s.admit(q, members) })
}

// admit fills a new slab, or else frees it. It is for use during Submit, and releases the mutex.
func (s *slab) admit(q *Queue, allocations []*allocation) (err error) {
	d := q.Device
	d.uses++
	defer d.endUse(&d.uses)
	// Some may have been freed, or come to be read, since they were chosen.
	allocations = slices.DeleteFunc(slices.Clone(allocations), func(a *allocation) bool { return !a.isPackable() })
	if err := s.copyIn(q, allocations); err != nil || len(allocations) == 0 {
		return errors.Join(err, s.free())
	}
	left, base := make([]allocation, len(allocations)), int64(0)
	for i, a := range allocations {
		left[i] = allocation{device: d, memory: a.memory, size: a.size, slab: a.slab}
		left[i].history.merge(&a.history)
		a.slab.forget(a)
		a.memory, a.slab, a.base, s.members[a] = s.memory, s, base, struct{}{}
		base += a.padded()
	}
	s.vacant = s.size - base
	d.slabs[s], d.vacant, d.moves = struct{}{}, d.vacant+s.vacant, d.moves+1
	for i := range left {
		err = errors.Join(err, left[i].giveUp())
	}
	return err
}

// copyIn is one operation, which later uses of the allocations follow. It leaves their taints as they are.
func (s *slab) copyIn(q *Queue, allocations []*allocation) error {
	operands := []Operand{{Writes: true, span: span{allocation: s.allocation}}}
	for _, a := range allocations {
		operands = append(operands, Operand{Writes: true, span: span{allocation: a}})
	}
	_, err := q.Begin(operands, nil)
	if err != nil {
		return err
	}
	for i, to := 0, s.address(); err == nil && i < len(allocations); i++ {
		a := allocations[i]
		err, to = q.Driver.Copy(to, span{allocation: a}.address(), a.size), to.Plus(a.padded())
	}
	return q.End(operands, err)
}

// forget takes nil for no slab.
func (s *slab) forget(member *allocation) {
	if s != nil {
		delete(s.members, member)
	}
}

// vacate takes back the bytes of a member, with the work that may still use them. It releases the mutex.
func (s *slab) vacate(bytes int64, pending *history) error {
	d := s.device
	s.history.merge(pending)
	if s.vacant, d.vacant = s.vacant+bytes, d.vacant+bytes; s.vacant == s.size {
		delete(d.slabs, s)
		d.vacant -= s.size
		return s.free()
	}
	if share := d.Traits.Memory / poolShare; d.vacant > share && d.compacting.TryLock() {
		go func() {
			defer d.compacting.Unlock()
			d.delayIfOpen(d.repack(share / 2))
		}()
	}
	return nil
}

// compact leaves no room vacant in slabs. It takes the mutex.
func (d *Device) compact() error {
	d.compacting.Lock()
	defer d.compacting.Unlock()
	return d.repack(0)
}

// repack moves what is left in slabs to smaller ones until at most so many bytes are vacant, since a few small
// buffers could else keep any amount of memory. It starts with those that have least to move, and takes the mutex.
func (d *Device) repack(tolerated int64) error {
	d.mu.Lock()
	slabs := slices.DeleteFunc(slices.Collect(maps.Keys(d.slabs)), func(s *slab) bool { return s.vacant == 0 })
	slices.SortFunc(slabs, func(a, b *slab) int { return cmp.Compare(a.size-a.vacant, b.size-b.vacant) })
	if d.mu.Unlock(); len(slabs) == 0 {
		return nil
	}
	q, err := d.newQueue() // the others may be busy for minutes
	if err != nil {
		return err
	}
	for i := 0; err == nil && i < len(slabs); i++ {
		var members []*allocation
		if d.mu.Lock(); d.vacant > tolerated {
			members = slices.SortedFunc(maps.Keys(slabs[i].members), func(a, b *allocation) int { return cmp.Compare(a.base, b.base) })
		}
		d.mu.Unlock()
		err = q.pack(members)
	}
	return errors.Join(err, q.Close())
}
