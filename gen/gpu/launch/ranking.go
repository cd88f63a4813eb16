package launch

import (
	"math"
	"slices"
)

// A Ranking finds the order of one row after another.
type Ranking[K Key] struct {
	best    Best[K]
	call    *Call
	keys    []K
	origins []int
	sorter  sorter[K]
}

// NewRanking makes one that keeps so many first elements of a row, or all for -1.
func NewRanking[K Key](c *Call, wanted int) *Ranking[K] {
	return &Ranking[K]{best: Best[K]{wanted: wanted, bound: math.MaxUint32}, call: c}
}

// MayTake is that of Best.
func (r *Ranking[K]) MayTake(top uint32) bool { return top <= r.best.bound }

// Offer shows it the row's next element, if MayTake lets that through.
func (r *Ranking[K]) Offer(key K, column int) {
	if r.best.wanted < 0 {
		r.keys = append(r.keys, key)
	} else if r.best.wanted > 0 {
		r.best.Offer(key, column)
	}
}

// Split returns one for each part of a long row.
func (r *Ranking[K]) Split(width int) (parts []*Ranking[K]) {
	for range Parts(width) {
		parts = append(parts, NewRanking[K](r.call, r.best.wanted))
	}
	return parts
}

// Join takes over what those have been offered.
func (r *Ranking[K]) Join(parts []*Ranking[K]) {
	for _, part := range parts {
		r.keys = append(r.keys, part.keys...)
		for _, entry := range part.best.entries {
			r.best.Offer(entry.key, entry.origin)
		}
	}
}

// Finish returns the columns in order, which are valid until it is called again, and starts a new row.
func (r *Ranking[K]) Finish() []int {
	r.best.trim()
	keys, entries := r.keys, r.best.entries
	if r.keys, r.origins = keys[:0], r.origins[:0]; len(keys) > mostInserted {
		return r.sorter.origins(r.call, keys)
	}
	for column, key := range keys {
		entries = append(entries, ranked[K]{key, column})
		insert(entries)
	}
	for _, entry := range entries {
		r.origins = append(r.origins, entry.origin)
	}
	r.best = Best[K]{wanted: r.best.wanted, entries: entries[:0], bound: math.MaxUint32}
	return r.origins
}

// Resized gives a slice another length, and any contents.
func Resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

// Fill copies as much as fits, and zeroes what is left.
func Fill[T any](to, from []T) { clear(to[copy(to, from):]) }
