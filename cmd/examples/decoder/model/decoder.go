// Package model runs Llama 2.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
)

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

// mostAtOnce is how many tokens of a prompt pass through the layers together.
const mostAtOnce = 2048

// Sampling says how to choose a token: the likeliest at a Temperature of 0, and
// else at random among the likeliest whose chances together reach TopP.
type Sampling struct {
	Temperature, TopP float32
	Seed              uint64
}

// Options say how to run a model.
type Options struct {
	Sampling
	Format string // of the weights: float32, bfloat16 or int4
	Room   int    // the most tokens that it can read
}

func (o Options) check(s Shape) error {
	switch {
	case o.Room < 1 || o.Room > s.Longest:
		return fmt.Errorf("the model reads from 1 to %d tokens, not %d", s.Longest, o.Room)
	case !(o.Temperature >= 0 && o.Temperature <= math.MaxFloat32):
		return fmt.Errorf("the temperature must be 0 or more, not %v", o.Temperature)
	case !(o.TopP >= 0 && o.TopP <= 1):
		return fmt.Errorf("top-p must be from 0 to 1, not %v", o.TopP)
	}
	return nil
}

// A Decoder reads tokens, and keeps the keys and the values of each.
type Decoder struct {
	// Bytes counts those of the weights that each step reads.
	Bytes int

	network interface {
		run(q gpu.Queue, length, tokens, next *gpu.Buffer[int32]) error
		scores() ([]float32, error)
	}
	q                  gpu.Queue
	input, next        *gpu.Buffer[int32] // the first has the length, and then the new tokens
	step               *gpu.Sequence
	tokens, seen, room int
}

// New puts a model on the device.
func New(q gpu.Queue, w Weights, o Options) (*Decoder, error) {
	if err := cmp.Or(w.Check(), o.check(w.Shape)); err != nil {
		return nil, err
	}
	l := &loader{Weights: w, q: q}
	d := &Decoder{q: q, tokens: w.Tokens, room: o.Room, input: alloc[int32](l, 1+mostAtOnce), next: alloc[int32](l, 1)}
	switch o.Format {
	case "float32":
		d.network = newNetwork(l, plainFormat[float32](4), o)
	case "bfloat16":
		d.network = newNetwork(l, plainFormat[gpu.BFloat16](2), o)
	case "int4":
		d.network = newNetwork(l, quantizedFormat, o)
	default:
		return nil, fmt.Errorf("weights can be float32, bfloat16 or int4, not %q", o.Format)
	}
	if d.Bytes = l.bytes; l.err == nil {
		// The kernels of one token take little longer than their launches would.
		d.step, l.err = gpu.Record(q, func(q gpu.Queue) error { return d.run(q, 1) })
	}
	return d, l.err
}

func (d *Decoder) run(q gpu.Queue, tokens int) error {
	return d.network.run(q, d.input.Slice(0, 1), d.input.Slice(1, 1+tokens), d.next)
}

// Read takes further tokens, and chooses the one to follow them.
func (d *Decoder) Read(tokens ...int32) (int32, error) {
	switch {
	case len(tokens) == 0:
		return 0, errors.New("there is no token to read")
	case slices.Min(tokens) < 0 || int(slices.Max(tokens)) >= d.tokens:
		return 0, fmt.Errorf("the model's tokens are from 0 to %d, and these from %d to %d", d.tokens-1, slices.Min(tokens), slices.Max(tokens))
	case d.seen+len(tokens) > d.room:
		return 0, fmt.Errorf("the decoder has room for %d tokens only", d.room)
	}
	for some := range slices.Chunk(tokens, mostAtOnce) {
		d.seen += len(some)
		err := d.input.Slice(0, 1+len(some)).Write(append([]int32{int32(d.seen)}, some...))
		if err == nil && len(some) == 1 {
			err = d.step.Replay(d.q)
		} else if err == nil {
			err = d.run(d.q, len(some))
		}
		if err != nil {
			return 0, err
		}
	}
	var next [1]int32
	err := d.next.Read(next[:])
	return next[0], err
}

// Rewind forgets all but the first tokens.
func (d *Decoder) Rewind(tokens int) { d.seen = max(min(d.seen, tokens), 0) }

// Logits returns the latest score of each token.
func (d *Decoder) Logits() ([]float32, error) { return d.network.scores() }
