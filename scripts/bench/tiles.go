package main

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/kerngen/kerngen/generated"
)

var tiled = []workload{
	{"conv5x5", func(s *setting) trial { return convolve(s, 5) }},
	{"median3x3", squareMedian},
	{"heat_step", heatStep},
	{"transpose", transpose},
	{"matmul_4x4", func(s *setting) trial { return matmul[float32](s, s.n/4/16, 4, 4, 4) }},
	{"matmul_16x16", func(s *setting) trial { return matmul[float32](s, s.n/4/256, 16, 16, 16) }},
	{"matvec", func(s *setting) trial { return matmul[float32](s, 1, side(s.n), side(s.n), 1) }},
	{"vecmat", func(s *setting) trial { return matmul[float32](s, 1, 1, side(s.n), side(s.n)) }},
	{"sgemm_4096", func(s *setting) trial { return matmul[float32](s, 1, side(s.n)/4, side(s.n)/4, side(s.n)/4) }},
}

// side is that of the largest square of a power of two with at most n elements.
func side(n int) int { return 1 << ((bits.Len(uint(n)) - 1) / 2) }

// neighbours fills a square window around a pixel, with edges repeated.
func neighbours[T any](window, image []T, cols, pixel, width int) {
	top, left := pixel/cols-width/2, pixel%cols-width/2
	for i := range width {
		row := image[min(max(top+i, 0), len(image)/cols-1)*cols:]
		for j := range width {
			window[i*width+j] = row[min(max(left+j, 0), cols-1)]
		}
	}
}

func convolve(s *setting, width int) trial {
	n := side(s.n) / 2
	image, weights := s.floats(0)[:n*n], s.floats(1)[:width*width]
	x, w, y := upload(s, image), upload(s, weights), alloc[float32](s, n*n)
	return trial{8 * n * n, func() error { return generated.Convolve(s.dev, width/2, n, n, x, w, y) }, func() error {
		return verifyEach(y, n*n, func(pixel int, got []float32) error {
			var space [81]float32
			window := space[:len(weights)]
			neighbours(window, image, n, pixel, width)
			want := 0.0
			for i, v := range window {
				want += float64(v) * float64(weights[i])
			}
			return near(got[0], want, 8e-7*float64(len(weights)))
		})
	}}
}

func squareMedian(s *setting) trial {
	n := side(s.n) / 2
	return median(s, s.floats(0)[:n*n], n)
}

func median[T uint8 | float32](s *setting, image []T, rows int) trial {
	x, y, cols := upload(s, image), alloc[T](s, len(image)), len(image)/rows
	return trial{2 * bytesOf(image), func() error { return generated.Median(s.dev, rows, cols, x, y) }, func() error {
		return verifyEach(y, len(image), func(pixel int, got []T) error {
			var window [9]T
			neighbours(window[:], image, cols, pixel, 3)
			slices.Sort(window[:])
			return equal(got[0], window[4])
		})
	}}
}

func heatStep(s *setting) trial {
	const rate = 0.125
	n := 1 << ((bits.Len(uint(s.n)) - 1) / 3)
	host := s.floats(0)[:n*n*n]
	x, y, residual := upload(s, host), alloc[float32](s, len(host)), alloc[float32](s, 1)
	return trial{8 * len(host), func() error { return generated.HeatStep(s.dev, n, n, n, rate, x, y, residual) }, func() error {
		changes := make([]float32, len(host))
		err := verifyEach(y, len(host), func(cell int, got []float32) error {
			flow := 0.0
			for _, stride := range [...]int{1, n, n * n} {
				at := cell / stride % n
				flow += float64(host[cell-min(at, 1)*stride]) + float64(host[cell+min(n-1-at, 1)*stride]) - 2*float64(host[cell])
			}
			changes[cell] = float32(math.Abs(rate * flow))
			return near(got[0], float64(host[cell])+rate*flow, 2e-6)
		})
		return errors.Join(err, verifyEach(residual, 1, func(_ int, got []float32) error { return near(got[0], float64(slices.Max(changes)), 2e-6) }))
	}}
}

func transpose(s *setting) trial {
	n := side(s.n)
	host := s.floats(0)[:n*n]
	x, y := upload(s, host), alloc[float32](s, n*n)
	return trial{8 * n * n, func() error { return generated.Transpose(s.dev, 1, n, n, x, y) }, func() error {
		return verifyEach(y, n*n, func(i int, got []float32) error { return equal(got[0], host[i%n*n+i/n]) })
	}}
}

func matmul[T float](s *setting, count, m, k, n int) trial {
	count = max(count, 1)
	typedA, hostA, size := stored[T](s.floats(0)[:count*m*k])
	typedB, hostB, _ := stored[T](s.floats(1)[:count*k*n])
	a, b, c := upload(s, typedA), upload(s, typedB), alloc[T](s, count*m*n)
	// A large product is checked in one row of a prime number, which meets every place in a tile.
	every, bytes := 1, size*count*(m*k+k*n+m*n)
	if min(m, n) > 1024 {
		every, bytes = 13, 0 // arithmetic is the limit
	}
	return trial{bytes, func() error { return generated.Matmul(s.dev, m, k, n, a, b, c) }, func() error {
		return verifyEach(c, count*m, func(row int, got []T) (err error) {
			if row%every != 0 {
				return nil
			}
			want := make([]float64, n)
			for i, left := range hostA[row*k:][:k] {
				for j, right := range hostB[(row/m*k+i)*n:][:n] {
					want[j] += float64(left) * float64(right)
				}
			}
			for j := 0; j < n && err == nil; j++ {
				err = nearStored(got[j], want[j], 3e-7*float64(k)+2e-6*math.Sqrt(float64(k)))
			}
			return err
		})
	}}
}
