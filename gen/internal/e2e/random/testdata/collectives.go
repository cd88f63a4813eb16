package plain

import (
	"cmp"
	"math"
	"reflect"
	"unsafe"
)

// saturate converts only where Go defines the result.
func saturate[I integer, F float](x F) I {
	least, end := 0.0, math.Ldexp(1, int(8*unsafe.Sizeof(I(0))))
	if ^I(0) < 0 {
		least, end = -end/2, end/2
	}
	switch wide := float64(x); {
	case math.IsNaN(wide):
		return 0
	case wide >= end:
		return ^I(least)
	case wide <= least:
		return I(least)
	}
	return I(x)
}

// replay gives the collective calls their meaning in plain Go. The judge runs over a group's items
// again and again. In pass p, call p notes its operands, and earlier calls have their results.
var replay struct {
	group, first int  // which group runs, and its first item
	empty        bool // an empty group runs one item, for which each call gives its identity
	item, call   int
	operands     []any
	results      [][]any // by call and item
	combine      func() []any
}

func index() int         { return replay.first + replay.item }
func coord(axis int) int { return where(axis == 0, replay.group, replay.item) }

func collective[V, R any](v V, combine func(operands []V) []R) (result R) {
	call := replay.call
	replay.call++
	if call < len(replay.results) {
		return replay.results[call][replay.item].(R)
	}
	if call == len(replay.results) {
		replay.operands = append(replay.operands, v)
		replay.combine = func() (results []any) {
			var operands []V
			for _, operand := range replay.operands {
				operands = append(operands, operand.(V))
			}
			for _, r := range combine(operands) {
				results = append(results, r)
			}
			return results
		}
	}
	return result
}

// replayGroup runs the items until every collective call has its result.
func replayGroup(items int, run func(item int)) {
	replay.empty = items == 0
	for replay.results = nil; ; replay.results = append(replay.results, replay.combine()) {
		replay.operands = nil
		for replay.item = 0; replay.item < max(items, 1); replay.item++ {
			replay.call = 0
			run(replay.item)
		}
		if replay.operands == nil {
			return
		}
	}
}

func whole[V, R any](v V, identity R, combine func([]V) R) R {
	if replay.empty {
		return identity
	}
	return collective(v, func(all []V) []R {
		results, result := make([]R, len(all)), combine(all)
		for i := range results {
			results[i] = result
		}
		return results
	})
}

func running[V any](v, total V, f func(V, V) V, inclusive bool) V {
	return collective(v, func(all []V) (results []V) {
		for _, v := range all {
			before := total
			total = f(total, v)
			results = append(results, where(inclusive, total, before))
		}
		return results
	})
}

func reduced[V any](v, identity V, f func(V, V) V) V {
	return whole(v, identity, func(all []V) V {
		total := all[0]
		for _, v := range all[1:] {
			total = f(total, v)
		}
		return total
	})
}

func best[V cmp.Ordered](v V, beats func(a, b V) bool) int {
	return whole(v, -1, func(all []V) (at int) {
		for i, v := range all {
			if v != v {
				return i
			}
			if beats(v, all[at]) {
				at = i
			}
		}
		return at
	})
}

// extreme is the greatest or least value of a type.
func extreme[V integer | float](sign int) V {
	if V(1)/2 > 0 {
		return V(math.Inf(sign))
	}
	bits := 8 * unsafe.Sizeof(V(0))
	least := where(V(0)-1 < 0, uint64(1)<<(bits-1), 0)
	return V(where(sign < 0, least, least-1))
}

func add[V integer](a, b V) V { return a + b }

func sum[V integer](v V) V    { return reduced(v, 0, add) }
func dot[V integer](a, b V) V { return sum(a * b) }
func transposed[V any](v V) V { return v }
func minimum[V integer | float](v V) V {
	return reduced(v, extreme[V](1), func(a, b V) V { return min(a, b) })
}
func maximum[V integer | float](v V) V {
	return reduced(v, extreme[V](-1), func(a, b V) V { return max(a, b) })
}
func argmin[V cmp.Ordered](v V) int                 { return best(v, func(a, b V) bool { return a < b }) }
func argmax[V cmp.Ordered](v V) int                 { return best(v, func(a, b V) bool { return a > b }) }
func fold[V any](v, identity V, f func(V, V) V) V   { return reduced(v, identity, f) }
func cumsum[V integer](v V) V                       { return running(v, 0, add, true) }
func scan[V any](v, identity V, f func(V, V) V) V   { return running(v, identity, f, true) }
func exscan[V any](v, identity V, f func(V, V) V) V { return running(v, identity, f, false) }

// orderedBy holds the keys of the item that ran last.
var orderedBy []any

type descended struct{ key any }

func descending(key any) descended { return descended{key} }

func order(keys ...any) { orderedBy = keys }

func compareKeys(a, b any) int {
	if turned, ok := a.(descended); ok {
		return compareKeys(b.(descended).key, turned.key)
	}
	switch x, y := reflect.ValueOf(a), reflect.ValueOf(b); {
	case x.Kind() == reflect.Bool:
		return cmp.Compare(where(x.Bool(), 1, 0), where(y.Bool(), 1, 0))
	case x.CanInt():
		return cmp.Compare(x.Int(), y.Int())
	case x.CanUint():
		return cmp.Compare(x.Uint(), y.Uint())
	case x.Float() == 0 && y.Float() == 0:
		return cmp.Compare(1/x.Float(), 1/y.Float())
	default:
		return cmp.Compare(x.Float(), y.Float())
	}
}

func threads(n int) int { return n }
