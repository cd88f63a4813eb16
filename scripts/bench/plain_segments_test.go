//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/generated"
)

// runRivals take runs of random lengths, with some mean.
func runRivals(mean uint32) []rival {
	keysOf := func(s *setting) []uint32 {
		keys := random(s.n, 0, func(r *rand.Rand) uint32 { return (r.Uint32N(mean) + 1) / mean })
		for i := 1; i < len(keys); i++ {
			keys[i] += keys[i-1]
		}
		return keys
	}
	return []rival{
		{fmt.Sprint("unique_", mean), func(s *setting) (func() error, func()) {
			host, found := keysOf(s), make([]uint32, 0, s.n)
			keys, unique, count := upload(s, host), alloc[uint32](s, s.n), alloc[int64](s, 1)
			return func() error { return generated.Unique(s.dev, s.n, keys, unique, count) }, func() {
				found := found
				for i, key := range host {
					if i == 0 || key != host[i-1] {
						found = append(found, key)
					}
				}
			}
		}},
		{fmt.Sprint("run_lengths_", mean), func(s *setting) (func() error, func()) {
			host, found, counted := keysOf(s), make([]uint32, 0, s.n), make([]int64, 0, s.n)
			keys, unique, lengths, count := upload(s, host), alloc[uint32](s, s.n), alloc[int64](s, s.n), alloc[int64](s, 1)
			return func() error { return generated.RunLengths(s.dev, s.n, keys, unique, lengths, count) }, func() {
				found, counted, length := found, counted, int64(0)
				for i, key := range host {
					if length++; i == len(host)-1 || key != host[i+1] {
						found, counted, length = append(found, key), append(counted, length), 0
					}
				}
			}
		}},
		{fmt.Sprint("sum_by_key_", mean), func(s *setting) (func() error, func()) {
			host, terms, found, totals := keysOf(s), s.floats(0), make([]uint32, 0, s.n), make([]float32, 0, s.n)
			keys, values := upload(s, host), upload(s, terms)
			unique, sums, count := alloc[uint32](s, s.n), alloc[float32](s, s.n), alloc[int64](s, 1)
			return func() error { return generated.SumByKey(s.dev, s.n, keys, values, unique, sums, count) }, func() {
				found, totals, total := found, totals, float32(0)
				for i, key := range host {
					if total += terms[i]; i == len(host)-1 || key != host[i+1] {
						found, totals, total = append(found, key), append(totals, total), 0
					}
				}
			}
		}},
	}
}

var rowRivals = slices.Concat([]rival{cumsumRival(16), cumsumRival(vocabulary)}, raggedRivals(8), raggedRivals(1000))

func cumsumRival(width int) rival {
	return rival{fmt.Sprint("cumsum_rows_", width), func(s *setting) (func() error, func()) {
		host := s.floats(0)[:s.n/width*width]
		x, y, totals := upload(s, host), alloc[float32](s, len(host)), make([]float32, len(host))
		return func() error { return generated.CumsumRows(s.dev, width, x, y) }, func() {
			for at := 0; at < len(host); at += width {
				runningTotals(host[at:at+width], totals[at:at+width])
			}
		}
	}}
}

// raggedRivals take rows of random lengths, with some mean.
func raggedRivals(mean int32) []rival {
	startsOf := func(s *setting) []int32 {
		starts, r := []int32{0}, rand.New(rand.NewPCG(0, 0))
		for end := int32(0); int(end) < s.n; starts = append(starts, end) {
			end = min(end+r.Int32N(2*mean+1), int32(s.n))
		}
		return starts
	}
	return []rival{
		{fmt.Sprint("segmented_sum_", mean), func(s *setting) (func() error, func()) {
			starts, x := startsOf(s), s.floats(0)
			totals := make([]float32, len(starts)-1)
			return segmentedSum(s, starts).run, func() {
				for row := range totals {
					totals[row] = total(x[starts[row]:starts[row+1]])
				}
			}
		}},
		{fmt.Sprint("segmented_cumsum_", mean), func(s *setting) (func() error, func()) {
			starts, host, totals := startsOf(s), s.floats(0), make([]float32, s.n)
			offsets, x, y := upload(s, starts), upload(s, host), alloc[float32](s, s.n)
			return func() error { return generated.SegmentedCumsum(s.dev, offsets, x, y) }, func() {
				for row, end := range starts[1:] {
					runningTotals(host[starts[row]:end], totals[starts[row]:end])
				}
			}
		}},
		{fmt.Sprint("sparse_matvec_", mean), func(s *setting) (func() error, func()) {
			starts, entries, factors := startsOf(s), s.floats(0), s.floats(1)[:1<<16]
			at := random(s.n, 0, func(r *rand.Rand) int32 { return r.Int32N(int32(len(factors))) })
			products := make([]float32, len(starts)-1)
			offsets, columns, values := upload(s, starts), upload(s, at), upload(s, entries)
			x, y := upload(s, factors), alloc[float32](s, len(products))
			return func() error { return generated.SparseMatvec(s.dev, offsets, columns, values, x, y) }, func() {
				for row := range products {
					var total float32
					for i := starts[row]; i < starts[row+1]; i++ {
						total += entries[i] * factors[at[i]]
					}
					products[row] = total
				}
			}
		}},
	}
}
