package core

import (
	"iter"
	"slices"
)

// A history says which operations last used some memory. It costs no driver
// call: events are recorded only when someone has to wait.
type history struct{ writes, reads useSet }

// A use is an operation of a queue.
type use struct {
	queue  *Queue
	number uint64
}

func (u use) complete() bool { return u.number <= u.queue.done }

// conflicts yields the pending operations that an access has to follow.
func (h *history) conflicts(writing bool) iter.Seq[use] {
	return func(yield func(use) bool) {
		for _, u := range h.writes.list {
			if !u.complete() && !yield(u) {
				return
			}
		}
		if !writing {
			return
		}
		for _, u := range h.reads.list {
			if !u.complete() && !yield(u) {
				return
			}
		}
	}
}

// onlyOn reports the common case, in which the queue's own order suffices.
func (h *history) onlyOn(q *Queue) bool { return h.writes.onlyOn(q) && h.reads.onlyOn(q) }

// busyBeside reports whether any other queue has work pending.
func (h *history) busyBeside(q *Queue) bool {
	for u := range h.conflicts(true) {
		if u.queue != q {
			return true
		}
	}
	return false
}

func (h *history) merge(other *history) {
	for _, u := range other.writes.list {
		h.writes.add(u)
	}
	for _, u := range other.reads.list {
		h.reads.add(u)
	}
}

func (h *history) reset() {
	h.writes.reset()
	h.reads.reset()
}

// A useSet has each queue's last use. Adding one takes no longer for thousands of queues.
type useSet struct {
	list  []use
	index map[*Queue]int // only for a list too long to search
}

const longestSearched = 8

func (s *useSet) onlyOn(q *Queue) bool {
	return len(s.list) == 0 || len(s.list) == 1 && s.list[0].queue == q
}

func (s *useSet) reset() { s.list, s.index = s.list[:0], nil }

func (s *useSet) find(q *Queue) (int, bool) {
	if s.index != nil {
		i, ok := s.index[q]
		return i, ok
	}
	i := slices.IndexFunc(s.list, func(u use) bool { return u.queue == q })
	return i, i >= 0
}

func (s *useSet) add(u use) {
	if i, ok := s.find(u.queue); ok {
		s.list[i].number = max(s.list[i].number, u.number)
		return
	}
	if len(s.list) == cap(s.list) { // sweep instead of growing, leaving room so that this is rare
		s.list, s.index = slices.DeleteFunc(s.list, use.complete), nil
		s.list = slices.Grow(s.list, len(s.list))
	}
	if s.list = append(s.list, u); len(s.list) <= longestSearched {
		return
	}
	if s.index == nil {
		s.index = map[*Queue]int{}
	}
	for i := len(s.index); i < len(s.list); i++ {
		s.index[s.list[i].queue] = i
	}
}
