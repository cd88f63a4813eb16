package model

import (
	"cmp"
	"math"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

type layer[T element] struct {
	attentionGain, feedForwardGain floats
	attention, output, widen, down product[T]
	keys, values                   *gpu.Buffer[T]
}

// A network keeps its activations and its caches in T, and only the sum of the layers' outputs in float32.
type network[T element] struct {
	Shape
	Sampling
	room                 int
	layers               []layer[T]
	embedding, finalGain floats
	classifier           product[T]
	rates                *gpu.Buffer[uint64]

	x, chances                            floats
	change, normed, wide, queries, hidden *gpu.Buffer[T]
	logits                                *gpu.Buffer[T]
	ranked                                *gpu.Buffer[int32]
}

func newNetwork[T element](l *loader, as format[T], o Options) *network[T] {
	m := min(o.Room, mostAtOnce)
	n := &network[T]{
		Shape: l.Shape, Sampling: o.Sampling, room: o.Room,
		embedding: l.load(0, Embedding), finalGain: l.load(0, FinalNorm), classifier: productOf(l, as, l.load(0, Classifier), l.Dim),
		x: alloc[float32](l, m*l.Dim), change: alloc[T](l, m*l.Dim), normed: alloc[T](l, m*l.Dim), queries: alloc[T](l, m*l.Dim),
		wide: alloc[T](l, m*max(l.Dim+2*l.keyDim(), 2*l.Hidden)), hidden: alloc[T](l, m*l.Hidden),
		logits: alloc[T](l, l.Tokens), chances: alloc[float32](l, l.Tokens), ranked: alloc[int32](l, l.Tokens),
	}
	for i := 0; i < l.Layers && l.err == nil; i++ {
		n.layers = append(n.layers, layer[T]{
			attentionGain: l.load(i, AttentionNorm), feedForwardGain: l.load(i, FeedForwardNorm),
			attention: productOf(l, as, l.load(i, Query, Key, Value), l.Dim), output: productOf(l, as, l.load(i, Output), l.Dim),
			widen: productOf(l, as, l.interleaved(i, Gate, Up), l.Dim), down: productOf(l, as, l.load(i, Down), l.Hidden),
			keys: alloc[T](l, o.Room*l.keyDim()), values: alloc[T](l, o.Room*l.keyDim()),
		})
	}
	if l.err == nil {
		n.rates, l.err = gpu.Upload(l.q, Rates(l.head()))
	}
	return n
}

// Rates returns how far Rotate turns each pair of a head for one position, in 2⁻⁶⁴ turns.
func Rates(head int) []uint64 {
	rates := make([]uint64, head/2)
	for i := range rates {
		rates[i] = uint64(math.Pow(10000, -float64(2*i)/float64(head)) / (2 * math.Pi) * 0x1p64)
	}
	return rates
}

// run reads the last tokens of a sequence of some length, and chooses the next. Only the device knows that length.
func (n *network[T]) run(q gpu.Queue, length, tokens, next *gpu.Buffer[int32]) error {
	m, dim := tokens.Len(), n.Dim
	x, change, normed, queries := n.x.Slice(0, m*dim), n.change.Slice(0, m*dim), n.normed.Slice(0, m*dim), n.queries.Slice(0, m*dim)
	three, two, hidden := n.wide.Slice(0, m*(dim+2*n.keyDim())), n.wide.Slice(0, m*2*n.Hidden), n.hidden.Slice(0, m*n.Hidden)
	err := Embed(q, m, dim, n.embedding, tokens, x, change)
	for _, l := range n.layers {
		err = cmp.Or(err,
			AddAndNorm(q, dim, change, l.attentionGain, x, normed),
			l.attention(q, m, normed, three),
			Rotate(q, m, dim/2, n.keyDim()/2, length, n.rates, three, queries, l.keys, l.values),
			generated.CachedAttention(q, n.Heads, n.Groups, n.head(), m, n.room, length, queries, l.keys, l.values, normed),
			l.output(q, m, normed, change),

			AddAndNorm(q, dim, change, l.feedForwardGain, x, normed),
			l.widen(q, m, normed, two),
			Activate(q, two, hidden),
			l.down(q, m, hidden, change),
		)
	}
	last, end := (m-1)*dim, m*dim
	err = cmp.Or(err,
		AddAndNorm(q, dim, change.Slice(last, end), n.finalGain, x.Slice(last, end), normed.Slice(0, dim)),
		n.classifier(q, 1, normed.Slice(0, dim), n.logits),
	)
	if n.Temperature == 0 {
		return cmp.Or(err, Likeliest(q, n.logits, next))
	}
	return cmp.Or(err,
		Rank(q, n.Tokens, n.Temperature, n.logits, n.ranked, n.chances),
		Sample(q, n.Tokens, n.Seed, n.TopP, length, n.ranked, n.chances, next),
	)
}

func (n *network[T]) scores() ([]float32, error) {
	logits, err := n.logits.Download()
	scores := make([]float32, len(logits))
	for i, v := range logits {
		switch v := any(v).(type) {
		case gpu.BFloat16:
			scores[i] = v.Float32()
		case float32:
			scores[i] = v
		}
	}
	return scores, err
}
