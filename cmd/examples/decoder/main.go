// Decoder has a Llama 2 model continue a text.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/cmd/examples/decoder/model"
	"github.com/kerngen/kerngen/cmd/examples/decoder/tokenizer"
	"github.com/kerngen/kerngen/cmd/examples/internal/program"
	"github.com/kerngen/kerngen/gen/gpu"
)

var (
	modelFile     = pflag.String("model", "", "a checkpoint in the format of llama2.c; by default, a small model with random weights")
	tokenizerFile = pflag.String("tokenizer", "", "its tokenizer; without one, tokens are printed as numbers")
	prompt        = pflag.String("prompt", "", "the text to continue")
	steps         = pflag.Uint32("steps", 12, "the most tokens to add")
	format        = pflag.String("weights", "float32", "how the device keeps the weights: float32, bfloat16 or int4")
	temperature   = pflag.Float32("temperature", 0, "0 takes the likeliest token; at 1, each has the chance that the model gives it")
	topP          = pflag.Float32("top-p", 1, "with a temperature, draw from the likeliest tokens whose chances add up to this")
	seed          = pflag.Uint64("seed", 0, "of the random draws")
)

var smallShape = model.Shape{Dim: 128, Hidden: 384, Layers: 2, Heads: 4, Groups: 2, Tokens: 512, Longest: 1 << 16}

func main() {
	program.Main(func(dev *gpu.Device) error {
		if *modelFile == "" {
			return run(dev, model.RandomWeights(smallShape))
		}
		file, err := os.Open(*modelFile)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // it is only read
		info, err := file.Stat()
		if err != nil {
			return err
		}
		weights, err := model.ReadCheckpoint(*modelFile, file, info.Size())
		if err != nil {
			return err
		}
		return run(dev, weights)
	})
}

// readPrompt also returns how to print a token.
func readPrompt(shape model.Shape) (tokens []int32, text func(previous, token int32) string, err error) {
	if *tokenizerFile == "" {
		if *prompt != "" {
			return nil, nil, errors.New("a prompt needs a --tokenizer")
		}
		return []int32{tokenizer.Start}, func(_, token int32) string { return fmt.Sprint(token, " ") }, nil
	}
	data, err := os.ReadFile(*tokenizerFile)
	if err != nil {
		return nil, nil, err
	}
	words, err := tokenizer.Parse(*tokenizerFile, data, shape.Tokens)
	if err != nil {
		return nil, nil, err
	}
	tokens, err = words.Encode(*prompt, shape.Longest)
	return tokens, words.Decode, err
}

func run(dev *gpu.Device, weights model.Weights) error {
	tokens, text, err := readPrompt(weights.Shape)
	if err != nil {
		return err
	}
	if left := weights.Longest - len(tokens) + 1; int(*steps) > left {
		return fmt.Errorf("the model reads up to %d tokens, which leaves room for --steps %d", weights.Longest, left)
	}
	sampling := model.Sampling{Temperature: *temperature, TopP: *topP, Seed: *seed}
	decoder, err := model.New(dev, weights, model.Options{Sampling: sampling, Format: *format, Room: len(tokens) + max(int(*steps)-1, 0)})
	if err != nil {
		return err
	}
	fmt.Print(*prompt)
	defer fmt.Println()
	for range *steps {
		next, err := decoder.Read(tokens...)
		if err != nil || *tokenizerFile != "" && (next == tokenizer.Start || next == tokenizer.End) {
			return err
		}
		fmt.Print(text(tokens[len(tokens)-1], next))
		tokens = []int32{next}
	}
	return nil
}
