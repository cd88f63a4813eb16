// Decoder has a transformer with random weights continue from one token.
package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/cmd/examples/decoder/model"
	"github.com/kerngen/kerngen/cmd/examples/internal/program"
	"github.com/kerngen/kerngen/gen/gpu"
)

var (
	first = pflag.Int("token", 0, "the token to start from")
	steps = pflag.Uint16("steps", 12, "how many tokens to add")
)

func main() {
	program.Main(func(dev *gpu.Device) error {
		decoder, err := model.New(dev, model.RandomWeights(1), int(*steps))
		if err != nil {
			return err
		}
		tokens := []int{*first}
		for i := range *steps {
			next, err := decoder.Step(tokens[i])
			if err != nil {
				return err
			}
			tokens = append(tokens, next)
		}
		fmt.Println("tokens:", tokens)
		return nil
	})
}
