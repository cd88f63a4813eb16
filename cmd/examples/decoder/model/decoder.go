// Package model is a transformer decoder of one layer, with int8 weights.
package model

import (
	"cmp"
	"fmt"
	"math"

	"github.com/kerngen/kerngen/gen/gpu"
)

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

type floats = *gpu.Buffer[float32]

// A Decoder reads one token at a time, and keeps the key and the value of each.
type Decoder struct {
	q                gpu.Queue
	embedding, gains floats
	rates            *gpu.Buffer[uint64]
	weights          [matrixCount]*gpu.Buffer[int8]
	scales           [matrixCount]floats

	seen, room                                    int
	keys, values                                  floats
	x, normed, query, attention, gate, up, logits floats
	token                                         *gpu.Buffer[int32]
}

// New uploads the weights, and makes room for so many tokens.
func New(q gpu.Queue, w *Weights, room int) (*Decoder, error) {
	var failed error
	keep := func(b floats, err error) floats {
		failed = cmp.Or(failed, err)
		return b
	}
	zeros := func(n int) floats { return keep(gpu.Alloc[float32](q, n)) }
	d := &Decoder{
		q: q, embedding: keep(gpu.Upload(q, w.Embedding)), gains: keep(gpu.Upload(q, w.Gains)),
		room: room, keys: zeros(room * Dim), values: zeros(room * Dim), attention: zeros(room * Heads),
		x: zeros(Dim), normed: zeros(Dim), query: zeros(Dim), gate: zeros(Hidden), up: zeros(Hidden), logits: zeros(Vocab),
	}
	var err error
	for i, m := range w.Matrices {
		if d.weights[i], err = gpu.Upload(q, m.Values); err != nil {
			return nil, err
		}
		d.scales[i] = keep(gpu.Upload(q, m.Scales))
	}
	if d.rates, err = gpu.Upload(q, Rates()); err != nil {
		return nil, err
	}
	d.token, err = gpu.Alloc[int32](q, 1)
	return d, cmp.Or(failed, err)
}

// Rates returns how far Rotate turns each pair of a head for one position, in 2⁻⁶⁴ turns.
func Rates() []uint64 {
	rates := make([]uint64, Head/2)
	for i := range rates {
		rates[i] = uint64(math.Pow(10000, -float64(2*i)/Head) / (2 * math.Pi) * 0x1p64)
	}
	return rates
}

// Step reads a token, and returns the likeliest next one. The sequence grows, but nothing compiles for that.
func (d *Decoder) Step(token int) (int, error) {
	switch {
	case token < 0 || token >= Vocab:
		return 0, fmt.Errorf("token %d is not from 0 to %d", token, Vocab-1)
	case d.seen == d.room:
		return 0, fmt.Errorf("the decoder has room for %d tokens only", d.room)
	}
	q, at, n := d.q, d.seen, d.seen+1
	key, value := d.keys.Slice(at*Dim, n*Dim), d.values.Slice(at*Dim, n*Dim)
	attention := d.attention.Slice(0, Heads*n)
	norm := func(i int) error { return RMSNorm(q, d.x, d.gains.Slice(i*Dim, (i+1)*Dim), d.normed) }
	// A product that goes to x is added to it: those are the residual connections.
	project := func(matrix int, from, to floats) error {
		return Project(q, from.Len(), to.Len(), d.weights[matrix], d.scales[matrix], from, to == d.x, to)
	}
	d.seen++
	var next [1]int32
	err := cmp.Or(
		Embed(q, d.embedding, token, d.x),

		norm(0),
		project(Query, d.normed, d.query),
		project(Key, d.normed, key),
		project(Value, d.normed, value),
		Rotate(q, at, d.rates, d.query, key),
		Attend(q, n, d.query, d.keys, attention),
		Mix(q, n, attention, d.values.Slice(0, n*Dim), d.normed),
		project(Output, d.normed, d.x),

		norm(1),
		project(Gate, d.normed, d.gate),
		project(Up, d.normed, d.up),
		SwiGLU(q, d.gate, d.up),
		project(Down, d.up, d.x),

		norm(2),
		project(Logits, d.normed, d.logits),
		Pick(q, d.logits, d.token),
		d.token.Read(next[:]),
	)
	return int(next[0]), err
}

// Logits returns the last step's score for each token.
func (d *Decoder) Logits() ([]float32, error) { return d.logits.Download() }
