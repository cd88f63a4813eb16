package examples

import (
	"math"
	"testing"

	"github.com/kerngen/kerngen/cmd/examples/options/pricing"
	"github.com/kerngen/kerngen/gen/gpu"
)

var options = []pricing.Option{
	{Spot: 100, Strike: 100, Rate: 0.05, Volatility: 0.2, Years: 1},
	{Spot: 42, Strike: 55, Rate: -0.01, Volatility: 0.45, Years: 0.5},
}

// payoff integrates the discounted payoff of a call (side 1) or a put (-1) over the normal density.
func payoff(o pricing.Option, side float64) (mean, deviation float64) {
	const dz = 1e-4
	var squares float64
	for z := -10.0; z < 10; z += dz {
		end := o.Spot * math.Exp((o.Rate-o.Volatility*o.Volatility/2)*o.Years+o.Volatility*math.Sqrt(o.Years)*z)
		paid, chance := max(side*(end-o.Strike), 0)*math.Exp(-o.Rate*o.Years), math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)*dz
		mean, squares = mean+paid*chance, squares+paid*paid*chance
	}
	return mean, math.Sqrt(squares - mean*mean)
}

func TestOptions(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *gpu.Device) {
		const paths = 1<<19 + 3
		for seed, o := range options {
			call, put, err := o.MonteCarlo(dev, paths, uint64(seed))
			must(t, err)
			exactCall, exactPut := o.BlackScholes()
			check := func(what string, side float64, got pricing.Estimate, exact float64) {
				mean, deviation := payoff(o, side)
				standard := deviation / math.Sqrt(paths)
				near(t, what+" by formula", []float32{float32(exact)}, []float64{mean}, 1e-5)
				near(t, what, []float32{float32(got.Price)}, []float64{exact}, 4*standard)
				near(t, what+"'s error", []float32{float32(got.Error)}, []float64{standard}, standard/30)
			}
			check("call", 1, call, exactCall)
			check("put", -1, put, exactPut)
		}
		_, _, err := options[0].MonteCarlo(dev, 1, 0)
		refused(t, err, "at least 2 paths")
		_, _, err = pricing.Option{Spot: 1, Strike: 1, Years: 1}.MonteCarlo(dev, paths, 0)
		refused(t, err, "Volatility:0")
	})
}
