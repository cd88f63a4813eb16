package core

import (
	"slices"
	"sort"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A Reporter turns what a kernel stored into an error.
type Reporter func(driver.Fault) error

// A cause is an operation whose results may be poisoned, by a fault of its own
// or by its inputs. That is known only when it has completed.
type cause struct {
	queue    *Queue
	number   uint64
	reporter Reporter // nil if it cannot fault itself
	parents  []taint

	resolved bool
	own, err error // err is what reading its results returns

	// A cause that proves harmless moves on a generation. That lifts all its
	// taints at once, and frees it for reuse.
	generation uint64
	visited    uint64 // the last search that met it
}

// A taint links data to a cause. The zero value is clean.
type taint struct {
	cause      *cause
	generation uint64
}

func (t taint) clean() bool { return t.cause == nil || t.cause.generation != t.generation }

// verdict returns the fault, if any. The cause must be known to have completed.
func (t taint) verdict() error {
	if t.clean() {
		return nil
	}
	t.cause.resolve()
	return t.cause.err
}

// resolve reads the outcome of a completed operation. Its parents, on whatever
// queue, were ordered before it and so are complete too.
func (c *cause) resolve() {
	if c.resolved {
		return
	}
	c.resolved = true
	if c.reporter != nil {
		if fault := &c.queue.Driver.Faults()[slotOf(c.number)]; fault.Code != 0 {
			c.own = c.reporter(*fault)
		}
	}
	c.err = c.own
	for _, parent := range c.parents {
		if err := parent.verdict(); err != nil {
			c.err = err // bad input explains a fault better than the reverse
			break
		}
	}
	clear(c.parents)
	c.parents = c.parents[:0]
	if c.err == nil {
		c.generation++
	}
}

func slotOf(number uint64) int { return int(number % window) }

// newCause makes the cause for the queue's latest operation.
func (q *Queue) newCause(reporter Reporter, parents []taint) taint {
	slot := &q.causes[slotOf(q.issued)]
	if *slot == nil || (*slot).err != nil {
		*slot = &cause{queue: q}
	}
	c := *slot
	c.number, c.reporter, c.resolved = q.issued, reporter, false
	c.parents = append(c.parents, parents...)
	if reporter != nil && q.unfetched == 0 {
		q.unfetched = q.issued
	}
	return taint{c, c.generation}
}

// fetchSlots enqueues the copy to the host of the slots that are new in use.
func (q *Queue) fetchSlots() error {
	if q.unfetched == 0 {
		return nil
	}
	lo, hi := slotOf(q.unfetched), slotOf(q.issued)+1
	if lo >= hi {
		if err := q.Driver.Fetch(lo, window); err != nil {
			return err
		}
		lo = 0
	}
	if err := q.Driver.Fetch(lo, hi); err != nil {
		return err
	}
	q.unfetched = 0
	return nil
}

// advance takes note that operations up to number have completed.
func (q *Queue) advance(number uint64) {
	for q.done < number {
		q.done++
		q.Device.pending--
		if c := q.causes[slotOf(q.done)]; c != nil && c.number == q.done {
			c.resolve()
			if q.fault == nil {
				q.fault = c.own
			}
		}
	}
}

// A search gathers distinct taints.
type search struct {
	serial uint64
	found  []taint
}

func (s *search) reset(d *Device) {
	s.serial, s.found = d.nextSerial(), s.found[:0]
}

func (s *search) add(t taint) {
	if !t.clean() && t.cause.visited != s.serial {
		t.cause.visited = s.serial
		s.found = append(s.found, t)
	}
}

func (s *search) addRange(r span) {
	for _, m := range r.marks.within(r.lo, r.hi) {
		s.add(m.taint)
	}
}

func (s *search) addPages(pages *pageSet) {
	pages.taints = slices.DeleteFunc(pages.taints, taint.clean)
	for _, t := range pages.taints {
		s.add(t)
	}
}

// result returns what was found or, if one is already sure to be a fault, just that.
func (s *search) result() []taint {
	for i, t := range s.found {
		if t.cause.resolved {
			return s.found[i : i+1]
		}
	}
	return s.found
}

// marks are the tainted byte ranges of an allocation, disjoint and in order.
type marks []mark

type mark struct {
	lo, hi int64
	taint
}

// bounds returns the indexes of the marks that overlap a range.
func (m marks) bounds(lo, hi int64) (first, end int) {
	first = sort.Search(len(m), func(i int) bool { return m[i].hi > lo })
	for end = first; end < len(m) && m[end].lo < hi; {
		end++
	}
	return first, end
}

func (m marks) within(lo, hi int64) marks {
	if len(m) == 0 || lo == hi {
		return nil
	}
	first, end := m.bounds(lo, hi)
	return m[first:end]
}

// set gives a range a new taint, which may be clean.
func (m *marks) set(lo, hi int64, t taint) {
	if lo == hi {
		return
	}
	if len(*m) == 1 && lo <= (*m)[0].lo && hi >= (*m)[0].hi && !t.clean() { // a steady loop
		(*m)[0] = mark{lo, hi, t}
		return
	}
	if len(*m) == cap(*m) { // sweep instead of growing, leaving room so that this is rare
		*m = slices.DeleteFunc(*m, mark.clean)
		*m = slices.Grow(*m, len(*m))
	}
	first, end := m.bounds(lo, hi)
	pieces := make([]mark, 0, 3)
	if first < end && (*m)[first].lo < lo {
		pieces = append(pieces, mark{(*m)[first].lo, lo, (*m)[first].taint})
	}
	if !t.clean() {
		pieces = append(pieces, mark{lo, hi, t})
	}
	if first < end && (*m)[end-1].hi > hi {
		pieces = append(pieces, mark{hi, (*m)[end-1].hi, (*m)[end-1].taint})
	}
	*m = slices.Replace(*m, first, end, pieces...)
}
