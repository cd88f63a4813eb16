package launch

import "math/bits"

// A Fold combines the values of a range of items in a balanced tree. The tree
// depends on the range alone, so results are the same on any number of cores.
type Fold[S any] struct {
	Leaf int // the most items that one call of Run gets; a power of two
	Join func(earlier, later S) (S, *Fault)
	Run  func(lo, hi int) (S, *Fault) // combines items in sequence
	// Exact says that Join never rounds, so that Scan needs no tree.
	Exact bool

	open []subtree[S] // see Before
}

// A subtree has its own total, and that of all up to its end.
type subtree[S any] struct{ own, through S }

// Faultless makes the Join of a function that cannot fault.
func Faultless[S any](join func(earlier, later S) S) func(earlier, later S) (S, *Fault) {
	return func(earlier, later S) (S, *Fault) { return join(earlier, later), nil }
}

// middle splits a range where each power of two that is below its length would.
func middle(lo, hi int) int { return lo + 1<<(bits.Len(uint(hi-lo-1))-1) }

// Range combines the items from lo to hi on this goroutine.
func (f *Fold[S]) Range(lo, hi int) (total S, fault *Fault) {
	if hi-lo <= f.Leaf {
		return f.Run(lo, hi)
	}
	mid := middle(lo, hi)
	left, fault := f.Range(lo, mid)
	if fault != nil {
		return total, fault
	}
	right, fault := f.Range(mid, hi)
	if fault != nil {
		return total, fault
	}
	return f.Join(left, right)
}

// Before combines all that comes before a leaf, in a balanced tree. It is for a loop that calls it
// for each leaf after the first, with the total of the one before.
func (f *Fold[S]) Before(leaf int, previous S) (before S, fault *Fault) {
	if leaf == 1 {
		f.open = f.open[:0]
	}
	for ; leaf%2 == 0 && fault == nil; leaf /= 2 {
		last := len(f.open) - 1
		previous, fault = f.Join(f.open[last].own, previous)
		f.open = f.open[:last]
	}
	if before = previous; len(f.open) > 0 && fault == nil {
		before, fault = f.Join(f.open[len(f.open)-1].through, previous)
	}
	f.open = append(f.open, subtree[S]{previous, before})
	return before, fault
}

// scanRange is Range with emit in place of Run, which is also told what comes before.
func (f *Fold[S]) scanRange(lo, hi int, before S, emit func(lo, hi int, before S) (S, *Fault)) (total S, fault *Fault) {
	if hi-lo <= f.Leaf || f.Exact {
		return emit(lo, hi, before)
	}
	mid := middle(lo, hi)
	left, fault := f.scanRange(lo, mid, before, emit)
	if fault == nil {
		before, fault = f.Join(before, left)
	}
	if fault != nil {
		return total, fault
	}
	right, fault := f.scanRange(mid, hi, before, emit)
	if fault != nil {
		return total, fault
	}
	return f.Join(left, right)
}

// chunks cuts the items into subtrees, each worth handing to a worker.
type chunks struct{ size, count, items, cost int }

func (f *Fold[S]) chunks(c *Call, cost int) chunks {
	size := max(minChunkCost/max(cost, 1), c.items/(c.workers*chunksPerWorker), f.Leaf)
	size = 1 << (bits.Len(uint(size)) - 1)
	return chunks{size, (c.items + size - 1) / size, c.items, cost}
}

func (s chunks) each(c *Call, work func(chunk, lo, hi int) *Fault) *Fault {
	c.Parallel(s.count, s.size*s.cost, func(first, end int) (fault *Fault) {
		for chunk := first; chunk < end && fault == nil; chunk++ {
			fault = work(chunk, chunk*s.size, min((chunk+1)*s.size, s.items))
		}
		return fault
	})
	return c.fault.Load()
}

// totals works out each chunk's.
func (f *Fold[S]) totals(c *Call, s chunks) ([]S, *Fault) {
	totals := make([]S, s.count)
	return totals, s.each(c, func(chunk, lo, hi int) (fault *Fault) {
		totals[chunk], fault = f.Range(lo, hi)
		return fault
	})
}

// over returns the tree above some totals.
func (f *Fold[S]) over(totals []S) *Fold[S] {
	return &Fold[S]{Leaf: 1, Join: f.Join, Run: func(chunk, _ int) (S, *Fault) { return totals[chunk], nil }}
}

// Starts replaces each of some totals by all before it combined, and returns the total of all.
func (f *Fold[S]) Starts(totals []S, identity S) (S, *Fault) {
	return f.over(totals).scanRange(0, len(totals), identity, func(chunk, _ int, before S) (own S, _ *Fault) {
		own, totals[chunk] = totals[chunk], before
		return own, nil
	})
}

// Reduce combines all items on all cores. The cost is as for Parallel.
func (f *Fold[S]) Reduce(c *Call, cost int) (total S, fault *Fault) {
	s := f.chunks(c, cost)
	if s.count < 2 {
		return f.Range(0, c.items)
	}
	totals, fault := f.totals(c, s)
	if fault != nil {
		return total, fault
	}
	return f.over(totals).Range(0, s.count)
}

// Scan is Reduce that also calls emit for each leaf, with all items before it
// combined. Emit returns what Run would have, and may change the leaf's inputs.
// If the fold is Exact, emit gets ranges of any length, and its result includes before.
func (f *Fold[S]) Scan(c *Call, cost int, identity S, emit func(lo, hi int, before S) (S, *Fault)) (total S, fault *Fault) {
	s := f.chunks(c, cost)
	if s.count < 2 || c.workers < 2 {
		return f.scanRange(0, c.items, identity, emit)
	}
	starts, fault := f.totals(c, s)
	if fault == nil {
		total, fault = f.Starts(starts, identity)
	}
	if fault != nil {
		return total, fault
	}
	return total, s.each(c, func(chunk, lo, hi int) *Fault {
		_, fault := f.scanRange(lo, hi, starts[chunk], emit)
		return fault
	})
}
