package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
)

// A Shape is a model's sizes, in the order of a checkpoint. Each Heads/Groups heads share their keys and values.
type Shape struct{ Dim, Hidden, Layers, Heads, Groups, Tokens, Longest int }

// Llama7B is the shape of Llama 2 7B.
var Llama7B = Shape{4096, 11008, 32, 32, 32, 32000, 4096}

const mostOfAny = 1 << 20

// Check reports why no model has this shape.
func (s Shape) Check() error {
	sizes := []int{s.Dim, s.Hidden, s.Layers, s.Heads, s.Groups, s.Tokens, s.Longest}
	switch {
	case slices.Min(sizes) < 1 || slices.Max(sizes) > mostOfAny:
		return fmt.Errorf("the sizes %+v must be from 1 to %d", s, mostOfAny)
	case s.Dim%(2*s.Heads) != 0:
		return fmt.Errorf("%d heads cannot each have an even share of the dimension %d", s.Heads, s.Dim)
	case s.Heads%s.Groups != 0:
		return fmt.Errorf("%d key-value heads do not divide %d heads", s.Groups, s.Heads)
	}
	return nil
}

func (s Shape) head() int { return s.Dim / s.Heads }

func (s Shape) keyDim() int { return s.Groups * s.head() }

// A Tensor is a kind of weights.
type Tensor int

// The tensors, in the order of a checkpoint. Each layer has those from AttentionNorm to Up.
const (
	Embedding Tensor = iota
	AttentionNorm
	Query
	Key
	Value
	Output
	FeedForwardNorm
	Gate
	Down
	Up
	FinalNorm
	Classifier
)

func (t Tensor) String() string {
	return [...]string{
		"embedding", "attention norm", "query", "key", "value", "output", "feed-forward norm", "gate", "down", "up", "final norm", "classifier",
	}[t]
}

// Extents are those of a tensor, which has a row for each output. A norm has one input.
func (s Shape) Extents(t Tensor) (outputs, inputs int) {
	switch t {
	case Embedding, Classifier:
		return s.Tokens, s.Dim
	case Query, Output:
		return s.Dim, s.Dim
	case Key, Value:
		return s.keyDim(), s.Dim
	case Gate, Up:
		return s.Hidden, s.Dim
	case Down:
		return s.Dim, s.Hidden
	default:
		return s.Dim, 1
	}
}

// Length counts a tensor's weights.
func (s Shape) Length(t Tensor) int {
	outputs, inputs := s.Extents(t)
	return outputs * inputs
}

// Weights are a model. Load fills a buffer of a tensor's length.
type Weights struct {
	Shape
	Load func(q gpu.Queue, t Tensor, layer int, to *gpu.Buffer[float32]) error
}

// RandomWeights are made on the device, and scaled so that a product is about as large as its input.
func RandomWeights(s Shape) Weights {
	return Weights{s, func(q gpu.Queue, t Tensor, layer int, to *gpu.Buffer[float32]) error {
		seed := uint64(layer)<<8 | uint64(t)
		if _, inputs := s.Extents(t); inputs > 1 {
			return Draw(q, seed, 0, float32(math.Sqrt(3/float64(inputs))), to)
		}
		return Draw(q, seed, 1, 0.5, to)
	}}
}
