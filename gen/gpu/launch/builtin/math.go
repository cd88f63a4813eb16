package builtin

import "math"

// These stand in for the functions of package math that can be far off.

// FMA32 returns x*y + z with one rounding. It is just short enough to be inlined.
func FMA32(x, y, z float32) float32 {
	product := float64(x) * float64(y) // exact
	sum := product + float64(z)
	// It has the sign of what the sum gained as it was rounded.
	gain := sum - product - float64(z) + (sum - float64(z) - product)
	// Rounding to float64 may make a tie of what is none, if the sum ends in zeros and has gained. One test serves for
	// both, since each alone would often be mispredicted.
	if math.Float64bits(sum)<<36 < math.Float64bits(gain)<<1>>28 {
		if gain*sum > 0 {
			return float32(sum * (1 - 0x1p-40))
		}
		sum *= 1 + 0x1p-40
	}
	return float32(sum)
}

// Exp is math.Exp, which on amd64 overflows early.
func Exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// Exp32 is exp for a float32, and faster than math.Exp. Its error before the last rounding is below 2⁻⁴⁰.
func Exp32(x float32) float32 {
	if !(x > -104 && x < 89) {
		return float32(math.Exp(float64(x)))
	}
	const round = 0x1.8p52
	steps := float64(x) * (math.Log2E * float64(len(powers)))
	whole := steps + round
	r, k := (steps-(whole-round))*(math.Ln2/float64(len(powers))), math.Float64bits(whole)
	scale := math.Float64frombits(powers[k%uint64(len(powers))] + k/uint64(len(powers))<<52)
	return float32(scale * (1 + r + r*r*(1.0/2+r*(1.0/6))))
}

// powers are the bits of 2 to each 256th of 1.
var powers = func() (bits [256]uint64) {
	for i := range bits {
		bits[i] = math.Float64bits(math.Exp2(float64(i) / float64(len(bits))))
	}
	return bits
}()

// Log is math.Log, which on amd64 is far off for a subnormal number.
func Log(x float64) float64 {
	if 0 < x && x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// Log2 is math.Log2, which loses its digits just above 1.
func Log2(x float64) float64 {
	if 1 < x && x < 2 {
		return math.Log(x) * math.Log2E
	}
	return math.Log2(x)
}

// Log10 is math.Log10, which has the faults of both.
func Log10(x float64) float64 {
	if !(0 < x && x <= math.MaxFloat64) {
		return math.Log10(x)
	}
	const log10E = 0x1.bcb7b1526e50ep-2
	return preciseLog(x).times(pair{log10E, math.Log10E - log10E}).hi
}

// Atan2 is math.Atan2, which gives π for -π where y/x underflows.
func Atan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

// Asin is math.Asin, which loses digits near 1 and -1.
func Asin(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }

// Acos is math.Acos, which loses nearly all of them near 1.
func Acos(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }

// Sinh is math.Sinh, which overflows early.
func Sinh(x float64) float64 {
	if math.Abs(x) > 709 {
		return math.Copysign(Cosh(x), x)
	}
	return math.Sinh(x)
}

// Cosh is math.Cosh, likewise.
func Cosh(x float64) float64 {
	if size := math.Abs(x); size > 709 {
		return math.Exp(size-2) * (math.E * math.E / 2)
	}
	return math.Cosh(x)
}

// Pow is math.Pow, whose error grows with the exponent.
func Pow(x, y float64) float64 {
	size := math.Abs(x)
	if size == 0 || size == 1 || !IsFinite(x) || !IsFinite(y) || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	rough, power := math.Pow(x, y), preciseLog(size).times(pair{hi: y})
	// Small whole powers are within a few units as they are, and exact where the result is.
	if y == math.Trunc(y) && (math.Abs(y) <= 4 || isExactPower(size, y)) || !(math.Abs(power.hi) < 746) {
		return rough
	}
	result := Exp(power.hi)
	if IsFinite(result) {
		result = math.FMA(result, power.lo, result)
	}
	return math.Copysign(result, rough)
}

// isExactPower reports whether x to the whole power y needs no rounding.
func isExactPower(x, y float64) bool {
	fraction, _ := math.Frexp(x)
	odd := uint64(fraction * 0x1p53)
	odd /= odd & -odd
	return math.Log2(float64(odd))*math.Abs(y) <= 53
}

// preciseLog sums the series of 2 atanh((m-1) / (m+1)), for the fraction m of x.
func preciseLog(x float64) pair {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	divisor := exactSum(m, 1)
	s := pair{hi: (m - 1) / divisor.hi}
	s.lo = (math.FMA(-s.hi, divisor.hi, m-1) - s.hi*divisor.lo) / divisor.hi
	square, tail := s.times(s), 0.0
	for n := 27.0; n >= 5; n -= 2 {
		tail = (tail + 2/n) * square.hi
	}
	const twoThirds = 0x1.5555555555555p-1
	series := pair{twoThirds, 2.0/3 - twoThirds}.plus(pair{hi: tail}).times(square).plus(pair{hi: 2})
	const ln2 = 0x1.62e42fefa39efp-1
	return pair{ln2, math.Ln2 - ln2}.times(pair{hi: float64(exponent)}).plus(series.times(s))
}

// Sin is math.Sin, which loses its digits near a zero.
func Sin(x float64) float64 { return sine(x, 0, math.Sin) }

// Cos is math.Cos, likewise.
func Cos(x float64) float64 { return sine(x, 1, math.Cos) }

// Tan is math.Tan, which also loses them near a pole.
func Tan(x float64) float64 {
	if math.Abs(x) < math.Pi/4 {
		return math.Tan(x)
	}
	return Sin(x) / Cos(x)
}

// sine is sin(x + ahead·π/2). It takes whole quarter turns off x with π/2 to 160 bits.
func sine(x float64, ahead int64, plain func(float64) float64) float64 {
	if size := math.Abs(x); !(math.Pi/4 < size && size < 0x1p50) {
		return plain(x)
	}
	const first, second = 0x1.921fb54442d18p0, 0x1.1a62633145c07p-54
	quarters := math.Round(x * (2 / math.Pi))
	rest := pair{hi: math.FMA(-quarters, first, x)}.plus(pair{second, math.Pi/2 - first - second}.times(pair{hi: -quarters})).hi
	switch (int64(quarters) + ahead) & 3 {
	case 0:
		return math.Sin(rest)
	case 1:
		return math.Cos(rest)
	case 2:
		return -math.Sin(rest)
	}
	return -math.Cos(rest)
}

// A pair is a number of twice the precision: the sum of hi and the much smaller lo.
type pair struct{ hi, lo float64 }

func exactSum(a, b float64) pair {
	sum := a + b
	part := sum - a
	return pair{sum, (a - (sum - part)) + (b - part)}
}

func (a pair) plus(b pair) pair {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+a.lo+b.lo)
}

func (a pair) times(b pair) pair {
	product := float64(a.hi * b.hi)
	return exactSum(product, math.FMA(a.hi, b.hi, -product)+a.hi*b.lo+a.lo*b.hi)
}
