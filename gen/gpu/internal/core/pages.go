package core

import (
	"cmp"
	"iter"
	"slices"
	"sort"
)

const (
	maxHolders   = 8  // of one allocation; bounds the cost of gather
	maxRelations = 64 // remembered by one batch
)

// A pageSet is the ranges of a batch, without keeping them alive.
//
// A launch must not cost time for each page. So a set holds its allocations:
// it gathers their histories and taints once, launches update only the set, and
// the result is spread back when something else needs one of them. Sets that
// hold the same allocation never overlap, so they need not know of each other.
type pageSet struct {
	serial      uint64
	spans       []span
	allocations []*allocation // each once
	sorted      []placed      // the pages that are not empty, by address
	Unit        int           // the greatest common divisor of the pages' lengths
	lengths     []int
	relations   []knownRelation

	freed       bool // whether its batch has been
	holding     bool
	exposed     bool // whether any of its allocations is
	history     history
	taints      []taint
	overwritten bool // taints has at most one, which replaces the pages' own
}

type placed struct {
	span
	page  int
	reach int64 // the highest end of this page and those before it in its allocation
}

func newPageSet(serial uint64, pages []View) *pageSet {
	s := &pageSet{serial: serial}
	for i, page := range pages {
		s.spans, s.lengths = append(s.spans, page.span), append(s.lengths, page.length)
		s.allocations = append(s.allocations, page.allocation)
		s.Unit = gcd(s.Unit, page.length)
		if page.length > 0 {
			s.sorted = append(s.sorted, placed{page.span, i, page.hi})
		}
	}
	slices.SortFunc(s.allocations, func(a, b *allocation) int { return cmp.Compare(a.serial, b.serial) })
	s.allocations = slices.Compact(s.allocations)
	slices.SortFunc(s.sorted, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.serial, b.serial), cmp.Compare(a.lo, b.lo))
	})
	for i := 1; i < len(s.sorted); i++ {
		if this, last := &s.sorted[i], s.sorted[i-1]; this.allocation == last.allocation {
			this.reach = max(this.reach, last.reach)
		}
	}
	return s
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// overlapping yields the number of each page that overlaps a span.
func (s *pageSet) overlapping(r span) iter.Seq[int] {
	return func(yield func(int) bool) {
		end := sort.Search(len(s.sorted), func(i int) bool {
			p := &s.sorted[i]
			return p.serial > r.serial || p.serial == r.serial && p.lo >= r.hi
		})
		for _, p := range slices.Backward(s.sorted[:end]) {
			if p.allocation != r.allocation || p.reach <= r.lo || p.overlaps(r) && !yield(p.page) {
				return
			}
		}
	}
}

// A Relation is how the pages of two batches lie to each other.
type Relation struct {
	Overlap      bool // some page overlaps one of the other batch
	Cross        bool // and is not the very same range with the same number
	Proportional bool // the lengths differ only by one factor
}

type knownRelation struct {
	Relation
	with uint64 // the other set's serial
}

func (s *pageSet) relation(other *pageSet) Relation {
	for _, known := range s.relations {
		if known.with == other.serial {
			return known.Relation
		}
	}
	var r Relation
	r.Proportional = slices.EqualFunc(s.lengths, other.lengths, func(a, b int) bool {
		return a/max(s.Unit, 1) == b/max(other.Unit, 1)
	})
	for i := 0; i < len(s.sorted) && !r.Cross; i++ {
		p := s.sorted[i]
		for page := range other.overlapping(p.span) {
			r.Overlap = true
			if r.Cross = page != p.page || other.spans[page] != p.span; r.Cross {
				break
			}
		}
	}
	if len(s.relations) >= maxRelations {
		s.relations = slices.Delete(s.relations, 0, 1)
	}
	s.relations = append(s.relations, knownRelation{r, other.serial})
	return r
}

// gather makes the set hold its allocations, none of which may be freed.
func (s *pageSet) gather() {
	if !s.holding {
		s.hold()
	}
}

func (s *pageSet) hold() {
	for _, a := range s.allocations {
		for i := len(a.holders) - 1; i >= 0; i-- {
			if other := a.holders[i]; s.relation(other).Overlap || i == 0 && len(a.holders) >= maxHolders {
				other.spread()
			}
		}
	}
	for _, a := range s.allocations {
		a.contended, a.holders = len(a.holders) > 0, append(a.holders, s)
		s.history.merge(&a.history)
		s.exposed = s.exposed || a.exposed
	}
	for _, r := range s.spans {
		for _, m := range r.marks.within(r.lo, r.hi) {
			if !m.clean() && (len(s.taints) == 0 || s.taints[len(s.taints)-1] != m.taint) {
				s.taints = append(s.taints, m.taint)
			}
		}
	}
	s.holding = true
}

// overwrite gives all pages of a set that is holding a new taint.
func (s *pageSet) overwrite(t taint) {
	s.taints, s.overwritten = append(s.taints[:0], t), true
}

// spread hands what the set has recorded back to its allocations.
func (s *pageSet) spread() {
	if !s.holding {
		return
	}
	for _, a := range s.allocations {
		a.holders = slices.DeleteFunc(a.holders, func(holder *pageSet) bool { return holder == s })
		if !a.contended {
			a.history.reset() // the set's has taken it in
		}
		a.history.merge(&s.history)
	}
	if s.overwritten {
		var t taint
		if len(s.taints) > 0 {
			t = s.taints[0]
		}
		for _, p := range s.sorted {
			p.marks.set(p.lo, p.hi, t)
		}
	}
	s.history.reset()
	s.holding, s.overwritten, s.taints = false, false, s.taints[:0]
}

// recall brings the allocation's own history and marks up to date.
func (a *allocation) recall() {
	for len(a.holders) > 0 {
		a.holders[0].spread()
	}
}
