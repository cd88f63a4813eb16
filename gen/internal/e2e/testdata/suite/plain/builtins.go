// Package plain holds the funcs of some specs, word for word, so that the Go
// compiler says what they mean. This file gives them the built-ins, written
// without any of kerngen's own code.
package plain

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
	"unsafe"
)

// N is the size that tests give to the kernels of values.yaml.
const N = 5

func where[V any](c bool, a, b V) V {
	if c {
		return a
	}
	return b
}

func abs[V integer | float](x V) V {
	if x <= 0 {
		return 0 - x
	}
	return x
}

func sqrt[F float](x F) F     { return F(math.Sqrt(float64(x))) }
func floor[F float](x F) F    { return F(math.Floor(float64(x))) }
func ceil[F float](x F) F     { return F(math.Ceil(float64(x))) }
func round[F float](x F) F    { return F(math.Round(float64(x))) }
func trunc[F float](x F) F    { return F(math.Trunc(float64(x))) }
func inf[F float]() F         { return F(math.Inf(1)) }
func isnan[F float](x F) bool { return math.IsNaN(float64(x)) }

func toFloat16(x float32) float32  { return nearest(x, 11, 16) }
func toBFloat16(x float32) float32 { return nearest(x, 8, 128) }
func toTFloat32(x float32) float32 { return nearest(x, 11, 128) }

// The built-ins that round, for tests outside this package.
var (
	ToFloat16  = toFloat16
	ToBFloat16 = toBFloat16
	ToTFloat32 = toTFloat32
)

// nearest rounds to a format with so many significant bits, whose normal numbers lie from 2^(2-top) to below 2^top.
func nearest(x float32, digits, top int) float32 {
	_, exponent := math.Frexp(float64(x))
	unit := math.Ldexp(1, max(exponent, 3-top)-digits)
	rounded := math.RoundToEven(float64(x)/unit) * unit
	if math.Abs(rounded) >= math.Ldexp(1, top) {
		rounded *= math.Inf(1)
	}
	return float32(rounded)
}

var (
	float32bits, float32frombits = math.Float32bits, math.Float32frombits
	float64bits, float64frombits = math.Float64bits, math.Float64frombits
)

func fma[F float](x, y, z F) F {
	wide := math.FMA(float64(x), float64(y), float64(z))
	if unsafe.Sizeof(x) == 8 || wide == 0 || math.IsNaN(wide) || math.IsInf(wide, 0) {
		return F(wide)
	}
	exact := big.NewFloat(float64(x) * float64(y)).SetPrec(1000)
	rounded, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
	return F(rounded)
}

func digits[I integer](x I) string {
	return fmt.Sprintf("%064b", uint64(x))[64-8*unsafe.Sizeof(x):]
}

func onesCount[I integer](x I) int    { return strings.Count(digits(x), "1") }
func leadingZeros[I integer](x I) int { return strings.Index(digits(x)+"1", "1") }
func trailingZeros[I integer](x I) int {
	return len(digits(x)) - len(strings.TrimRight(digits(x), "0"))
}

// sorted is an insertion sort.
func sorted[A any](array A) A {
	v := reflect.ValueOf(&array).Elem()
	swap := reflect.Swapper(v.Slice(0, v.Len()).Interface())
	for end := range v.Len() {
		for i := end; i > 0 && less(v.Index(i), v.Index(i-1)); i-- {
			swap(i, i-1)
		}
	}
	return array
}

// less puts NaN first, and -0 before 0.
func less(a, b reflect.Value) bool {
	switch {
	case a.CanInt():
		return a.Int() < b.Int()
	case a.CanUint():
		return a.Uint() < b.Uint()
	}
	x, y := a.Float(), b.Float()
	return cmp.Less(x, y) || x == y && math.Signbit(x) && !math.Signbit(y)
}
