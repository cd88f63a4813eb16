package gputest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

// EachTiling runs test at lengths around each power of two that a tile may be, and
// at a few of many tiles. It takes turns with the offsets.
func EachTiling(t *testing.T, dev *gpu.Device, test func(t *testing.T, n, offset int)) {
	t.Helper()
	lengths := []int{0, 1, 2, 3, 70001, 1<<18 + 5}
	for tile := 32; tile <= 1<<14; tile *= 2 {
		lengths = append(lengths, tile-1, tile, tile+1)
	}
	if IsGPU(dev) {
		lengths = append(lengths, 1<<18, 1<<21+77)
	}
	for i, n := range lengths {
		t.Run(fmt.Sprint(n), func(t *testing.T) { test(t, n, Offsets[i%len(Offsets)]) })
	}
}

// First returns the first index at which x equals v, or at which both are NaN; else -1.
func First[T float32 | float64 | int32](x []T, v T) int64 {
	return int64(slices.IndexFunc(x, func(other T) bool { return other == v || Same(other, v) }))
}
