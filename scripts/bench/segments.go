package main

import (
	"math"
	"math/rand/v2"

	"github.com/kerngen/kerngen/generated"
)

var segments = []workload{{"cumsum_rows", cumsumRows}, {"spmv", sparseProduct}}

// unevenRows are sums of ragged rows, whose lengths add up to about n.
func unevenRows() (all []workload) {
	for _, shape := range []struct {
		name   string
		length func(row, n int) int
	}{
		{"ones", func(int, int) int { return 1 }},
		{"100", func(int, int) int { return 100 }},
		{"1000", func(int, int) int { return 1000 }},
		{"giant", func(_, n int) int { return n }},
		{"half_empty", func(row, _ int) int { return row % 2 * 32 }},
	} {
		all = append(all, workload{"ragged_" + shape.name, func(s *setting) trial {
			starts := []int32{0}
			for row := 0; int(starts[row])+row < s.n; row++ {
				starts = append(starts, starts[row]+int32(min(shape.length(row, s.n), s.n-int(starts[row]))))
			}
			return segmentedSum(s, starts)
		}})
	}
	return all
}

// rowSum checks a sum of terms, to a few roundings of their magnitudes.
func rowSum(got float32, from, to int32, term func(i int32) float64) error {
	var want, size float64
	for i := from; i < to; i++ {
		want, size = want+term(i), size+math.Abs(term(i))
	}
	return near(got, want, 1e-6*size)
}

func segmentedSum(s *setting, starts []int32) trial {
	rows := len(starts) - 1
	host := s.floats(0)[:starts[rows]]
	offsets, x, totals := upload(s, starts), upload(s, host), alloc[float32](s, rows)
	return trial{4*len(host) + 8*rows, func() error { return generated.SegmentedSum(s.dev, offsets, x, totals) }, func() error {
		return verifyEach(totals, rows, func(row int, got []float32) error {
			return rowSum(got[0], starts[row], starts[row+1], func(i int32) float64 { return float64(host[i]) })
		})
	}}
}

// sparseProduct has rows whose lengths follow a power law, from 4 to over 100,000.
func sparseProduct(s *setting) trial {
	rows, starts := max(1, s.n>>6), []int32{0}
	for row, length := range random(rows, 2, func(r *rand.Rand) int32 { return int32(4 / math.Pow(max(r.Float64(), 1e-6), 0.75)) }) {
		starts = append(starts, starts[row]+length)
	}
	count := int(starts[rows])
	at, factors := random(count, 3, func(r *rand.Rand) int32 { return r.Int32N(int32(rows)) }), s.floats(1)[:rows]
	entries := random(count, 4, func(r *rand.Rand) float32 { return float32(r.NormFloat64()) })
	offsets, columns, values, x, y := upload(s, starts), upload(s, at), upload(s, entries), upload(s, factors), alloc[float32](s, rows)
	return trial{8*count + 12*rows, func() error { return generated.SparseMatvec(s.dev, offsets, columns, values, x, y) }, func() error {
		return verifyEach(y, rows, func(row int, got []float32) error {
			return rowSum(got[0], starts[row], starts[row+1], func(i int32) float64 { return float64(entries[i]) * float64(factors[at[i]]) })
		})
	}}
}

func cumsumRows(s *setting) trial {
	rows := max(1, s.n>>16)
	host := pattern(normal).rows(rows, vocabulary)
	x, y := upload(s, host), alloc[float32](s, len(host))
	return trial{8 * len(host), func() error { return generated.CumsumRows(s.dev, vocabulary, x, y) }, func() error {
		return verifyEach(y, rows, func(row int, got []float32) (err error) {
			var want, size float64
			for i := 0; i < len(got) && err == nil; i++ {
				term := float64(host[row*vocabulary+i])
				want, size = want+term, size+math.Abs(term)
				err = near(got[i], want, 1e-6*size)
			}
			return err
		})
	}}
}
