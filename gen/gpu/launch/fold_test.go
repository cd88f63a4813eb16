package launch

import (
	"math/bits"
	"sync"
	"testing"
)

// An extent is a run of items, with a hash of the order in which they were joined.
type extent struct {
	lo, hi, depth int
	shape         uint64
}

var inRun, inJoin = BadIndex.At(1), ZeroDivisor.At(2)

// extents is a fold that reports operands which are not neighbours, and faults on one item.
func extents(t *testing.T, leaf, badItem, badJoin int) *Fold[extent] {
	return &Fold[extent]{
		Leaf: leaf,
		Run: func(lo, hi int) (extent, *Fault) {
			if hi-lo > leaf {
				t.Errorf("a leaf has %d items", hi-lo)
			}
			if lo <= badItem && badItem < hi {
				return extent{}, inRun
			}
			return extent{lo, hi, 0, uint64(hi)}, nil
		},
		Join: func(a, b extent) (extent, *Fault) {
			if a.hi != b.lo {
				t.Errorf("joined %v to %v", a, b)
			}
			if b.lo == badJoin {
				return extent{}, inJoin
			}
			return extent{a.lo, b.hi, max(a.depth, b.depth) + 1, (a.shape*31 + b.shape) * 0x9e3779b97f4a7c15}, nil
		},
	}
}

func TestFoldIgnoresCores(t *testing.T) {
	const leaf = 8
	for n, depth := range map[int]int{0: 0, 1: 0, 8: 0, 9: 1, 64: 3, 65: 4, 4095: 9, 10007: 11} {
		f := extents(t, leaf, -1, -1)
		want, _ := f.Range(0, n)
		if want.lo != 0 || want.hi != n || want.depth != depth {
			t.Errorf("%d items give %v, want a tree of depth %d", n, want, depth)
		}
		var mu sync.Mutex
		starts := map[int]extent{}
		for _, workers := range []int{1, 2, 3, 64} {
			for _, cost := range []int{1, 100, minChunkCost} {
				if got, fault := f.Reduce(&Call{portion: portion{items: n}, workers: workers}, cost); got != want || fault != nil {
					t.Errorf("Reduce on %d workers gives %v, %v; want %v", workers, got, fault, want)
				}
				emitted := 0
				got, fault := f.Scan(&Call{portion: portion{items: n}, workers: workers}, cost, extent{}, func(lo, hi int, before extent) (extent, *Fault) {
					mu.Lock()
					defer mu.Unlock()
					if earlier, seen := starts[lo]; before.lo != 0 || before.hi != lo || seen && before != earlier {
						t.Errorf("on %d workers, item %d starts from %v; earlier from %v", workers, lo, before, earlier)
					}
					starts[lo], emitted = before, emitted+hi-lo
					return f.Run(lo, hi)
				})
				if got != want || fault != nil || emitted != n {
					t.Errorf("Scan on %d workers emits %d items and gives %v, %v; want %v", workers, emitted, got, fault, want)
				}
			}
		}
	}
}

func TestFoldPassesFaultsOn(t *testing.T) {
	for _, workers := range []int{1, 4} {
		for _, at := range []int{8, 512, 992} {
			for want, f := range map[*Fault]*Fold[extent]{inRun: extents(t, 8, at, -1), inJoin: extents(t, 8, -1, at)} {
				_, reduced := f.Reduce(&Call{portion: portion{items: 1000}, workers: workers}, minChunkCost)
				_, scanned := f.Scan(&Call{portion: portion{items: 1000}, workers: workers}, minChunkCost, extent{}, func(lo, hi int, _ extent) (extent, *Fault) { return f.Run(lo, hi) })
				if reduced != want || scanned != want {
					t.Errorf("at %d on %d workers: faults %v and %v, want %v", at, workers, reduced, scanned, want)
				}
			}
		}
	}
}

func TestExactScanCarriesOn(t *testing.T) {
	const n = 10007
	for _, workers := range []int{1, 3} {
		f := extents(t, 8, -1, -1)
		f.Exact = true
		got, fault := f.Scan(&Call{portion: portion{items: n}, workers: workers}, minChunkCost, extent{}, func(lo, hi int, before extent) (extent, *Fault) {
			return f.Join(before, extent{lo: lo, hi: hi})
		})
		if got.lo != 0 || got.hi != n || fault != nil {
			t.Errorf("on %d workers: %v, %v", workers, got, fault)
		}
	}
}

func TestBeforeIsBalanced(t *testing.T) {
	f := extents(t, 1, -1, -1)
	for _, leaves := range []int{1000, 5} {
		for leaf := 1; leaf < leaves; leaf++ {
			got, fault := f.Before(leaf, extent{lo: leaf - 1, hi: leaf})
			if got.lo != 0 || got.hi != leaf || got.depth > 2*bits.Len(uint(leaf)) || fault != nil {
				t.Fatalf("before leaf %d: %v, %v", leaf, got, fault)
			}
		}
	}
}
