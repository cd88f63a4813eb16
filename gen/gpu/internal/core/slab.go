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
	// maxSlab is within every driver's limit for one buffer, as the pool's share of memory is.
	maxSlab = 1 << 30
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
	limit := min(q.Device.Traits.Memory/poolShare, maxSlab)
	for len(allocations) > 0 {
		count, size := 1, allocations[0].padded()
		for ; count < len(allocations) && size+allocations[count].padded() <= limit; count++ {
			size += allocations[count].padded()
		}
		memory, err := q.reserve(size, 1)
		if err == nil {
			memory.lease.device = nil // the device holds this view
			s := &slab{View: memory, members: map[*allocation]struct{}{}}
			err = q.Submit(func() (Chore, error) { return nil, s.admit(q, allocations[:count]) })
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
		err, to = q.Driver.Copy(to, span{allocation: a}.address(), a.size), advanced(to, a.padded())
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
	if s.vacant, d.vacant = s.vacant+bytes, d.vacant+bytes; s.vacant < s.size {
		return nil
	}
	delete(d.slabs, s)
	d.vacant -= s.size
	return s.free()
}

// compact packs anew what is left in slabs, since a few small buffers could else keep any amount of memory.
// Unless it is urgent, it lets as much be vacant as the pool may hold, and waits for no launch. It takes the mutex.
func (d *Device) compact(urgent bool) error {
	var survivors []*allocation
	if d.mu.Lock(); urgent || d.vacant > d.Traits.Memory/poolShare {
		for s := range d.slabs {
			if s.vacant > 0 && (urgent || s.isIdle()) {
				survivors = slices.AppendSeq(survivors, maps.Keys(s.members))
			}
		}
	}
	if d.mu.Unlock(); survivors == nil {
		return nil
	}
	slices.SortFunc(survivors, func(a, b *allocation) int { return cmp.Compare(a.serial, b.serial) })
	q, err := d.newQueue() // the others may be busy for minutes
	if err != nil {
		return err
	}
	return errors.Join(q.pack(survivors), q.Close())
}

func (s *slab) isIdle() bool {
	for a := range s.members {
		if a.recall(); a.transfers > 0 || a.history.busyBeside(nil) {
			return false
		}
	}
	return true
}
