package launch

import (
	"slices"
	"unsafe"
)

// A Key is an unsigned number in words, the least significant first.
type Key interface {
	[1]uint32 | [2]uint32 | [3]uint32 | [4]uint32
}

// KeysFor makes a key for each item. If Order would pass the scratch limit, it fails the launch and returns false.
func KeysFor[K Key](c *Call) (keys []K, ok bool) {
	var key K
	var longest int
	for _, memory := range c.memory {
		longest = max(longest, len(memory))
	}
	workers := c.workers // which share that memory
	if !c.Reserve(2*c.items*int(unsafe.Sizeof(key)+unsafe.Sizeof(0)) + longest) {
		return nil, false
	}
	c.workers = workers
	return make([]K, c.items), true
}

// Order moves each item's part of some arguments to its place in the stable order of the keys, which it uses up.
func Order[K Key](c *Call, keys []K, arguments ...int) {
	if len(keys) == 0 {
		return
	}
	origins := new(sorter[K]).origins(c, keys)
	for _, i := range arguments {
		memory := c.memory[i]
		old, size := slices.Clone(memory), len(memory)/len(keys)
		c.Parallel(len(origins), size, func(lo, hi int) *Fault {
			for place, origin := range origins[lo:hi] {
				copy(memory[(lo+place)*size:][:size], old[origin*size:])
			}
			return nil
		})
	}
}

const bins = 256

// A sorter keeps its memory for the next sort.
type sorter[K Key] struct {
	numbers []int
	keys    []K
	places  [][bins]int
}

// origins is a radix sort of the items' numbers, in which each worker deals out one run.
func (s *sorter[K]) origins(c *Call, keys []K) []int {
	const leastRun = 1 << 14
	n := len(keys)
	runs := max(min(c.workers, n/leastRun), 1)
	s.numbers, s.keys, s.places = Resized(s.numbers, 2*n), Resized(s.keys, n), Resized(s.places, runs)
	origins, nextOrigins, nextKeys, places := s.numbers[:n], s.numbers[n:], s.keys, s.places
	for i := range origins {
		origins[i] = i
	}
	eachRun := func(work func(places *[bins]int, lo, hi int)) {
		c.Parallel(runs, minChunkCost, func(first, end int) *Fault {
			for run := first; run < end; run++ {
				work(&places[run], n*run/runs, n*(run+1)/runs)
			}
			return nil
		})
	}
	for digit := range 4 * len(keys[0]) {
		word, shift := digit/4, digit%4*8
		eachRun(func(counts *[bins]int, lo, hi int) {
			clear(counts[:])
			for i := lo; i < hi; i++ {
				counts[uint8(keys[i][word]>>shift)]++
			}
		})
		start, shared := 0, false
		for bin := range bins {
			first := start
			for run := range places {
				places[run][bin], start = start, start+places[run][bin]
			}
			shared = shared || start-first == n
		}
		if shared {
			continue
		}
		eachRun(func(places *[bins]int, lo, hi int) {
			for i := lo; i < hi; i++ {
				place := &places[uint8(keys[i][word]>>shift)]
				nextKeys[*place], nextOrigins[*place] = keys[i], origins[i]
				*place++
			}
		})
		keys, nextKeys, origins, nextOrigins = nextKeys, keys, nextOrigins, origins
	}
	return origins
}
