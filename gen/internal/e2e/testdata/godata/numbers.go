package godata

import (
	"math"
	"math/cmplx"
)

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// exactOfMath calls the functions of package math that have one right result.
func exactOfMath(x, y float64, n int) [29]float64 {
	fraction, exponent := math.Frexp(x)
	whole, rest := math.Modf(x)
	_, sign := math.Lgamma(x)
	return [...]float64{
		math.Abs(x), math.Ceil(x), math.Copysign(x, y), math.Dim(x, y), math.FMA(x, y, 1), math.Floor(x), fraction, float64(exponent),
		float64(math.Ilogb(x)), math.Inf(n), truth(math.IsInf(x, n)), truth(math.IsNaN(x)), math.Ldexp(x, n), math.Logb(x),
		math.Max(x, y), math.Min(x, y), math.Mod(x, y), whole, rest, math.Nextafter(x, y), float64(math.Nextafter32(float32(x), float32(y))),
		math.Pow10(n), math.Remainder(x, y), math.Round(x), math.RoundToEven(x), truth(math.Signbit(x)), math.Sqrt(x), math.Trunc(x),
		float64(sign),
	}
}

// roundedOfMath calls the others.
func roundedOfMath(x, y float64, n int) [35]float64 {
	logGamma, _ := math.Lgamma(x)
	sin, cos := math.Sincos(x)
	return [...]float64{
		math.Acos(x), math.Acosh(x), math.Asin(x), math.Asinh(x), math.Atan(x), math.Atan2(x, y), math.Atanh(x), math.Cbrt(x),
		math.Cos(x), math.Cosh(x), math.Erf(x), math.Erfc(x), math.Erfcinv(x), math.Erfinv(x), math.Exp(x), math.Exp2(x), math.Expm1(x),
		math.Gamma(x), math.Hypot(x, y), math.J0(x), math.J1(x), math.Jn(n%40, x), logGamma, math.Log(x), math.Log10(x), math.Log1p(x),
		math.Log2(x), math.Pow(x, y), math.Sin(x), sin + cos, math.Sinh(x), math.Tan(x) + math.Tanh(x), math.Y0(x), math.Y1(x), math.Yn(n%40, x),
	}
}

func constantsOfMath() [16]float64 {
	return [...]float64{
		math.E, math.Pi, math.Phi, math.Sqrt2, math.SqrtE, math.SqrtPi, math.SqrtPhi, math.Ln2, math.Log2E, math.Ln10, math.Log10E,
		math.MaxFloat32 * math.SmallestNonzeroFloat32, math.MaxFloat64 * math.SmallestNonzeroFloat64,
		math.MaxInt%1009 + math.MaxInt8 + math.MaxInt16 + math.MaxInt32 + math.MaxInt64%1013,
		math.MinInt%1009 + math.MinInt8 + math.MinInt16 + math.MinInt32 + math.MinInt64%1013,
		math.MaxUint%1009 + math.MaxUint8 + math.MaxUint16 + math.MaxUint32 + math.MaxUint64%1013,
	}
}

// oneOfCmplx calls a function of package cmplx, by its place in cmplxNames.
func oneOfCmplx(which int, z, w complex128) complex128 {
	switch which {
	case 0:
		return cmplx.Acos(z)
	case 1:
		return cmplx.Acosh(z)
	case 2:
		return cmplx.Asin(z)
	case 3:
		return cmplx.Asinh(z)
	case 4:
		return cmplx.Atan(z)
	case 5:
		return cmplx.Atanh(z)
	case 6:
		return cmplx.Conj(z)
	case 7:
		return cmplx.Cos(z)
	case 8:
		return cmplx.Cosh(z)
	case 9:
		return cmplx.Cot(z)
	case 10:
		return cmplx.Exp(z)
	case 11:
		return cmplx.Log(z)
	case 12:
		return cmplx.Log10(z)
	case 13:
		return complex(cmplx.Polar(z))
	case 14:
		return cmplx.Pow(z, w)
	case 15:
		return cmplx.Rect(real(z), imag(z))
	case 16:
		return cmplx.Sin(z)
	case 17:
		return cmplx.Sinh(z)
	case 18:
		return cmplx.Sqrt(z)
	case 19:
		return cmplx.Tan(z)
	case 20:
		return cmplx.Tanh(z)
	}
	return complex(truth(cmplx.IsInf(z))+2*truth(cmplx.IsNaN(z)), truth(cmplx.IsInf(cmplx.Inf()) && cmplx.IsNaN(cmplx.NaN())))
}

var cmplxNames = []string{
	"Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Conj", "Cos", "Cosh", "Cot", "Exp", "Log", "Log10", "Polar", "Pow", "Rect",
	"Sin", "Sinh", "Sqrt", "Tan", "Tanh", "IsInf and IsNaN",
}

func operators[C complex64 | complex128](x, y C) [7]C {
	z := x
	z *= 2 - 1i
	z++
	equal := C(0)
	if x == y || -x != +y && x == 0 {
		equal = 1i
	}
	return [...]C{x + y, x - y, x * y, x / y, -x, z, equal}
}
