// Options prices a call and a put by Monte Carlo, beside the Black-Scholes formula.
package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/cmd/examples/internal/program"
	"github.com/kerngen/kerngen/cmd/examples/options/pricing"
	"github.com/kerngen/kerngen/gen/gpu"
)

func main() {
	var option pricing.Option
	pflag.Float64Var(&option.Spot, "spot", 100, "the share's price today")
	pflag.Float64Var(&option.Strike, "strike", 100, "the price at which the option buys or sells")
	pflag.Float64Var(&option.Rate, "rate", 0.05, "the yearly rate of interest")
	pflag.Float64Var(&option.Volatility, "volatility", 0.2, "the share's yearly volatility")
	pflag.Float64Var(&option.Years, "years", 1, "the time until the option ends")
	paths, seed := pflag.Int("paths", 1<<22, "how many paths to follow"), pflag.Uint64("seed", 1, "which random stream to use")
	program.Main(func(dev *gpu.Device) error {
		call, put, err := option.MonteCarlo(dev, *paths, *seed)
		if err != nil {
			return err
		}
		exactCall, exactPut := option.BlackScholes()
		fmt.Printf("call: %.4f ± %.4f (Black-Scholes: %.4f)\n", call.Price, call.Error, exactCall)
		fmt.Printf("put: %.4f ± %.4f (Black-Scholes: %.4f)\n", put.Price, put.Error, exactPut)
		return nil
	})
}
