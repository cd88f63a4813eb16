// Package pricing values European options by Monte Carlo, and by formula.
package pricing

import (
	"cmp"
	"fmt"
	"math"

	"github.com/kerngen/kerngen/gen/gpu"
)

//go:generate go run github.com/kerngen/kerngen/cmd/kerngen generate kernels.yaml

// An Option has a yearly, continuous Rate and a yearly Volatility.
type Option struct{ Spot, Strike, Rate, Volatility, Years float64 }

// An Estimate is a price with its standard error.
type Estimate struct{ Price, Error float64 }

// MonteCarlo follows the same paths on every device, and stores none of them.
func (o Option) MonteCarlo(q gpu.Queue, paths int, seed uint64) (call, put Estimate, err error) {
	if paths < 2 {
		return call, put, fmt.Errorf("an estimate needs at least 2 paths, not %d", paths)
	}
	if !(min(o.Spot, o.Strike, o.Volatility, o.Years) > 0) {
		return call, put, fmt.Errorf("all but the rate must be above 0 in %+v", o)
	}
	results, err := gpu.Alloc[float32](q, 4)
	if err != nil {
		return call, put, err
	}
	var r [4]float32
	err = cmp.Or(
		Simulate(q, paths, seed, float32(o.Spot), float32(o.Strike), float32(o.Rate), float32(o.Volatility), float32(o.Years),
			results.Slice(0, 2), results.Slice(2, 4)),
		results.Read(r[:]),
	)
	return Estimate{float64(r[0]), float64(r[1])}, Estimate{float64(r[2]), float64(r[3])}, err
}

// BlackScholes gives the exact prices.
func (o Option) BlackScholes() (call, put float64) {
	below := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	spread, owed := o.Volatility*math.Sqrt(o.Years), o.Strike*math.Exp(-o.Rate*o.Years)
	d := math.Log(o.Spot/owed)/spread + spread/2
	call = o.Spot*below(d) - owed*below(d-spread)
	return call, call - o.Spot + owed
}
