// Package cluster groups points by Lloyd's algorithm.
package cluster

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
)

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

// A Result has a centre for each cluster, and each point's cluster.
type Result struct {
	Centres []float32
	Labels  []int32
	Rounds  int
}

// KMeans starts from the first k points, each of d values. It stops when a round
// changes no label, or after limit rounds.
func KMeans(q gpu.Queue, points []float32, k, d, limit int) (Result, error) {
	if k < 1 || d < 1 || len(points)/d < k {
		return Result{}, fmt.Errorf("cannot make %d clusters of %d values in %d dimensions", k, len(points), d)
	}
	if i := slices.IndexFunc(points, func(v float32) bool { return v-v != 0 }); i >= 0 {
		return Result{}, fmt.Errorf("point %d has the value %v", i/d, points[i])
	}
	// At this size neither squared distances nor sums leave the range of float32.
	_, exponent := math.Frexp(float64(max(slices.Max(points), -slices.Min(points))))
	points = scaled(points, 56-exponent)
	r := Result{Centres: slices.Clone(points[:k*d]), Labels: slices.Repeat([]int32{-1}, len(points)/d)}
	data, err1 := gpu.Upload(q, points)
	centres, err2 := gpu.Upload(q, r.Centres)
	labels, err3 := gpu.Upload(q, r.Labels)
	sums, err4 := gpu.Alloc[float32](q, k*d)
	counts, err5 := gpu.Alloc[uint32](q, k)
	changes, err6 := gpu.Alloc[uint32](q, 1)
	err := cmp.Or(err1, err2, err3, err4, err5, err6)
	for changed := []uint32{1}; err == nil && changed[0] > 0 && r.Rounds < limit; r.Rounds++ {
		err = cmp.Or(
			gpu.Fill(q, changes, 0),
			Assign(q, k, d, centres, data, labels, sums, counts, changes),
			Recentre(q, d, sums, counts, centres),
			changes.Read(changed),
		)
	}
	err = cmp.Or(err, centres.Read(r.Centres), labels.Read(r.Labels))
	r.Centres = scaled(r.Centres, exponent-56)
	return r, err
}

// scaled returns a copy of the values, each times a power of two.
func scaled(values []float32, exponent int) []float32 {
	values = slices.Clone(values)
	for i, v := range values {
		values[i] = float32(math.Ldexp(float64(v), exponent))
	}
	return values
}
