package library

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// The audits hold each function to arithmetic with no rounding and no limit to its range, on data that is hard for floats.

type float interface{ float32 | float64 }

// A number is exact, or NaN if it is nil. It may be infinite.
type number struct{ *big.Float }

func exactly[T float](x T) number {
	if math.IsNaN(float64(x)) {
		return number{}
	}
	return number{big.NewFloat(float64(x))}
}

func (a number) with(op func(z, a, b *big.Float) *big.Float, b number, digits uint) (result number) {
	if a.Float == nil || b.Float == nil {
		return number{}
	}
	defer func() { // as for Inf - Inf
		if r := recover(); r != nil {
			_ = r.(big.ErrNaN)
		}
	}()
	return number{op(new(big.Float).SetPrec(digits), a.Float, b.Float)}
}

// allDigits span the products of any two float64 values.
const allDigits = 4400

func (a number) plus(b number) number  { return a.with((*big.Float).Add, b, allDigits) }
func (a number) minus(b number) number { return a.with((*big.Float).Sub, b, allDigits) }
func (a number) times(b number) number { return a.with((*big.Float).Mul, b, allDigits) }
func (a number) over(b number) number  { return a.with((*big.Float).Quo, b, 256) }

func square(a number) number { return a.with((*big.Float).Mul, a, allDigits) }

func (a number) abs() number {
	return a.with(func(z, a, _ *big.Float) *big.Float { return z.Abs(a) }, a, 64)
}

func (a number) root() number {
	return a.with(func(z, a, _ *big.Float) *big.Float { return z.Sqrt(a) }, a, 128)
}

func (a number) rounded() float64 {
	if a.Float == nil {
		return math.NaN()
	}
	x, _ := a.Float64()
	return x
}

// A wanted result may be off by some roundings at its size.
type wanted struct{ value, size number }

func itself(value number) wanted { return wanted{value, value.abs()} }

// add adds a term. A sum's size is that of all its terms, as no order of adding does better.
func (w wanted) add(term number) wanted { return wanted{w.value.plus(term), w.size.plus(term.abs())} }

var zero = itself(exactly(0.0))

func sumOver(n int, term func(i int) number) wanted {
	total := zero
	for i := range n {
		total = total.add(term(i))
	}
	return total
}

// audit checks a buffer. What does not fit T must be infinite.
func audit[T float](t *testing.T, what string, b *gpu.Buffer[T], roundings float64, want ...wanted) {
	t.Helper()
	unit, least, _ := gputest.Limits[T]()
	for i, got := range gputest.Download(t, b) {
		value := want[i].value
		allowed := want[i].size.times(exactly(roundings * unit)).plus(exactly(roundings * least))
		off := exactly(got).minus(value).abs().minus(allowed)
		isFinite := off.Float != nil && !allowed.IsInf()
		if nearest := T(value.rounded()); got != nearest && !gputest.Same(got, nearest) && (!isFinite || off.Sign() > 0) {
			t.Errorf("%s: element %d is %v, want %v", what, i, got, value.rounded())
			return
		}
	}
}

type dataset[T float] struct {
	name   string
	values []T
}

// hardData returns sets of n values.
func hardData[T float](n int) (sets []dataset[T]) {
	unit, least, greatest := gputest.Limits[T]()
	noise := gputest.Random[float64](7, n)
	add := func(name string, value func(i int) float64) {
		sets = append(sets, dataset[T]{name, gputest.Make(n, func(i int) T { return T(value(i)) })})
	}
	for _, s := range []struct {
		name  string
		scale float64
	}{
		{"plain", 1}, {"greatest", greatest}, {"huge", greatest / 1024}, {"squares overflow", math.Sqrt(greatest) * 1.5},
		{"squares underflow", math.Sqrt(least) * 8}, {"tiny", least / unit * 0x1p30}, {"barely normal", least / unit * 100},
		{"subnormal", least * 100},
	} {
		add(s.name, func(i int) float64 { return s.scale * noise[i] })
		add(s.name+", constant", func(int) float64 { return s.scale * 0.7 })
		add(s.name+", close together", func(i int) float64 { return s.scale * 0.7 * (1 + noise[i]*unit*64) })
	}
	add("all magnitudes", func(i int) float64 { return noise[i] * math.Pow(greatest, 1-float64(i%7)/3) })
	add("zeros", func(int) float64 { return 0 })
	add("cancelling pairs", func(i int) float64 { return greatest * float64(1-i%2*2) })
	add("cancelling halves", func(i int) float64 { return greatest * math.Copysign(0.9, float64(n/2-i)-0.5) })
	add("up twice, down twice", func(i int) float64 { return greatest * float64(1-(i+1)/2%2*2) })
	for _, at := range slices.Compact([]int{0, n / 2, n - 1}) {
		for _, odd := range []float64{math.Inf(1), math.Inf(-1), math.NaN(), math.Sqrt(greatest) * 4} {
			add(fmt.Sprint(odd, " at ", at), func(i int) float64 { return map[bool]float64{false: noise[i], true: odd}[i == at] })
		}
	}
	add("both infinities", func(i int) float64 { return math.Inf(i%2 - 1) })
	add("an infinity after huge values", func(i int) float64 { return map[bool]float64{false: -greatest, true: math.Inf(1)}[i == n-1] })
	add("NaN after subnormal values", func(i int) float64 { return map[bool]float64{false: least, true: math.NaN()}[i == n-1] })
	return sets
}

// eachDataset works the wanted results of each set out once, and checks them on every device.
func eachDataset[T float](t *testing.T, lengths []int, prepare func(x []T) func(t *testing.T, dev *gpu.Device, name string)) {
	var checks []func(t *testing.T, dev *gpu.Device)
	for _, n := range lengths {
		for _, set := range hardData[T](n) {
			check := prepare(set.values)
			checks = append(checks, func(t *testing.T, dev *gpu.Device) { check(t, dev, fmt.Sprintf("%d values, %s", n, set.name)) })
		}
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, check := range checks {
			check(t, dev)
		}
	})
}

func allExactly[T float](x []T) []number {
	return gputest.Make(len(x), func(i int) number { return exactly(x[i]) })
}
