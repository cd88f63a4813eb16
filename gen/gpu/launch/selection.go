package launch

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"unsafe"
)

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

func (a ranked[K]) compare(b ranked[K]) int {
	for word := len(a.key) - 1; word >= 0; word-- {
		if a.key[word] != b.key[word] {
			return cmp.Compare(a.key[word], b.key[word])
		}
	}
	return cmp.Compare(a.origin, b.origin)
}

// MayTake is a quick test of a key's most significant word, which spares most calls of Offer.
func (b *Best[K]) MayTake(top uint32) bool { return top <= b.bound }

// Offer shows it an item.
func (b *Best[K]) Offer(key K, origin int) {
	if entry := (ranked[K]{key, origin}); !b.trimmed || entry.compare(b.entries[b.wanted-1]) < 0 {
		if b.entries = append(b.entries, entry); len(b.entries) == 2*b.wanted {
			b.trim()
		}
	}
}

func (b *Best[K]) trim() {
	if slices.SortFunc(b.entries, ranked[K].compare); len(b.entries) >= b.wanted {
		last := b.entries[b.wanted-1].key
		b.entries, b.trimmed, b.bound = b.entries[:b.wanted], true, last[len(last)-1]
	}
}

// Select returns the origins of so many first items, in order. It calls offer as Parallel calls its work.
// If that would pass the scratch limit, it fails the launch and returns nil.
func Select[K Key](c *Call, wanted, cost int, offer func(lo, hi int, best *Best[K]) Fault) (origins []int) {
	if !c.Reserve(2 * wanted * int(unsafe.Sizeof(ranked[K]{}))) {
		return nil
	}
	// Each chunk goes on with what an earlier one kept, so there are no more of these than workers.
	var idle []*Best[K]
	var mu sync.Mutex
	c.Parallel(c.items, cost, func(lo, hi int) Fault {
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
