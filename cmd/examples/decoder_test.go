package examples

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/cmd/examples/decoder/model"
	"github.com/kerngen/kerngen/gen/gpu"
)

func TestDecoder(t *testing.T) {
	weights := model.RandomWeights(7)
	plain, tokens := plainDecoder{Weights: weights}, []int{model.Vocab - 1}
	var want [][]float64
	for i := range 70 {
		want = append(want, plain.step(tokens[i]))
		tokens = append(tokens, slices.Index(want[i], slices.Max(want[i])))
	}
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		decoder, err := model.New(dev, weights, len(want))
		must(t, err)
		_, err = decoder.Step(model.Vocab)
		refused(t, err, "token 1000")
		for i := range want {
			next, err := decoder.Step(tokens[i])
			must(t, err)
			logits, err := decoder.Logits()
			must(t, err)
			near(t, fmt.Sprint("logits of step ", i), logits, want[i], 1e-4)
			if next != tokens[i+1] {
				t.Fatalf("step %d gives token %d, want %d", i, next, tokens[i+1])
			}
		}
		_, err = decoder.Step(0)
		refused(t, err, "room for 70")
	})
}

type plainDecoder struct {
	*model.Weights
	keys, values [][]float64
}

func (p *plainDecoder) step(token int) []float64 {
	x := widen(p.Embedding[token*model.Dim:][:model.Dim])
	normed := p.norm(0, x)
	query, key := p.times(model.Query, normed), p.times(model.Key, normed)
	for _, v := range [][]float64{query, key} {
		for i := 0; i < len(v); i += 2 {
			turned := complex(v[i], v[i+1]) * cmplx.Rect(1, float64(len(p.keys))/math.Pow(1e4, float64(i%model.Head)/model.Head))
			v[i], v[i+1] = real(turned), imag(turned)
		}
	}
	p.keys, p.values = append(p.keys, key), append(p.values, p.times(model.Value, normed))
	for i, v := range p.times(model.Output, p.attend(query)) {
		x[i] += v
	}
	normed = p.norm(1, x)
	hidden := p.times(model.Up, normed)
	for i, gate := range p.times(model.Gate, normed) {
		hidden[i] *= gate * (1 + math.Tanh(gate/2)) / 2
	}
	for i, v := range p.times(model.Down, hidden) {
		x[i] += v
	}
	return p.times(model.Logits, p.norm(2, x))
}

func (p *plainDecoder) attend(query []float64) []float64 {
	mixed := make([]float64, model.Dim)
	for i := range mixed {
		lo, total := i/model.Head*model.Head, 0.0
		for at, key := range p.keys {
			weight := math.Exp(inner(query[lo:lo+model.Head], key[lo:]) / math.Sqrt(model.Head))
			mixed[i], total = mixed[i]+weight*p.values[at][i], total+weight
		}
		mixed[i] /= total
	}
	return mixed
}

func (p *plainDecoder) norm(which int, x []float64) (y []float64) {
	size := math.Sqrt(inner(x, x)/model.Dim + 1e-5)
	for i, v := range x {
		y = append(y, v/size*float64(p.Gains[which*model.Dim+i]))
	}
	return y
}

func (p *plainDecoder) times(matrix int, x []float64) (y []float64) {
	m := p.Matrices[matrix]
	for row, scale := range m.Scales {
		y = append(y, inner(x, m.Values[row*len(x):])*float64(scale))
	}
	return y
}

func inner[T int8 | float64](a []float64, b []T) (sum float64) {
	for i, v := range a {
		sum += v * float64(b[i])
	}
	return sum
}
