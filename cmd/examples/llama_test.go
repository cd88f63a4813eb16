package examples

import (
	"encoding/binary"
	"math"
	"math/cmplx"
	"testing"

	"github.com/kerngen/kerngen/cmd/examples/decoder/model"
)

const llamaDim, llamaHidden, llamaLayers, llamaHeads, llamaGroups, llamaTokens, llamaLongest = 32, 48, 2, 4, 2, 300, 80

const llamaHead = llamaDim / llamaHeads

// A plainLlama is Llama 2 in float64.
type plainLlama struct {
	tensors      [model.Classifier + 1][][]float64 // for each layer
	keys, values [llamaLayers][][]float64
}

// newPlainLlama also returns its checkpoint. Weights are multiples of 1/32, and every 16 of them have the greatest, 7/32.
func newPlainLlama(t *testing.T) (*plainLlama, []byte) {
	const d, h, kv = llamaDim, llamaHidden, llamaGroups * llamaHead
	file, err := binary.Append(nil, binary.LittleEndian, []int32{d, h, llamaLayers, llamaHeads, llamaGroups, -llamaTokens, llamaLongest})
	must(t, err)
	p := &plainLlama{}
	for tensor, length := range []int{llamaTokens * d, d, d * d, kv * d, kv * d, d * d, d, h * d, d * h, h * d, d, llamaTokens * d} {
		layers := llamaLayers
		if tensor == int(model.Classifier) {
			file = append(file, make([]byte, 4*llamaLongest*llamaHead)...)
		}
		if tensor == int(model.Embedding) || tensor >= int(model.FinalNorm) {
			layers = 1
		}
		for layer := range layers {
			values := noise(uint64(10*tensor+layer), length)
			for i, v := range values {
				if values[i] = float32(int(v*15)-7) / 32; length == d {
					values[i] = v + 0.5
				} else if i%16 == 0 {
					values[i] = float32(math.Copysign(7.0/32, float64(v)-0.5))
				}
			}
			p.tensors[tensor] = append(p.tensors[tensor], widen(values))
			file, err = binary.Append(file, binary.LittleEndian, values)
			must(t, err)
		}
	}
	return p, file
}

func (p *plainLlama) step(token int) []float64 {
	x := append([]float64(nil), p.tensors[model.Embedding][0][token*llamaDim:][:llamaDim]...)
	add := func(change []float64) {
		for i, v := range change {
			x[i] += v
		}
	}
	for l := range llamaLayers {
		normed := p.norm(model.AttentionNorm, l, x)
		query, key := p.times(model.Query, l, normed), p.times(model.Key, l, normed)
		for _, v := range [][]float64{query, key} {
			for i := 0; i < len(v); i += 2 {
				turned := complex(v[i], v[i+1]) * cmplx.Rect(1, float64(len(p.keys[l]))/math.Pow(1e4, float64(i%llamaHead)/llamaHead))
				v[i], v[i+1] = real(turned), imag(turned)
			}
		}
		p.keys[l], p.values[l] = append(p.keys[l], key), append(p.values[l], p.times(model.Value, l, normed))
		add(p.times(model.Output, l, p.attend(l, query)))

		normed = p.norm(model.FeedForwardNorm, l, x)
		hidden := p.times(model.Up, l, normed)
		for i, gate := range p.times(model.Gate, l, normed) {
			hidden[i] *= gate * (1 + math.Tanh(gate/2)) / 2
		}
		add(p.times(model.Down, l, hidden))
	}
	return p.times(model.Classifier, 0, p.norm(model.FinalNorm, 0, x))
}

func (p *plainLlama) attend(layer int, query []float64) []float64 {
	mixed := make([]float64, llamaDim)
	for i := range mixed {
		head, total := i/llamaHead, 0.0
		shared := head / (llamaHeads / llamaGroups) * llamaHead
		for at, key := range p.keys[layer] {
			weight := math.Exp(inner(query[head*llamaHead:][:llamaHead], key[shared:]) / math.Sqrt(llamaHead))
			mixed[i], total = mixed[i]+weight*p.values[layer][at][shared+i%llamaHead], total+weight
		}
		mixed[i] /= total
	}
	return mixed
}

func (p *plainLlama) norm(gains model.Tensor, layer int, x []float64) (y []float64) {
	size := math.Sqrt(inner(x, x)/llamaDim + 1e-5)
	for i, v := range x {
		y = append(y, v/size*p.tensors[gains][layer][i])
	}
	return y
}

func (p *plainLlama) times(matrix model.Tensor, layer int, x []float64) (y []float64) {
	for rows := p.tensors[matrix][layer]; len(rows) > 0; rows = rows[len(x):] {
		y = append(y, inner(x, rows))
	}
	return y
}

func inner(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}
