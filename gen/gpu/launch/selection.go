package launch

import (
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/launch/builtin"
)

// mostInserted is the longest list that is kept in order by insertion. A longer one is sorted now and then.
const mostInserted = 64

// A Best keeps the first of the items that it is offered, in the stable order of their keys.
type Best[K Key] struct {
	wanted  int
	entries []ranked[K]
	trimmed bool   // whether the wanted entries that come first are in order
	bound   uint32 // on the top word of a key that can still be among them
}

type ranked[K Key] struct {
	key    K
	origin int
}

func (a ranked[K]) precedes(b ranked[K]) bool {
	for word := len(a.key) - 1; word >= 0; word-- {
		if a.key[word] != b.key[word] {
			return a.key[word] < b.key[word]
		}
	}
	return a.origin < b.origin
}

// insert moves the last entry to its place among the others, which are in order.
func insert[K Key](entries []ranked[K]) {
	at := len(entries) - 1
	last := entries[at]
	for ; at > 0 && last.precedes(entries[at-1]); at-- {
		entries[at] = entries[at-1]
	}
	entries[at] = last
}

// MayTake is a quick test of a key's most significant word, which spares most calls of Offer.
func (b *Best[K]) MayTake(top uint32) bool { return top <= b.bound }

// Offer shows it an item.
func (b *Best[K]) Offer(key K, origin int) {
	entry := ranked[K]{key, origin}
	if b.trimmed && !entry.precedes(b.entries[b.wanted-1]) {
		return
	}
	if b.entries = append(b.entries, entry); b.wanted <= mostInserted {
		insert(b.entries)
		b.cut()
	} else if len(b.entries) == 2*b.wanted {
		b.trim()
	}
}

// trim leaves the wanted entries, in order.
func (b *Best[K]) trim() {
	if b.wanted > mostInserted {
		slices.SortFunc(b.entries, func(a, b ranked[K]) int { return builtin.Where(a.precedes(b), -1, 1) }) // no two tie
		b.cut()
	}
}

func (b *Best[K]) cut() {
	if len(b.entries) >= b.wanted {
		last := b.entries[b.wanted-1].key
		b.entries, b.trimmed, b.bound = b.entries[:b.wanted], true, last[len(last)-1]
	}
}

// Select returns the origins of so many first items, in order. It calls offer as Parallel calls its work.
// If that would pass the scratch limit, it fails the launch and returns nil.
func Select[K Key](c *Call, wanted, cost int, offer func(lo, hi int, best *Best[K]) *Fault) (origins []int) {
	if !c.Reserve(2 * wanted * int(unsafe.Sizeof(ranked[K]{}))) {
		return nil
	}
	// Each chunk goes on with what an earlier one kept, so there are no more of these than workers.
	var idle []*Best[K]
	var mu sync.Mutex
	c.Parallel(c.items, cost, func(lo, hi int) *Fault {
		best := &Best[K]{wanted: wanted, bound: math.MaxUint32}
		mu.Lock()
		if last := len(idle) - 1; last >= 0 {
			best, idle = idle[last], idle[:last]
		}
		mu.Unlock()
		fault := offer(lo, hi, best)
		mu.Lock()
		defer mu.Unlock()
		idle = append(idle, best)
		return fault
	})
	all := idle[0]
	for _, other := range idle[1:] {
		for _, entry := range other.entries {
			all.Offer(entry.key, entry.origin)
		}
	}
	all.trim()
	for _, entry := range all.entries {
		origins = append(origins, entry.origin)
	}
	return origins
}
