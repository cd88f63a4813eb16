package launch

import (
	"math"
	"sync"
	"unsafe"
)

// SelectColumns is Select for each row of a product. It calls offer for the columns from lo to hi, which cost so much
// each, and then deliver with the row's first columns, in order. Where rows are few, the workers share each.
func SelectColumns[K Key](c *Call, rows, cols, wanted, cost int,
	offer func(row, lo, hi int, best *Best[K]) *Fault, deliver func(row int, columns []int) *Fault,
) {
	if !c.Reserve(2*wanted*int(unsafe.Sizeof(ranked[K]{})) + wanted*int(unsafe.Sizeof(0))) {
		return
	}
	fresh := func(room []ranked[K]) Best[K] {
		return Best[K]{wanted: max(wanted, 1), entries: room[:0], bound: math.MaxUint32}
	}
	eachRow := func(offer func(row, lo, hi int, best *Best[K]) *Fault, first, end int) (fault *Fault) {
		var best Best[K]
		columns := make([]int, wanted)
		for row := first; row < end && fault == nil; row++ {
			best = fresh(best.entries)
			if fault = offer(row, 0, cols, &best); fault == nil {
				best.trim()
				for place := range columns {
					columns[place] = best.entries[place].origin
				}
				fault = deliver(row, columns)
			}
		}
		return fault
	}
	if rows >= c.workers {
		c.Parallel(rows, cols*cost, func(first, end int) *Fault { return eachRow(offer, first, end) })
		return
	}
	var mu sync.Mutex
	c.Fail(eachRow(func(row, _, _ int, all *Best[K]) *Fault {
		c.Parallel(cols, cost, func(lo, hi int) *Fault {
			best := fresh(nil)
			fault := offer(row, lo, hi, &best)
			mu.Lock()
			defer mu.Unlock()
			for _, entry := range best.entries {
				all.Offer(entry.key, entry.origin)
			}
			return fault
		})
		return c.fault.Load()
	}, 0, rows))
}
