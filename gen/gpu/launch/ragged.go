package launch

import (
	"math"
	"sort"
	"sync"
)

// countRagged sets $items from the offsets, and $elements.
func (l *launcher) countRagged(args []Arg, offsets int) error {
	if args[offsets].view.Len() == 0 {
		return badArgument("%s has 0 elements, want one more than there are rows", l.params[offsets].Name)
	}
	l.setItems(int64(args[offsets].view.Len()) - 1)
	l.values[atElements] = math.MaxInt64
	for i := range l.params {
		if l.params[i].Form == Flat {
			l.values[atElements] = min(l.values[atElements], int64(args[i].view.Len()))
		}
	}
	return nil
}

// Ragged is Parallel over ragged rows, in ranges of about equally many rows and elements. It first checks the offsets.
// The cost is that of an element, and a worker needs so many bytes for each of its row.
func Ragged[O int32 | int64](c *Call, starts []O, bytes, cost int, work func(lo, hi int) *Fault) {
	rows, widest := len(starts)-1, 0
	if starts[0] < 0 || int(starts[rows]) > c.elements {
		c.Fail(BadOffsets.At(0))
	}
	var mu sync.Mutex
	c.Parallel(rows, 1, func(lo, hi int) *Fault {
		var most O
		for row, end := range starts[lo+1 : hi+1] {
			if end < starts[lo+row] {
				return BadOffsets.At(0)
			}
			most = max(most, end-starts[lo+row])
		}
		mu.Lock()
		defer mu.Unlock()
		widest = max(widest, int(most))
		return nil
	})
	if c.fault.Load() != nil || !c.Reserve(widest*bytes) {
		return
	}
	stepOf := func(row int) int { return row + int(starts[row]-starts[0]) }
	rowAt := func(step int) int { return sort.Search(rows, func(row int) bool { return stepOf(row) >= step }) }
	c.Parallel(stepOf(rows), cost, func(lo, hi int) *Fault { return work(rowAt(lo), rowAt(hi)) })
}

// LongRow is the most elements of a ragged row that one worker takes. The parts of a longer one are the
// same on any number of cores, and so are its results.
const LongRow, partLength = 1 << 17, 1 << 15

// Parts counts those of a long row.
func Parts(width int) int { return (width + partLength - 1) / partLength }

// EachPart calls work for each of them on all cores, and returns the launch's fault. The cost is that of an element.
func (c *Call) EachPart(width, cost int, work func(part, from, to int) *Fault) *Fault {
	return chunks{partLength, Parts(width), width, cost}.each(c, work)
}
