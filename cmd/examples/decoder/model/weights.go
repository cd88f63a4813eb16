package model

import (
	"math"
	"math/rand/v2"
)

// The model's sizes. The spec has the first four too, and a launch fails if they differ.
const (
	Dim    = 128
	Heads  = 4
	Head   = Dim / Heads
	Hidden = 384
	Vocab  = 1000
)

// A Matrix is rows of int8 values, with a scale for each row.
type Matrix struct {
	Values []int8
	Scales []float32
}

// These are the places in Weights.Matrices.
const (
	Query = iota
	Key
	Value
	Output
	Gate
	Up
	Down
	Logits
	matrixCount
)

// Weights are those of a decoder with one layer.
type Weights struct {
	Embedding []float32 // Dim for each token
	Gains     []float32 // Dim for each of the three norms
	Matrices  [matrixCount]Matrix
}

// RandomWeights are scaled so that a product is about as large as its input.
func RandomWeights(seed uint64) *Weights {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(n int, lo, hi float64) (values []float32) {
		for range n {
			values = append(values, float32(lo+(hi-lo)*random.Float64()))
		}
		return values
	}
	w := &Weights{Embedding: between(Vocab*Dim, -1, 1), Gains: between(3*Dim, 0.5, 1.5)}
	for i, shape := range [matrixCount][2]int{
		Query: {Dim, Dim}, Key: {Dim, Dim}, Value: {Dim, Dim}, Output: {Dim, Dim},
		Gate: {Hidden, Dim}, Up: {Hidden, Dim}, Down: {Dim, Hidden}, Logits: {Vocab, Dim},
	} {
		m, scale := &w.Matrices[i], 1/(64*math.Sqrt(float64(shape[1])))
		m.Scales = between(shape[0], scale/2, 3*scale/2)
		for range shape[0] * shape[1] {
			m.Values = append(m.Values, int8(random.IntN(255)-127))
		}
	}
	return w
}
