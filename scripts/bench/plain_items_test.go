//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

// overFloats is a rival that reads x and may write y, which is as long.
func overFloats(name string, kernel func(q gpu.Queue, x, y *gpu.Buffer[float32]) error, plain func(x, y []float32)) rival {
	return rival{name, func(s *setting) (func() error, func()) {
		x, y, result := upload(s, s.floats(0)), alloc[float32](s, s.n), make([]float32, s.n)
		return func() error { return kernel(s.dev, x, y) }, func() { plain(s.floats(0), result) }
	}}
}

// beside sets a workload against plain Go of the same shape.
func beside(name string, setUp func(*setting) trial, plain func(x, y []float32)) rival {
	return rival{name, func(s *setting) (func() error, func()) {
		result := make([]float32, s.n)
		return setUp(s).run, func() { plain(s.floats(0), result) }
	}}
}

var itemRivals = []rival{
	overFloats("vector_add", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error { return generated.VectorAdd(q, x, x, y) }, func(x, y []float32) {
		for i, v := range x {
			y[i] = v + x[i]
		}
	}),
	overFloats("gelu", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error { return generated.BiasGelu(q, x, x, y) }, func(x, y []float32) {
		for i := range x {
			v := x[i] + x[i]
			y[i] = 0.5 * v * (1 + float32(math.Tanh(float64(0.7978846*(v+0.044715*v*v*v)))))
		}
	}),
	beside("batch_saxpy", batchSaxpy, func(x, y []float32) {
		for i, v := range x[:len(x)/4] {
			y[i] += 0.5 * v
		}
	}),
	{"gather", func(s *setting) (func() error, func()) {
		places, result := random(s.n, 0, func(r *rand.Rand) int64 { return r.Int64N(1 << 14) }), make([]float32, s.n)
		table, at, y := upload(s, s.floats(0)), upload(s, places), alloc[float32](s, s.n)
		return func() error { return generated.Gather(s.dev, table, at, y) }, func() {
			table := s.floats(0)
			for i, at := range places {
				result[i] = table[at]
			}
		}
	}},
	beside("sort_rows_16", func(s *setting) trial { return rowSort(s, 16) }, func(x, y []float32) {
		for row := range slices.Chunk(y[:copy(y, x[:len(x)/4])], 16) {
			slices.Sort(row)
		}
	}),
	softmaxRival(37),
	softmaxRival(4096),
	overFloats("layer_norm", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error {
		return generated.LayerNorm(q, 1024, 1e-5, x, x.Slice(0, 1024), x.Slice(1024, 2048), y)
	}, func(x, y []float32) {
		for at := 0; at < len(x); at += 1024 {
			row := x[at:][:1024]
			mean, squares := total(row)/1024, float32(0)
			for _, v := range row {
				squares += (v - mean) * (v - mean)
			}
			factor := float32(1 / math.Sqrt(float64(squares/1024+1e-5)))
			for i, v := range row {
				y[at+i] = (v-mean)*factor*x[i] + x[1024+i]
			}
		}
	}),
	overFloats("rms_norm", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error {
		return generated.RMSNorm(q, 1024, 1e-5, x, x.Slice(0, 1024), y)
	}, func(x, y []float32) {
		for at := 0; at < len(x); at += 1024 {
			row := x[at:][:1024]
			factor := float32(1 / math.Sqrt(float64(product(row, row)/1024+1e-5)))
			for i, v := range row {
				y[at+i] = v * factor * x[i]
			}
		}
	}),
}

func softmaxRival(width int) rival {
	return beside(fmt.Sprint("softmax_", width), func(s *setting) trial { return softmax[float32](s, width) }, func(x, y []float32) {
		for at := 0; at+width <= len(x); at += width {
			row, result := x[at:][:width], y[at:][:width]
			peak, sum := slices.Max(row), float32(0)
			for i, v := range row {
				result[i] = float32(math.Exp(float64(v - peak)))
				sum += result[i]
			}
			for i := range result {
				result[i] /= sum
			}
		}
	})
}

func product(x, y []float32) (total float32) {
	for i, v := range x {
		total += v * y[i]
	}
	return total
}

var foldRivals = []rival{
	overFloats("dot", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error { return generated.Dot(q, x, x, y.Slice(0, 1)) },
		func(x, y []float32) { y[0] = product(x, x) }),
	overFloats("norm_l2", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error { return generated.NormL2(q, x, y.Slice(0, 1)) },
		func(x, y []float32) { y[0] = float32(math.Sqrt(float64(product(x, x)))) }),
	overFloats("extremes", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error {
		return generated.Extremes(q, x, y.Slice(0, 1), y.Slice(1, 2))
	}, func(x, y []float32) { y[0], y[1] = slices.Min(x), slices.Max(x) }),
	overFloats("mean_variance", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error {
		return generated.MeanVariance(q, x, y.Slice(0, 1), y.Slice(1, 2))
	}, func(x, y []float32) {
		mean, squares := total(x)/float32(len(x)), float32(0)
		for _, v := range x {
			squares += (v - mean) * (v - mean)
		}
		y[0], y[1] = mean, squares/float32(len(x))
	}),
	beside("argmax", argmax, func(x, y []float32) {
		at, best := 0, x[0]
		for i, v := range x {
			if v > best {
				at, best = i, v
			}
		}
		y[0] = float32(at)
	}),
	beside("compact", compact, func(x, y []float32) {
		y = y[:0]
		for _, v := range x {
			if v > 0 {
				y = append(y, v)
			}
		}
		sink = y[0]
	}),
	overFloats("column_sums", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error {
		return generated.ColumnSums(q, 1024, x, y.Slice(0, 1024))
	}, func(x, y []float32) {
		clear(y[:1024])
		for row := range slices.Chunk(x, 1024) {
			for i, v := range row {
				y[i] += v
			}
		}
	}),
	{"histogram", func(s *setting) (func() error, func()) {
		x, counts := random(s.n, 0, (*rand.Rand).Float32), make([]uint32, 256)
		return histogram(s, (*rand.Rand).Float32).run, func() {
			for _, v := range x {
				if v >= 0 && v < 1 {
					counts[int(v*float32(len(counts)))]++
				}
			}
		}
	}},
}

// eachLine calls work with the rows above, at and below each of a square image, whose edges repeat.
func eachLine(x, y []float32, work func(above, line, below, result []float32)) {
	n := side(len(x))
	for row := range n {
		work(x[max(row-1, 0)*n:][:n], x[row*n:][:n], x[min(row+1, n-1)*n:][:n], y[row*n:][:n])
	}
}

var gridRivals = []rival{
	beside("transpose", transpose, func(x, y []float32) {
		n := side(len(x))
		for row := range n {
			for col, v := range x[row*n:][:n] {
				y[col*n+row] = v
			}
		}
	}),
	overFloats("laplacian", func(q gpu.Queue, x, y *gpu.Buffer[float32]) error {
		return generated.Laplacian2D(q, side(x.Len()), side(x.Len()), x, y)
	}, func(x, y []float32) {
		eachLine(x, y, func(above, line, below, result []float32) {
			for i, v := range line {
				result[i] = above[i] + below[i] + line[max(i-1, 0)] + line[min(i+1, len(line)-1)] - 4*v
			}
		})
	}),
	beside("median", squareMedian, func(x, y []float32) {
		eachLine(x, y, func(above, line, below, result []float32) {
			for i := range line {
				left, right := max(i-1, 0), min(i+1, len(line)-1)
				window := [...]float32{above[left], above[i], above[right], line[left], line[i], line[right], below[left], below[i], below[right]}
				slices.Sort(window[:])
				result[i] = window[4]
			}
		})
	}),
	beside("conv5x5", func(s *setting) trial { return convolve(s, 5) }, func(x, y []float32) {
		n := side(len(x))
		for pixel := range y {
			var sum float32
			for i := range 5 {
				line := x[min(max(pixel/n+i-2, 0), n-1)*n:][:n]
				for j, weight := range x[5*i:][:5] {
					sum += weight * line[min(max(pixel%n+j-2, 0), n-1)]
				}
			}
			y[pixel] = sum
		}
	}),
	productRival("matvec", 1, 2048, 2048, 1),
	productRival("matmul_4x4", 1<<18, 4, 4, 4),
	productRival("matmul_256", 1, 256, 256, 256),
}

func productRival(name string, count, m, k, n int) rival {
	return beside(name, func(s *setting) trial { return matmul[float32](s, count, m, k, n) }, func(x, y []float32) {
		for item := range count {
			a, b, c := x[item*m*k:], x[item*k*n:], y[item*m*n:]
			for i := range m {
				for j := range n {
					var sum float32
					for inner, v := range a[i*k:][:k] {
						sum += v * b[inner*n+j]
					}
					c[i*n+j] = sum
				}
			}
		}
	})
}
