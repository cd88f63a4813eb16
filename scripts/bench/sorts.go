package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

var sorts = []workload{
	{"sort_u32", func(s *setting) trial { return sortKeys(s, random(s.n/2, 0, (*rand.Rand).Uint32), generated.Sort) }},
	{"sort_pairs", sortPairs},
	{"top_k_long", func(s *setting) trial { return topK(s, 1, s.n, 1000, normal) }},
	{"argsort_rows", argsortRows},
	{"top_k_rows", func(s *setting) trial { return topK(s, max(1, s.n>>16), vocabulary, 50, normal) }},
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// digest does not depend on the order of the keys.
func digest[T unsigned](keys []T) (sum uint64) {
	for _, key := range keys {
		sum += (uint64(key) * 0x9e3779b97f4a7c15) >> 13
	}
	return sum
}

func sortKeys[T unsigned](s *setting, host []T, sort func(q gpu.Queue, x, y *gpu.Buffer[T]) error) trial {
	x, y := upload(s, host), alloc[T](s, len(host))
	return trial{0, func() error { return sort(s.dev, x, y) }, func() error {
		got, err := y.Download()
		return errors.Join(err, equal(slices.IsSorted(got), true), equal(digest(got), digest(host)))
	}}
}

// sortPairs sorts each key with its own place, which shows where it came from.
func sortPairs(s *setting) trial {
	host, places := random(s.n/2, 0, (*rand.Rand).Uint64), make([]uint32, s.n/2)
	for i := range places {
		places[i] = uint32(i)
	}
	keys, values := upload(s, host), upload(s, places)
	sortedKeys, sortedValues := alloc[uint64](s, len(host)), alloc[uint32](s, len(host))
	return trial{0, func() error { return generated.SortByKey(s.dev, keys, values, sortedKeys, sortedValues) }, func() error {
		got, err := sortedKeys.Download()
		if err != nil {
			return err
		}
		return errors.Join(equal(slices.IsSorted(got), true), verifyEach(sortedValues, len(host), func(i int, origin []uint32) error {
			return equal(got[i], host[int(origin[0])%len(host)])
		}))
	}}
}

// vocabulary is the width of a row of a language model's logits.
const vocabulary = 50257

// A pattern gives key i of a row of n, given a random one.
type pattern func(i, n int, random float32) float32

func normal(_, _ int, random float32) float32 { return random }

func (p pattern) rows(rows, width int) []float32 {
	keys := random(rows*width, 0, func(r *rand.Rand) float32 { return float32(r.NormFloat64()) })
	inParts(len(keys), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			keys[i] = p(i%width, width, keys[i])
		}
	})
	return keys
}

// skewedKeys are sorts and selections of keys that are not random.
func skewedKeys() (all []workload) {
	rising := func(i int) float32 { return math.Float32frombits(1<<29 + uint32(i)*3) }
	for _, p := range []struct {
		name string
		key  pattern
	}{
		{"sorted", func(i, _ int, _ float32) float32 { return rising(i) }},
		{"reversed", func(i, n int, _ float32) float32 { return rising(n - i) }},
		{"equal", func(int, int, float32) float32 { return 1 }},
		{"few", func(_, _ int, random float32) float32 { return float32(math.Float32bits(random)%4+1) / 7 }},
	} {
		all = append(all,
			workload{"keys_sort_" + p.name, func(s *setting) trial {
				bits := make([]uint32, s.n/2)
				for i, key := range p.key.rows(1, len(bits)) {
					bits[i] = math.Float32bits(key)
				}
				return sortKeys(s, bits, generated.Sort)
			}},
			workload{"keys_long_" + p.name, func(s *setting) trial { return topK(s, 1, s.n, 1000, p.key) }},
			workload{"keys_rows_" + p.name, func(s *setting) trial { return topK(s, max(1, s.n>>16), vocabulary, 50, p.key) }})
	}
	return all
}

// firstPlaces checks that places starts the stable order of a row, where before compares two keys.
func firstPlaces(row, got []float32, places []int64, before func(a, b float32) bool) error {
	precedes := func(i, j int64) bool { return before(row[i], row[j]) || row[i] == row[j] && i < j }
	for i, place := range places {
		if uint64(place) >= uint64(len(row)) || got[i] != row[place] || i > 0 && !precedes(places[i-1], place) {
			return fmt.Errorf("place %d has %v from %d", i, got[i], place)
		}
	}
	earlier := 0
	for i := range row {
		if precedes(int64(i), places[len(places)-1]) {
			earlier++
		}
	}
	return equal(earlier, len(places)-1)
}

func verifyOrder(host []float32, rows int, values *gpu.Buffer[float32], places *gpu.Buffer[int64], before func(a, b float32) bool) error {
	got, err := values.Download()
	if err != nil {
		return err
	}
	width, kept := len(host)/rows, len(got)/rows
	return verifyEach(places, rows, func(row int, places []int64) error {
		return firstPlaces(host[row*width:][:width], got[row*kept:], places, before)
	})
}

func topK(s *setting, rows, width, k int, keys pattern) trial {
	host, k := keys.rows(rows, width), min(k, width)
	x, greatest, places := upload(s, host), alloc[float32](s, rows*k), alloc[int64](s, rows*k)
	run := func() error { return generated.TopKRows(s.dev, width, k, x, greatest, places) }
	if rows == 1 {
		run = func() error { return generated.TopK(s.dev, k, x, greatest, places) }
	}
	return trial{4 * len(host), run, func() error {
		return verifyOrder(host, rows, greatest, places, func(a, b float32) bool { return a > b })
	}}
}

func argsortRows(s *setting) trial {
	const width = 1000
	rows := max(1, s.n>>12)
	host := pattern(normal).rows(rows, width)
	x, sorted, places := upload(s, host), alloc[float32](s, len(host)), alloc[int64](s, len(host))
	return trial{16 * len(host), func() error { return generated.ArgsortRows(s.dev, width, x, sorted, places) }, func() error {
		return verifyOrder(host, rows, sorted, places, cmp.Less)
	}}
}
