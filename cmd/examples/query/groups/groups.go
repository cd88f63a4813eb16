// Package groups filters rows, groups them by a key, and finds the top groups. NaN stands for an empty cell.
package groups

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

// The outcomes of comparing a cell with a bound. An empty cell has none.
const (
	Less uint8 = 1 << iota
	Equal
	Greater
)

// A Test passes the rows whose cell compares with Bound in one of the Accepted ways.
type Test struct {
	Cells    []float64
	Bound    float64
	Accepted uint8
}

// An Aggregate is a figure of a group.
type Aggregate int

// Count counts rows. Sum and Mean leave empty cells out, and are NaN if all are empty.
const (
	Count Aggregate = iota
	Sum
	Mean
)

// A Query has columns of one length.
type Query struct {
	Where        []Test
	Keys, Values []float64
	Rank         Aggregate
	Top          int
}

// A Group is the rows that have one key.
type Group struct {
	Key       float64
	Count     int
	Sum, Mean float64
}

// Run returns the top groups, the greatest first. Those that tie come in the order of their keys.
func Run(q gpu.Queue, query Query) ([]Group, error) {
	if query.Top < 1 {
		return nil, fmt.Errorf("cannot list the top %d groups", query.Top)
	}
	if len(query.Keys) > math.MaxUint32 {
		return nil, fmt.Errorf("%d rows are too many to number in 32 bits", len(query.Keys))
	}
	keys, rows, err := filter(q, query)
	if err != nil || keys.Len() == 0 {
		return nil, err
	}
	summaries, scores, err := aggregate(q, query, keys, rows)
	if err != nil {
		return nil, err
	}
	return top(q, min(query.Top, scores.Len()), summaries, scores)
}

// filter returns the keys and the numbers of the rows that pass.
func filter(q gpu.Queue, query Query) (*gpu.Buffer[float64], *gpu.Buffer[uint32], error) {
	var tested, limits []float64
	var ways []uint8
	for _, test := range query.Where {
		tested, limits, ways = append(tested, test.Cells...), append(limits, test.Bound), append(ways, test.Accepted)
	}
	n, kept := len(query.Keys), []int64{0}
	cells, err1 := gpu.Upload(q, tested)
	bounds, err2 := gpu.Upload(q, limits)
	accepted, err3 := gpu.Upload(q, ways)
	allKeys, err4 := gpu.Upload(q, query.Keys)
	keys, err5 := gpu.Alloc[float64](q, n)
	rows, err6 := gpu.Alloc[uint32](q, n)
	count, err7 := gpu.Alloc[int64](q, 1)
	err := cmp.Or(err1, err2, err3, err4, err5, err6, err7,
		Filter(q, n, cells, bounds, accepted, allKeys, keys, rows, count),
		count.Read(kept),
	)
	return keys.Slice(0, int(kept[0])), rows.Slice(0, int(kept[0])), err
}

// A summary has the three aggregates, and then the key.
const summaryWidth = 4

// aggregate sorts the rows by key, and returns the summary and the score of each run of equal keys.
func aggregate(q gpu.Queue, query Query, keys *gpu.Buffer[float64], rows *gpu.Buffer[uint32]) (summaries, scores *gpu.Buffer[float64], err error) {
	n, found := keys.Len(), []int64{0}
	column, err1 := gpu.Upload(q, query.Values)
	floats, err2 := gpu.Alloc[float64](q, 5*n)
	ints, err3 := gpu.Alloc[int64](q, 3*n)
	count, err4 := gpu.Alloc[int64](q, 1)
	values, unique, sums := floats.Slice(0, n), floats.Slice(n, 2*n), floats.Slice(2*n, 3*n)
	shrunk, shrunkSums := floats.Slice(3*n, 4*n), floats.Slice(4*n, 5*n)
	isFilled, filled, lengths := ints.Slice(0, n), ints.Slice(n, 2*n), ints.Slice(2*n, 3*n)
	if err := cmp.Or(err1, err2, err3, err4,
		generated.SortByKey(q, keys, rows, keys, rows),
		Fetch(q, column, rows, values, shrunk, isFilled),
		generated.RunLengths(q, n, keys, unique, lengths, count),
		generated.SumByKeyFloat64(q, n, keys, values, unique, sums, count),
		generated.SumByKeyFloat64(q, n, keys, shrunk, unique, shrunkSums, count),
		generated.SumByKeyInt64(q, n, keys, isFilled, unique, filled, count),
		count.Read(found),
	); err != nil {
		return nil, nil, err
	}
	m := int(found[0])
	summaries, err1 = gpu.Alloc[float64](q, summaryWidth*m)
	scores, err2 = gpu.Alloc[float64](q, m)
	return summaries, scores, cmp.Or(err1, err2,
		Summarise(q, int(query.Rank), unique.Slice(0, m), lengths.Slice(0, m), filled.Slice(0, m), sums.Slice(0, m), shrunkSums.Slice(0, m), summaries, scores))
}

// top downloads only the k groups with the greatest scores.
func top(q gpu.Queue, k int, summaries, scores *gpu.Buffer[float64]) (groups []Group, err error) {
	greatest, err1 := gpu.Alloc[float64](q, k)
	places, err2 := gpu.Alloc[int64](q, k)
	picked, err3 := gpu.Alloc[float64](q, summaryWidth*k)
	figures := make([]float64, summaryWidth*k)
	if err := cmp.Or(err1, err2, err3,
		generated.TopK(q, k, scores, greatest, places),
		Pick(q, summaries, places, picked),
		picked.Read(figures),
	); err != nil {
		return nil, err
	}
	for s := range slices.Chunk(figures, summaryWidth) {
		groups = append(groups, Group{Key: s[summaryWidth-1], Count: int(s[Count]), Sum: s[Sum], Mean: s[Mean]})
	}
	return groups, nil
}
