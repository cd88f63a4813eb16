package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/kerngen/kerngen/cmd/examples/decoder/model"
	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

var attentions = []workload{
	{"attention_prefill", func(s *setting) trial { return attention(s, 4, 4096, 4096, 4096) }},
	{"attention_decode", func(s *setting) trial { return attention(s, 16, 1, 8192, 8192) }},
	{"attention_long", func(s *setting) trial { return attention(s, 2, 8192, 8192, 8192) }},
	{"attention_window", func(s *setting) trial { return attention(s, 2, 8192, 8192, 512) }},
	{"llama_token", func(s *setting) trial { return llama(s, "bfloat16", 1) }},
	{"llama_token_int4", func(s *setting) trial { return llama(s, "int4", 1) }},
	{"llama_prompt", func(s *setting) trial { return llama(s, "bfloat16", 2048) }},
}

// attention is causal, with 32 heads of 128 in 8 groups.
func attention(s *setting, count, m, n, span int) trial {
	const heads, groups, d = 32, 8, 128
	if shrunk := 1 << 28 / s.n; shrunk > 1 {
		count, m, n = 1, max(m/shrunk, 1), max(n/shrunk, 1)
	}
	typedQ, q, _ := stored[gpu.BFloat16](s.floats(0)[:count*m*heads*d])
	typedK, k, _ := stored[gpu.BFloat16](s.floats(1)[:count*n*groups*d])
	typedV, v, _ := stored[gpu.BFloat16](s.floats(0)[s.n-len(k):])
	queries, keys, values, y := upload(s, typedQ), upload(s, typedK), upload(s, typedV), alloc[gpu.BFloat16](s, len(q))
	bytes := 0
	if m == 1 { // else arithmetic is the limit
		bytes = 4 * len(k)
	}
	run := func() error {
		return generated.CausalAttention(s.dev, heads, groups, d, m, n, span, queries, keys, values, y)
	}
	return trial{bytes, run, func() error {
		return verifyEach(y, count*m*heads, func(line int, got []gpu.BFloat16) (err error) {
			if line%(count*m*heads/200|1) != 0 {
				return nil
			}
			var sums, sizes [d]float64
			total, last := 0.0, line/heads%m+n-m
			for key := max(last-span+1, 0); key <= last; key++ {
				at := ((line/heads/m*n+key)*groups + line%heads/(heads/groups)) * d
				product, _ := dot(q[line*d:], k[at:], d, 1)
				weight := math.Exp(product / math.Sqrt(d))
				total += weight
				for i, value := range v[at:][:d] {
					sums[i], sizes[i] = sums[i]+weight*float64(value), sizes[i]+weight*math.Abs(float64(value))
				}
			}
			for i, sum := range sums {
				err = cmp.Or(err, near(got[i].Float32(), sum/total, 0x1p-7*sizes[i]/total))
			}
			return err
		})
	}}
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
