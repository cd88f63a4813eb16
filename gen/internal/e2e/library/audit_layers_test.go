package library

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// eachLayer gives rows, k and n that take each plan in turn. Any OpenCL CPU, which is slow to compile, gets the first few.
func eachLayer(t *testing.T, few int, test func(t *testing.T, dev *gpu.Device, rows, k, n int)) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		shapes := [][3]int{{5, 8, 7}, {70, 128, 67}, {3, 128, 67}, {3, 8192, 72}, {300, 8192, 72}, {2100, 128, 264}}
		if dev.Info().ID == "go" {
			shapes = shapes[:2]
		} else if !gputest.IsGPU(dev) {
			shapes = shapes[:few]
		}
		for _, s := range shapes {
			t.Run(fmt.Sprint(s), func(t *testing.T) { test(t, dev, s[0], s[1], s[2]) })
		}
	})
}

// atEnds makes rows of k, each with a value at its first and last places and zeros between.
func atEnds(rows, k int, value func(row int) float64) []float64 {
	all := make([]float64, rows*k)
	for row := range rows {
		all[row*k], all[row*k+k-1] = value(row), value(row)
	}
	return all
}

// cycle gives the values in turn.
func cycle(values ...float64) func(int) float64 {
	return func(i int) float64 { return values[i%len(values)] }
}

// The products are as large as 3.5·2¹²⁸. The bias brings some back, and pushes others out.
var (
	layerInput  = cycle(0x1p126, 1, -0x1p126, 0)
	layerWeight = cycle(2, 3, -3, 7, 1, 1, 7)
	layerBias   = cycle(-0x1p127, -0x1.8p127, 0x1.4p127, -0x1p127, 0x1p127, 3, math.Inf(-1))
)

func layerOutputs[T gpu.Element](rows, n int) []T {
	return rounded[T](gputest.Make(rows*n, func(i int) float64 { return 2*layerInput(i/n)*layerWeight(i%n) + layerBias(i%n) }))
}

func auditLinear[T gpu.BFloat16 | float32](t *testing.T, dev *gpu.Device, rows, k, n int) {
	w := gputest.Make(k*n, func(i int) float64 { return layerWeight(i % n) })
	gputest.Must(t, generated.Linear(dev, k, n, gputest.Upload(t, dev, rounded[T](atEnds(rows, k, layerInput))), gputest.Upload(t, dev, rounded[T](w)),
		gputest.Upload(t, dev, rounded[T](gputest.Make(n, layerBias))), gputest.Expect(t, dev, layerOutputs[T](rows, n), 0)))
}

func TestAuditLinear(t *testing.T)         { eachLayer(t, 2, auditLinear[float32]) }
func TestAuditLinearBFloat16(t *testing.T) { eachLayer(t, 0, auditLinear[gpu.BFloat16]) }

func TestAuditLinearInt4(t *testing.T) {
	eachLayer(t, 0, func(t *testing.T, dev *gpu.Device, rows, k, n int) {
		upload := func(values []float64) *gpu.Buffer[gpu.BFloat16] {
			return gputest.Upload(t, dev, rounded[gpu.BFloat16](values))
		}
		ones := gputest.Upload(t, dev, slices.Repeat([]uint8{0x11}, n*k/2))
		gputest.Must(t, generated.LinearInt4(dev, k, n, k, upload(atEnds(rows, k, layerInput)), ones, upload(gputest.Make(n, layerWeight)),
			upload(gputest.Make(n, layerBias)), gputest.Expect(t, dev, layerOutputs[gpu.BFloat16](rows, n), 0)))
	})
}

// Each factor of a row meets each of a column. The longest sums come within 2¹⁴ of the range of int32.
func TestAuditLinearInt8(t *testing.T) {
	factors := []float64{0x1p127, -0x1p100, 0x1.8p96, 0x1.8p63, 0x1p50, 1, 0, 0x1p-100, -0x1p-120, 0x1p-149}
	biases := []float64{0, -0x1.8p127, 1}
	rows, n := 2*len(factors), len(factors)*len(biases)
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, k := range []int{2, 131071} {
			if k > 2 && dev.Info().ID != "go" && !gputest.IsGPU(dev) {
				break
			}
			x := gputest.Make(rows*k, func(i int) int8 { return int8(-128 * (i / k / len(factors))) })
			upload := func(length int, values []float64) *gpu.Buffer[float32] {
				return gputest.Upload(t, dev, rounded[float32](gputest.Make(length, cycle(values...))))
			}
			y := gputest.Output[float32](t, dev, rows*n, 0)
			gputest.Must(t, generated.LinearInt8(dev, k, n, gputest.Upload(t, dev, x), upload(rows, factors),
				gputest.Upload(t, dev, slices.Repeat([]int8{-128}, n*k)), upload(n, factors), upload(n, biases), y))
			want := gputest.Make(rows*n, func(i int) float64 {
				sum := -128 * float64(k) * float64(x[i/n*k])
				return float64(float32(sum*cycle(factors...)(i/n)*cycle(factors...)(i%n) + cycle(biases...)(i%n)))
			})
			gputest.Near(t, y, want, gputest.Tolerance{Rel: 0x1p-22, Abs: 0x1p-148})
		}
	})
}

// Either product may overflow or underflow, and the gate's exponential underflow, where the other makes up for it.
func TestAuditSwiGLU(t *testing.T) {
	input := cycle(0x1p100, 0x1p64, 1, 0x1.2p-60, -0x1p-20)
	gates := cycle(0x1p40, -0x1p40, 0x1p-130, 0, -75*0x1p-100, -125*0x1p-100, -75*0x1p-64, 0x1p120, 0x1.3p-89)
	ups := cycle(0x1p-130, 0, 0x1p40, -0x1p120, 0x1p62, 0x1p-100, 0x1p20, -1)
	eachLayer(t, 1, func(t *testing.T, dev *gpu.Device, rows, k, n int) {
		upload := func(rows int, value func(int) float64) *gpu.Buffer[gpu.BFloat16] {
			return gputest.Upload(t, dev, rounded[gpu.BFloat16](atEnds(rows, k, value)))
		}
		y := gputest.Output[gpu.BFloat16](t, dev, rows*n, 0)
		gputest.Must(t, generated.SwiGLU(dev, k, n, upload(rows, input), upload(n, gates), upload(n, ups), y))
		want := gputest.Make(rows*n, func(i int) float64 {
			g, u := 2*input(i/n)*gates(i%n), 2*input(i/n)*ups(i%n)
			return gputest.ToFloat(gputest.FromFloat[gpu.BFloat16](g / (1 + math.Exp(-g)) * u))
		})
		gputest.Near(t, y, want, gputest.Tolerance{Rel: 0x1p-7, Abs: 0x1p-133})
	})
}
