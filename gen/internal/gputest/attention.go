package gputest

import (
	"math"
	"slices"
)

// An Attention has count sequences of M queries and N keys, with H heads in G groups, of D elements and Wide values.
type Attention struct{ Count, M, N, H, G, D, Wide int }

// A Pair is a query's head and a key.
type Pair struct{ Item, Query, Head, Key int }

// Lengths are those of the queries, the keys, the values and the output.
func (a Attention) Lengths() (queries, keys, values, output int) {
	return a.Count * a.M * a.H * a.D, a.Count * a.N * a.G * a.D, a.Count * a.N * a.G * a.Wide, a.Count * a.M * a.H * a.Wide
}

// Attend is a plain softmax. It asks for the score only of a pair that is visible.
func (a Attention) Attend(queries, keys, values []float64, visible func(Pair) bool, score func(p Pair, dot float64) float64) []float64 {
	y := make([]float64, a.Count*a.M*a.H*a.Wide)
	for line := range a.Count * a.M * a.H {
		p := Pair{Item: line / a.H / a.M, Query: line / a.H % a.M, Head: line % a.H}
		var scores []float64
		var entries []int
		for p.Key = range a.N {
			if !visible(p) {
				continue
			}
			dot, entry := 0.0, (p.Item*a.N+p.Key)*a.G+p.Head/(a.H/a.G)
			for d, q := range queries[line*a.D:][:a.D] {
				dot += q * keys[entry*a.D+d]
			}
			scores, entries = append(scores, score(p, dot)), append(entries, entry)
		}
		peak, total := slices.Max(append(scores, math.Inf(-1))), 0.0
		for _, s := range scores {
			total += math.Exp(s - peak)
		}
		for i, s := range scores {
			weight := math.Exp(s-peak) / total
			for d, v := range values[entries[i]*a.Wide:][:a.Wide] {
				y[line*a.Wide+d] += weight * v
			}
		}
	}
	return y
}

// Eighths returns multiples of 1/8 from -2 to 2, which every float type holds.
func Eighths(seed uint64, n int) []float64 {
	values := Random[float64](seed, n)
	for i, v := range values {
		values[i] = math.Round(16*v) / 8
	}
	return values
}
