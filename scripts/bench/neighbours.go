package main

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

var searches = []workload{
	{"nearest", func(s *setting) trial { return nearest(s, 1024, nil) }},
	{"nearest_one", func(s *setting) trial { return nearest(s, 1, nil) }},
	{"nearest_sorted", func(s *setting) trial { return nearest(s, 1024, func(row int) int { return -row }) }},
	{"nearest_reversed", func(s *setting) trial { return nearest(s, 1024, func(row int) int { return row }) }},
	{"nearest_equal", func(s *setting) trial { return nearest(s, 1024, func(int) int { return 1 }) }},
}

// nearest finds the best 10 rows of 128 for m queries. The products are random, unless score gives those of each row.
func nearest(s *setting, m int, score func(row int) int) trial {
	const d, top = 128, 10
	m, n := s.scaled(m, 1, 1).m, max(s.n/2/d, top)
	hostQueries, hostBase := s.floats(0)[:m*d], s.floats(1)[:n*d]
	if score != nil {
		hostQueries, hostBase = slices.Repeat(append([]float32{1024, 1}, make([]float32, d-2)...), m), slices.Clone(hostBase)
		for row := range n {
			hostBase[row*d], hostBase[row*d+1] = float32(score(row)/1024), float32(score(row)%1024)
		}
	}
	typedQueries, hostQueries, size := stored[gpu.Float16](hostQueries)
	typedBase, hostBase, _ := stored[gpu.Float16](hostBase)
	queries, base, places, products := upload(s, typedQueries), upload(s, typedBase), alloc[int64](s, m*top), alloc[float32](s, m*top)
	bytes := 0
	if m == 1 { // else arithmetic is the limit
		bytes = size * n * d
	}
	return trial{bytes, func() error { return generated.NearestByProduct(s.dev, d, top, n, queries, base, places, products) }, func() error {
		got, err := products.Download()
		if err != nil {
			return err
		}
		return verifyEach(places, m, func(query int, rows []int64) error {
			if query%61 != 0 {
				return nil
			}
			return verifyNearest(hostQueries[query*d:][:d], hostBase, rows, got[query*top:][:top])
		})
	}}
}

// verifyNearest checks that some rows have their products, in order, and that no other row has a greater one.
func verifyNearest(query, base []float32, rows []int64, products []float32) error {
	found := 0
	for row := range len(base) / len(query) {
		want, tolerance := dot(query, base[row*len(query):], len(query), 1)
		if place := slices.Index(rows, int64(row)); place >= 0 {
			if found++; place > 0 && products[place-1] < products[place] {
				return fmt.Errorf("the products %v do not fall", products)
			} else if err := near(products[place], want, tolerance); err != nil {
				return err
			}
		} else if last := products[len(products)-1]; want > float64(last)+tolerance {
			return fmt.Errorf("row %d, with %v, is left out for one with %v", row, want, last)
		}
	}
	return equal(found, len(rows))
}
