// Package plain holds the funcs of some specs, word for word, so that the Go
// compiler says what they mean. This file gives them the built-ins, written
// without any of kerngen's own code.
package plain

import (
	"fmt"
	"math"
	"math/big"
	"slices"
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

func sorted(array [N]int32) [N]int32 {
	slices.Sort(array[:])
	return array
}
