// Package cluster groups points by Lloyd's algorithm.
package cluster

import (
	"cmp"
	"fmt"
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
	return r, cmp.Or(err, centres.Read(r.Centres), labels.Read(r.Labels))
}
