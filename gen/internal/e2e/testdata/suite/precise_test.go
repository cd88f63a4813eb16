package suite

import (
	"math"
	"math/big"
)

// These functions work to 192 bits, so that they can measure the error of a float64.
const precision = 192

func wide(x float64) *big.Float           { return new(big.Float).SetPrec(precision).SetFloat64(x) }
func wideSum(a, b *big.Float) *big.Float  { return wide(0).Add(a, b) }
func wideDiff(a, b *big.Float) *big.Float { return wide(0).Sub(a, b) }
func wideMul(a, b *big.Float) *big.Float  { return wide(0).Mul(a, b) }
func wideQuo(a, b *big.Float) *big.Float  { return wide(0).Quo(a, b) }

var (
	// A sine is the distance to π, to the third order.
	widePi  = wideSum(wide(math.Pi), sineSeries(wide(math.Pi)))
	wideLn2 = wideLog(2)
)

// series adds up terms, each of which is the last times factor times ratio(n).
func series(first, factor *big.Float, ratio func(n float64) (above, below float64)) *big.Float {
	sum, term := wide(0).Set(first), wide(0).Set(first)
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > first.MantExp(nil)-precision; n++ {
		above, below := ratio(n)
		term.Mul(term, factor).Mul(term, big.NewFloat(above)).Quo(term, big.NewFloat(below))
		sum.Add(sum, term)
	}
	return sum
}

func sineSeries(x *big.Float) *big.Float {
	return series(x, wideMul(x, x), func(n float64) (_, _ float64) { return -1, 2 * n * (2*n + 1) })
}

func wideSin(x *big.Float) *big.Float {
	period := wideSum(widePi, widePi)
	turns, _ := wideQuo(x, period).Float64()
	return sineSeries(wideDiff(x, wideMul(wide(math.Round(turns)), period)))
}

func wideCos(x *big.Float) *big.Float { return wideSin(wideSum(x, wideQuo(widePi, wide(2)))) }

func wideExp(x *big.Float) *big.Float {
	const halvings = 20
	y := series(wide(1), wide(0).SetMantExp(x, -halvings), func(n float64) (_, _ float64) { return 1, n })
	for range halvings {
		y.Mul(y, y)
	}
	return y
}

// wideLog takes one step of Halley's method, which triples the digits.
func wideLog(x float64) *big.Float {
	guess := wide(math.Log(x))
	back := wideExp(guess)
	return wideSum(guess, wideMul(wide(2), wideQuo(wideDiff(wide(x), back), wideSum(wide(x), back))))
}

// wideAtan2 turns the point back by a guess. What angle is left equals its own tangent.
func wideAtan2(y, x float64) *big.Float {
	guess := wide(math.Atan2(y, x))
	sin, cos := wideSin(guess), wideCos(guess)
	return wideSum(guess, wideQuo(wideDiff(wideMul(wide(y), cos), wideMul(wide(x), sin)), wideSum(wideMul(wide(x), cos), wideMul(wide(y), sin))))
}

func wideErf(x float64) *big.Float {
	x = min(max(x, -7), 7)
	sum := series(wide(x), wideMul(wide(x), wide(x)), func(n float64) (_, _ float64) { return 1 - 2*n, n * (2*n + 1) })
	return wideQuo(wideSum(sum, sum), wide(0).Sqrt(widePi))
}

// preciseFunctionsOf is functionsOf, with nil where a is outside a function's domain.
func preciseFunctionsOf(a, b float64) []*big.Float {
	var root, inverseRoot, log, log2, power *big.Float
	if a > 0 {
		root, log = wide(0).Sqrt(wide(a)), wideLog(a)
		inverseRoot, log2, power = wideQuo(wide(1), root), wideQuo(log, wideLn2), wideExp(wideMul(log, wide(b)))
	}
	exp, sin, cos := wideExp(wide(a)), wideSin(wide(a)), wideCos(wide(a))
	tanh := wideQuo(wideDiff(wideMul(exp, exp), wide(1)), wideSum(wideMul(exp, exp), wide(1)))
	return []*big.Float{
		root, inverseRoot, exp, wideExp(wideMul(wide(a), wideLn2)), log, log2,
		sin, cos, wideQuo(sin, cos), tanh, wideErf(a), power, wideAtan2(a, b),
	}
}
