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

func TestAuditSaxpy(t *testing.T) { gputest.BothFloats(t, auditSaxpy[float32], auditSaxpy[float64]) }

func auditSaxpy[T float](t *testing.T) {
	eachDataset(t, []int{9}, func(x []T) func(*testing.T, *gpu.Device, string) {
		const a = 1.3
		y := gputest.Make(len(x), func(i int) T { return -x[i] * T(i%3) * (a / 2) })
		want := gputest.Make(len(x), func(i int) wanted { return itself(exactly(T(a)).times(exactly(x[i])).plus(exactly(y[i]))) })
		return func(t *testing.T, dev *gpu.Device, name string) {
			out := gputest.Upload(t, dev, y)
			gputest.Must(t, generated.Saxpy(dev, a, gputest.Upload(t, dev, x), out))
			audit(t, name, out, 1, want...)
		}
	})
}

func TestAuditGelu(t *testing.T) {
	inf := float32(math.Inf(1))
	x := append(gputest.Make(400, func(i int) float32 { return float32(i-220) / 20 }),
		-1e9, -inf, inf, inf-inf, 3e38, -3e38, 1e20, 1e-30, -1e-30, 1e-44, -25)
	want := gputest.Make(len(x), func(i int) wanted {
		v := max(float64(x[i]), -100)
		power := 2 * math.Sqrt(2/math.Pi) * (v + 0.044715*v*v*v)
		value := exactly(v / (1 + math.Exp(-power)))
		// Below 0, the rounding of x itself moves the result by this many times its own.
		return wanted{value, value.abs().times(exactly(max(1, -power/4)))}
	})
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		y := gputest.Upload(t, dev, make([]float32, len(x)))
		gputest.Must(t, generated.BiasGelu(dev, gputest.Upload(t, dev, x), y, y))
		audit(t, "gelu", y, 16, want...)
	})
}

func TestAuditRows(t *testing.T) {
	const n = 50
	scale, shift := gputest.Random[float32](2, n), make([]float32, n)
	for i := range n / 2 { // these bring back what has left the range
		scale[2*i] *= []float32{1e30, 1e-30, 3e37}[i%3]
	}
	eachDataset(t, []int{n}, func(values []float32) func(*testing.T, *gpu.Device, string) {
		x, count := allExactly(values), exactly(float64(n))
		mean := sumOver(n, func(i int) number { return x[i] }).value
		centred := gputest.Make(n, func(i int) number { return x[i].times(count).minus(mean).over(count) })
		normalised := func(v []number, epsilon float32, errsAsRow bool) []wanted {
			squares := sumOver(n, func(i int) number { return v[i].times(v[i]) }).value.over(count)
			root := squares.plus(exactly(epsilon)).root()
			return gputest.Make(n, func(i int) wanted {
				w := itself(v[i].over(root).times(exactly(scale[i])))
				if errsAsRow { // a value near the mean is as far off as any other
					w.size = w.size.plus(squares.root().over(root).times(exactly(scale[i]).abs()))
				}
				return w
			})
		}
		peak, total := float64(slices.Max(values)), 0.0
		weight := func(v float32) float64 {
			return map[bool]float64{false: math.Exp(float64(v) - peak), true: 1}[v > math.MaxFloat32]
		}
		for _, v := range values {
			total += weight(v)
		}
		softmax := gputest.Make(n, func(i int) wanted { return itself(exactly(weight(values[i]) / total)) })
		return func(t *testing.T, dev *gpu.Device, name string) {
			in, y := gputest.Upload(t, dev, values), gputest.Output[float32](t, dev, n, 0)
			gain, offset := gputest.Upload(t, dev, scale), gputest.Upload(t, dev, shift)
			for _, epsilon := range []float32{0, 1e-5, 1e30} {
				gputest.Must(t, generated.LayerNorm(dev, n, epsilon, in, gain, offset, y))
				audit(t, fmt.Sprint(name, ": layer norm with ", epsilon), y, 16, normalised(centred, epsilon, true)...)
				gputest.Must(t, generated.RMSNorm(dev, n, epsilon, in, gain, y))
				audit(t, fmt.Sprint(name, ": RMS norm with ", epsilon), y, 16, normalised(x, epsilon, false)...)
			}
			gputest.Must(t, generated.Softmax(dev, n, in, y))
			audit(t, name+": softmax", y, 16, softmax...)
		}
	})
}

func TestAuditLaplacians(t *testing.T) {
	gputest.BothFloats(t, auditLaplacians[float32], auditLaplacians[float64])
}

func auditLaplacians[T float](t *testing.T) {
	const planes, rows, cols, rate = 9, 3, 5, 0.125
	eachDataset(t, []int{planes * rows * cols}, func(values []T) func(*testing.T, *gpu.Device, string) {
		x := allExactly(values)
		flows := func(extents ...int) []wanted {
			return gputest.Make(len(x), func(i int) wanted {
				flow, stride := zero, 1
				for _, extent := range slices.Backward(extents) {
					at := i / stride % extent
					flow = flow.add(x[i-min(at, 1)*stride].minus(x[i])).add(x[i+min(extent-1-at, 1)*stride].minus(x[i]))
					stride *= extent
				}
				return flow
			})
		}
		flat, deep, residual := flows(planes*rows, cols), flows(planes, rows, cols), zero
		heated := gputest.Make(len(x), func(i int) wanted {
			change := wanted{deep[i].value.times(exactly(rate)), deep[i].size.times(exactly(rate))}
			residual = wanted{exactly(max(residual.value.rounded(), change.value.abs().rounded())), exactly(max(residual.size.rounded(), change.size.rounded()))}
			return change.add(x[i])
		})
		return func(t *testing.T, dev *gpu.Device, name string) {
			in, y, largest := gputest.Upload(t, dev, values), gputest.Output[T](t, dev, len(x), 0), gputest.Output[T](t, dev, 1, 0)
			gputest.Must(t, generated.Laplacian2D(dev, planes*rows, cols, in, y))
			audit(t, name+": 2-D", y, 4, flat...)
			gputest.Must(t, generated.Laplacian3D(dev, planes, rows, cols, in, y))
			audit(t, name+": 3-D", y, 4, deep...)
			gputest.Must(t, generated.HeatStep(dev, planes, rows, cols, rate, in, y, largest))
			audit(t, name+": heat", y, 4, heated...)
			audit(t, name+": residual", largest, 4, residual)
			gputest.Must(t, generated.HeatStep(dev, 0, rows, cols, rate, in.Slice(0, 0), y.Slice(0, 0), largest))
			audit(t, "the residual of nothing", largest, 0, zero)
		}
	})
}

func TestAuditConvolve(t *testing.T) {
	const rows, cols = 17, 4
	weights := []float32{1, 2, 1, 2, -12, 2, 1, 2, 1}
	eachDataset(t, []int{rows * cols}, func(values []float32) func(*testing.T, *gpu.Device, string) {
		want := gputest.Make(len(values), func(i int) wanted {
			return sumOver(9, func(k int) number {
				row, col := min(max(i/cols+k/3-1, 0), rows-1), min(max(i%cols+k%3-1, 0), cols-1)
				return exactly(weights[k]).times(exactly(values[row*cols+col]))
			})
		})
		return func(t *testing.T, dev *gpu.Device, name string) {
			y := gputest.Output[float32](t, dev, len(values), 0)
			gputest.Must(t, generated.Convolve(dev, 1, rows, cols, gputest.Upload(t, dev, values), gputest.Upload(t, dev, weights), y))
			audit(t, name, y, 8, want...)
		}
	})
}

// Added one by one, so many like terms would be a hundred times as far off.
func TestWideConvolutionKeepsItsDigits(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const radius, terms, tenth = 64, 129 * 129, float32(0.1)
		y := gputest.Output[float32](t, dev, 1, 0)
		x, w := gputest.Upload(t, dev, []float32{1}), gputest.Upload(t, dev, slices.Repeat([]float32{tenth}, terms))
		gputest.Must(t, generated.Convolve(dev, radius, 1, 1, x, w, y))
		gputest.Near(t, y, []float64{terms * float64(tenth)}, gputest.Tolerance{Rel: 64 * 0x1p-24})
	})
}

func TestAuditSolve(t *testing.T) { gputest.BothFloats(t, auditSolve[float32], auditSolve[float64]) }

// Scaling a row, or the solution, by a power of two changes nothing else.
func auditSolve[T float](t *testing.T) {
	const n = 6
	_, least, greatest := gputest.Limits[T]()
	_, top := math.Frexp(greatest)
	huge, tiny := math.Ldexp(1, top-6), least*0x1p10
	matrix := gputest.Make(n*n, func(i int) float64 { return float64(i*i%7 - 3 + 20*(1-min(1, (i+n-1-i/n)%n))) })
	solution := []float64{1, -1, 0.5, 1, -0.25, 1}
	var a, b []T
	var want []wanted
	for _, c := range []struct {
		rows  [n]float64
		scale float64
	}{
		{[n]float64{huge, huge, huge, huge, huge, huge}, 1},
		{[n]float64{tiny, tiny, tiny, tiny, tiny, tiny}, 1},
		{[n]float64{huge, tiny, 1, 0x1p40, 0x1p-40, 1}, 1},
		{[n]float64{0x1p-9, 0x1p-9, 0x1p-9, tiny, tiny, tiny}, huge * 32},
		{[n]float64{huge, 1, 1, 1, 1, huge}, tiny * 0x1p30},
	} {
		for i, row := range slices.Collect(slices.Chunk(matrix, n)) {
			sum := 0.0
			for j, v := range row {
				a, sum = append(a, T(v*c.rows[i])), sum+v*solution[j]
			}
			b, want = append(b, T(sum*(c.rows[i]*c.scale))), append(want, wanted{exactly(solution[i] * c.scale), exactly(c.scale)})
		}
	}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		x := gputest.Output[T](t, dev, len(b), 0)
		gputest.Must(t, generated.Solve(dev, n, gputest.Upload(t, dev, a), gputest.Upload(t, dev, b), x))
		audit(t, "solve", x, 16, want...)
	})
}
