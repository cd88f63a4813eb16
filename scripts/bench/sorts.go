package main

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/generated"
)

var sorts = []workload{
	{"sort_u32", func(s *setting) trial { return sortKeys(s, (*rand.Rand).Uint32) }},
	{"sort_u32_few", func(s *setting) trial {
		return sortKeys(s, func(r *rand.Rand) uint32 { return r.Uint32N(4) * 0x3f3f3f3f })
	}},
	{"sort_pairs", sortPairs},
	{"top_k_long", topK},
}

// digest does not depend on the order of the keys.
func digest(keys []uint32) (sum uint64) {
	for _, key := range keys {
		sum += (uint64(key) * 0x9e3779b97f4a7c15) >> 13
	}
	return sum
}

func sortKeys(s *setting, draw func(*rand.Rand) uint32) trial {
	host := random(s.n/2, 0, draw)
	x, y := upload(s, host), alloc[uint32](s, len(host))
	return trial{0, func() error { return generated.Sort(s.dev, x, y) }, func() error {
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

func topK(s *setting) trial {
	host := random(s.n, 0, func(r *rand.Rand) float32 { return float32(r.NormFloat64()) })
	k := min(1000, len(host))
	x, greatest, places := upload(s, host), alloc[float32](s, k), alloc[int64](s, k)
	return trial{4 * len(host), func() error { return generated.TopK(s.dev, k, x, greatest, places) }, func() error {
		got, err := greatest.Download()
		if err != nil {
			return err
		}
		want := slices.DeleteFunc(slices.Clone(host), func(v float32) bool { return v < got[k-1] })
		slices.Sort(want)
		slices.Reverse(want)
		return errors.Join(equal(slices.Equal(got, want[:min(k, len(want))]), true), verifyEach(places, k, func(i int, at []int64) error {
			return equal(got[i], host[uint64(at[0])%uint64(len(host))])
		}))
	}}
}
