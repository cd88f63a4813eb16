package godata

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

func wideErf(x float64) *big.Float {
	x = min(max(x, -7), 7)
	sum := series(wide(x), wideMul(wide(x), wide(x)), func(n float64) (_, _ float64) { return 1 - 2*n, n * (2*n + 1) })
	return wideQuo(wideSum(sum, sum), wide(0).Sqrt(widePi))
}

// wideErfc is a continued fraction where 1 - erf would cancel.
func wideErfc(x float64) *big.Float {
	if x < 4 {
		return wideDiff(wide(1), wideErf(x))
	}
	fraction := wide(x)
	for n := 100.0; n > 0; n-- {
		fraction = wideSum(wide(x), wideQuo(wide(n/2), fraction))
	}
	return wideQuo(wideExp(wideMul(wide(-x), wide(x))), wideMul(fraction, wide(0).Sqrt(widePi)))
}

// solved takes one step of Newton's method, which doubles the digits of a guess at where f is y.
func solved(y, guess float64, f func(float64) *big.Float, slope float64) *big.Float {
	if math.IsNaN(guess) || math.IsInf(guess, 0) {
		return nil
	}
	return wideSum(wide(guess), wideQuo(wideDiff(wide(y), f(guess)), wide(slope)))
}

func wideErfinv(y float64) *big.Float {
	guess := math.Erfinv(y)
	return solved(y, guess, wideErf, 2/math.SqrtPi*math.Exp(-guess*guess))
}

// wideErfcinv refines the guess first, since Go's has few digits for a small y.
func wideErfcinv(y float64) *big.Float {
	guess := math.Erfcinv(y)
	slope := func() float64 { return -2 / math.SqrtPi * math.Exp(-guess*guess) }
	for range 4 {
		guess += (y - math.Erfc(guess)) / slope()
	}
	if y < 1e-14 {
		return nil // TestFarTail has these
	}
	return solved(y, guess, wideErfc, slope())
}

// wideLogOf is wideLog for more than a float64 holds.
func wideLogOf(x *big.Float) *big.Float {
	mantissa := wide(0)
	exponent := x.MantExp(mantissa)
	rough, _ := mantissa.Float64()
	rest := wideQuo(wideDiff(mantissa, wide(rough)), wide(rough))
	return wideSum(wideSum(wideLog(rough), rest), wideMul(wide(float64(exponent)), wideLn2))
}

// wideGamma is Stirling's series, from far enough up.
func wideGamma(x float64) *big.Float {
	if x <= 0 && x == math.Floor(x) {
		return nil
	}
	z, product := wide(x), wide(1)
	for ; z.Cmp(wide(100)) < 0; z = wideSum(z, wide(1)) {
		product = wideMul(product, z)
	}
	sum, power := wideDiff(wideMul(wideDiff(z, wide(0.5)), wideLogOf(z)), z), z
	for _, divisor := range []float64{12, -360, 1260, -1680, 1188} {
		sum, power = wideSum(sum, wideQuo(wide(1), wideMul(wide(divisor), power))), wideMul(power, wideMul(z, z))
	}
	return wideQuo(wideMul(wideExp(sum), wide(0).Sqrt(wideSum(widePi, widePi))), product)
}

// wideAtan2 turns the point back by a guess. What angle is left equals its own tangent.
func wideAtan2(y, x *big.Float) *big.Float {
	roughY, _ := y.Float64()
	roughX, _ := x.Float64()
	guess := wide(math.Atan2(roughY, roughX))
	sin, cos := wideSin(guess), wideCos(guess)
	return wideSum(guess, wideQuo(wideDiff(wideMul(y, cos), wideMul(x, sin)), wideSum(wideMul(x, cos), wideMul(y, sin))))
}

// preciseFunctionsOf has nil where a is outside a function's domain. The Bessel functions are Go's own.
func preciseFunctionsOf(a, b float64) []*big.Float {
	x, one, square := wide(a), wide(1), wideMul(wide(a), wide(a))
	within := func(holds bool, f func() *big.Float) *big.Float {
		if !holds {
			return nil
		}
		return f()
	}
	root := func(of *big.Float) *big.Float { return wide(0).Sqrt(of) }
	var log *big.Float
	if a > 0 {
		log = wideLog(a)
	}
	exp, sin, cos := wideExp(x), wideSin(x), wideCos(x)
	cosh, sinh := wideQuo(wideSum(exp, wideQuo(one, exp)), wide(2)), wideQuo(wideDiff(exp, wideQuo(one, exp)), wide(2))
	gamma := wideGamma(a)
	all := []*big.Float{
		within(a > 0, func() *big.Float { return root(x) }),
		within(a > 0, func() *big.Float { return wideQuo(one, root(x)) }),
		exp, wideExp(wideMul(x, wideLn2)), log,
		within(a > 0, func() *big.Float { return wideQuo(log, wideLn2) }),
		sin, cos, wideQuo(sin, cos), wideQuo(sinh, cosh), wideErf(a),
		within(a > 0, func() *big.Float { return wideExp(wideMul(log, wide(b))) }),
		wideAtan2(x, wide(b)),
		within(math.Abs(a) <= 1, func() *big.Float { return wideAtan2(root(wideDiff(one, square)), x) }),
		within(a > 1, func() *big.Float { return wideLogOf(wideSum(x, root(wideDiff(square, one)))) }),
		within(math.Abs(a) <= 1, func() *big.Float { return wideAtan2(x, root(wideDiff(one, square))) }),
		wideLogOf(wideSum(x, root(wideSum(square, one)))), wideAtan2(x, one),
		within(math.Abs(a) < 1, func() *big.Float { return wideQuo(wideLogOf(wideQuo(wideSum(one, x), wideDiff(one, x))), wide(2)) }),
		solved(a, math.Cbrt(a), func(y float64) *big.Float { return wideMul(wide(y), wideMul(wide(y), wide(y))) }, 3*math.Cbrt(a)*math.Cbrt(a)),
		cosh, sinh, within(a < 30, func() *big.Float { return wideErfc(a) }), wideErfinv(a), wideErfcinv(a),
		wideDiff(exp, one), gamma, root(wideSum(square, wideMul(wide(b), wide(b)))),
		within(a > 0, func() *big.Float { return wideQuo(log, wideLog(10)) }),
		within(a > -1, func() *big.Float { return wideLogOf(wideSum(one, x)) }),
		within(gamma != nil, func() *big.Float { return wideLogOf(wide(0).Abs(gamma)) }),
	}
	j1 := math.Copysign(1, a) * math.J1(math.Abs(a)) // Go's has the wrong sign for a tiny negative argument
	for _, value := range []float64{math.J0(a), j1, math.Jn(5, a), math.Y0(a), math.Y1(a), math.Yn(5, a)} {
		all = append(all, within(!math.IsNaN(value) && !math.IsInf(value, 0), func() *big.Float { return wide(value) }))
	}
	return all
}
