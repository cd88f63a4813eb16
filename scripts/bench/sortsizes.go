package main

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
	"github.com/kerngen/kerngen/scripts/bench/structs"
)

// sortSizes vary the items, the bytes of a key or a payload, and how many are selected. The sorts are named as in cuda_peers.cu.
func sortSizes() []workload {
	return slices.Concat(
		over("sort_log2", []int{10, 14, 18, 20, 22, 24, 30}, func(s *setting, power int) trial {
			return sortKeys(s, random(max(s.n<<power>>28, 1), 0, (*rand.Rand).Uint32), generated.Sort)
		}),
		[]workload{
			{"sort_key_1", randomKeys[uint8]}, {"sort_key_2", randomKeys[uint16]}, {"sort_key_4", randomKeys[uint32]}, {"sort_key_8", randomKeys[uint64]},
			{"sort_payload_1", payloads(structs.SortPayloads[uint8])}, {"sort_payload_4", payloads(structs.SortPayloads[uint32])},
			{"sort_payload_8", payloads(structs.SortPayloads[uint64])}, {"sort_payload_16", payloads(structs.SortPayloads[structs.Bytes16])},
			{"sort_payload_64", payloads(structs.SortPayloads[structs.Bytes64])},
		},
		over("top_long", []int{1, 32, 8192, 65536}, func(s *setting, k int) trial { return topK(s, 1, s.n, k, normal) }),
		over("top_width", []int{300, 1000}, func(s *setting, width int) trial { return topK(s, max(1, s.n/2/width), width, 5, normal) }),
		over("top_rows", []int{1, 8, 256, 1024, 8192}, func(s *setting, k int) trial { return topK(s, max(1, s.n>>16), vocabulary, k, normal) }),
	)
}

func randomKeys[T unsigned](s *setting) trial {
	return sortKeys(s, random(s.n/16, 0, func(r *rand.Rand) T { return T(r.Uint64()) }), structs.SortKeys)
}

// payloads sorts by a key from which each payload follows.
func payloads[T comparable](sort func(gpu.Queue, *gpu.Buffer[uint32], *gpu.Buffer[T], *gpu.Buffer[uint32], *gpu.Buffer[T]) error) func(*setting) trial {
	payloadOf := func(key uint32) T {
		var payload [1]T
		for i := range asBytes(payload[:]) {
			asBytes(payload[:])[i] = byte(key >> (i % 29))
		}
		return payload[0]
	}
	return func(s *setting) trial {
		host := random(s.n/16, 0, (*rand.Rand).Uint32)
		keys, values := upload(s, host), upload(s, mapped(host, payloadOf))
		sortedKeys, sortedValues := alloc[uint32](s, len(host)), alloc[T](s, len(host))
		return trial{0, func() error { return sort(s.dev, keys, values, sortedKeys, sortedValues) }, func() error {
			got, err := sortedKeys.Download()
			if err != nil {
				return err
			}
			return errors.Join(equal(slices.IsSorted(got), true), equal(digest(got), digest(host)),
				verifyEach(sortedValues, len(host), func(i int, payload []T) error { return equal(payload[0], payloadOf(got[i])) }))
		}}
	}
}
