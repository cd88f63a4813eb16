package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/cmd/examples/decoder/model"
	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

var attentions = []workload{
	{"attention_prefill", attention[gpu.BFloat16](attentionShape{4, 4096, 4096, 32, 8, 128}, 4096)},
	{"attention_decode", attention[gpu.BFloat16](attentionShape{16, 1, 8192, 32, 8, 128}, 8192)},
	{"attention_long", attention[gpu.BFloat16](attentionShape{2, 8192, 8192, 32, 8, 128}, 8192)},
	{"attention_window", attention[gpu.BFloat16](attentionShape{2, 8192, 8192, 32, 8, 128}, 512)},
	{"llama_token", func(s *setting) trial { return llama(s, "bfloat16", 1) }},
	{"llama_token_int4", func(s *setting) trial { return llama(s, "int4", 1) }},
	{"llama_prompt", func(s *setting) trial { return llama(s, "bfloat16", 2048) }},
}

type attentionShape struct{ count, m, n, heads, groups, d int }

// drawnAttentions has, for each head size, a prompt and a step of decoding with random extents. They are named as gpu_peers.py expects.
func drawnAttentions() (all []workload) {
	r := rand.New(rand.NewPCG(1, 2))
	add := func(typeName string, d int, shares []int, attend func(attentionShape, int) func(*setting) trial) {
		heads, share, n := 8*(2+r.IntN(3)), shares[r.IntN(len(shares))], 256+r.IntN(8192-256+1)
		for _, a := range []attentionShape{{8192 / n, n, n, heads, heads / share, d}, {min(1<<27/(n*heads/share*d), 64), 1, n, heads, heads / share, d}} {
			all = append(all, workload{fmt.Sprintf("attention_%s_%dx%dx%dx%dx%dx%d", typeName, a.count, a.m, a.n, a.heads, a.groups, d), attend(a, n)})
		}
	}
	for _, d := range []int{32, 64, 96, 128, 256} {
		add("bfloat16", d, []int{1, 4, 8}, attention[gpu.BFloat16])
	}
	for _, d := range []int{40, 80, 128, 192} {
		add("float16", d, []int{1, 4, 8}, attention[gpu.Float16])
	}
	add("float32", 64, []int{1}, attention[float32])
	return all
}

// attention is causal, within some span.
func attention[T gpu.Float16 | gpu.BFloat16 | float32](a attentionShape, span int) func(*setting) trial {
	return func(s *setting) trial {
		if shrunk := 1 << 28 / s.n; shrunk > 1 {
			a.count, a.m, a.n = 1, max(a.m/shrunk, 1), max(a.n/shrunk, 1)
		}
		lines := a.count * a.m * a.heads
		typedQ, q, _ := stored[T](s.floats(0)[:lines*a.d])
		typedK, k, _ := stored[T](s.floats(1)[:a.count*a.n*a.groups*a.d])
		typedV, v, _ := stored[T](s.floats(0)[s.n-len(k):])
		queries, keys, values, y := upload(s, typedQ), upload(s, typedK), upload(s, typedV), alloc[T](s, len(q))
		bytes := 0
		if a.m == 1 { // else arithmetic is the limit
			bytes = 2 * bytesOf(typedK)
		}
		run := func() error {
			return generated.CausalAttention(s.dev, a.heads, a.groups, a.d, a.m, a.n, span, queries, keys, values, y)
		}
		return trial{bytes, run, func() error {
			return verifyEach(y, lines, func(line int, got []T) (err error) {
				if line%(lines/200|1) != 0 {
					return nil
				}
				means, sizes := a.plainly(line, span, q, k, v)
				for i, mean := range means {
					err = cmp.Or(err, nearStored(got[i], mean, 0x1p-8*sizes[i]))
				}
				return err
			})
		}}
	}
}

// plainly returns a line's weighted means of the values, and of their magnitudes.
func (a attentionShape) plainly(line, span int, q, k, v []float32) (means, sizes []float64) {
	means, sizes = make([]float64, a.d), make([]float64, a.d)
	total, last := 0.0, line/a.heads%a.m+a.n-a.m
	for key := max(last-span+1, 0); key <= last; key++ {
		at := ((line/a.heads/a.m*a.n+key)*a.groups + line%a.heads/(a.heads/a.groups)) * a.d
		product, _ := dot(q[line*a.d:], k[at:], a.d, 1)
		weight := math.Exp(product / math.Sqrt(float64(a.d)))
		total += weight
		for i, value := range v[at:][:a.d] {
			means[i], sizes[i] = means[i]+weight*float64(value), sizes[i]+weight*math.Abs(float64(value))
		}
	}
	for i := range means {
		means[i], sizes[i] = means[i]/total, sizes[i]/total
	}
	return means, sizes
}

// llama has a model in the shape of Llama 2 7B read so many tokens, and choose the next. The examples' tests compare it
// with plain Go. Here a prompt that is read at once must give the logits of one whose last token comes alone.
func llama(s *setting, format string, count int) trial {
	shape := model.Llama7B
	if s.n < 1<<28 {
		shape, count = model.Shape{Dim: 32, Hidden: 64, Layers: 1, Heads: 2, Groups: 2, Tokens: 100, Longest: 9}, min(count, 9)
	}
	tokens, bytes := slices.Repeat([]int32{5, 17, 3}, count+1)[:max(count, 3)], 0
	decoder, err := model.New(s.dev, model.RandomWeights(shape), model.Options{Format: format, Room: len(tokens)})
	if s.check(err); err != nil {
		return trial{}
	} else if count == 1 {
		bytes = decoder.Bytes
	}
	read := func(from int) error {
		decoder.Rewind(from)
		_, err := decoder.Read(tokens[from:]...)
		return err
	}
	s.check(read(0))
	return trial{bytes, func() error { return read(len(tokens) - count) }, func() error {
		err := read(0)
		together, err1 := decoder.Logits()
		err2 := read(len(tokens) - 1)
		alone, err3 := decoder.Logits()
		err = cmp.Or(err, err1, err2, err3)
		for i := 0; i < len(alone) && err == nil; i++ {
			err = near(alone[i], float64(together[i]), 0.25) // a logit is about 1
		}
		return err
	}}
}
