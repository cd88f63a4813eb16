package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

var products = []workload{
	{"gemm_bf16", func(s *setting) trial { return gemm(s, s.scaled(4096, 4096, 4096), generated.Gemm[gpu.BFloat16], nil) }},
	{"gemm_odd", func(s *setting) trial { return gemm(s, s.scaled(3001, 1537, 2049), generated.Gemm[gpu.BFloat16], nil) }},
	{"gemm_tf32", func(s *setting) trial { return gemm(s, s.scaled(4096, 4096, 4096), generated.GemmTF32, toTFloat32) }},
	{"gemm_int8", gemmInt8},
	{"gemm_f64", func(s *setting) trial { return gemm(s, s.scaled(4096, 4096, 4096), generated.Gemm[float64], nil) }},
	{"gemm_decode", func(s *setting) trial { return gemm(s, s.scaled(16, 8192, 28672), generated.Gemm[gpu.BFloat16], nil) }},
	{"gemm_swiglu", swiGLU},
	{"gemv_int4", gemvInt4},
}

// A shape is m by k times k by n.
type shape struct{ m, k, n int }

// scaled shrinks the extents as the side of the other workloads shrinks.
func (s *setting) scaled(m, k, n int) shape {
	by := side(1<<28) / side(s.n)
	return shape{max(m/by, 1), max(k/by, 1), max(n/by, 1)}
}

// verifyProduct checks one output in a prime number, which meets every place in a tile.
func verifyProduct[T float](c *gpu.Buffer[T], p shape, want func(m, n int) (value, tolerance float64)) func() error {
	every := map[bool]int{false: 7, true: 1009}[p.m > 16]
	return func() error {
		return verifyEach(c, p.m*p.n, func(i int, got []T) error {
			if i%every != 0 {
				return nil
			}
			value, tolerance := want(i/p.n, i%p.n)
			return nearStored(got[0], value, tolerance)
		})
	}
}

// dot allows for the roundings of a float32 sum of normal values' products.
func dot(a, b []float32, k, stride int) (sum, tolerance float64) {
	for i, v := range a[:k] {
		sum += float64(v) * float64(b[i*stride])
	}
	return sum, 3e-7*float64(k) + 2e-6*math.Sqrt(float64(k))
}

func toTFloat32(x float32) float32 {
	fraction, exponent := math.Frexp(float64(x))
	return float32(math.Ldexp(math.RoundToEven(fraction*0x1p11), exponent-11))
}

func gemm[T float](s *setting, p shape, launch func(q gpu.Queue, m, k, n int, a, b, c *gpu.Buffer[T]) error, round func(float32) float32) trial {
	typedA, hostA, size := stored[T](s.floats(0)[:p.m*p.k])
	typedB, hostB, _ := stored[T](s.floats(1)[:p.k*p.n])
	if round != nil {
		hostA, hostB = mapped(hostA, round), mapped(hostB, round)
	}
	a, b, c, bytes := upload(s, typedA), upload(s, typedB), alloc[T](s, p.m*p.n), 0
	if p.m <= 16 { // else arithmetic is the limit
		bytes = size * (a.Len() + b.Len() + c.Len())
	}
	return trial{bytes, func() error { return launch(s.dev, p.m, p.k, p.n, a, b, c) },
		verifyProduct(c, p, func(m, n int) (float64, float64) {
			sum, tolerance := dot(hostA[m*p.k:], hostB[n:], p.k, p.n)
			if round != nil { // tensor cores truncate the sum after each 8 terms, which only a float32 result shows
				tolerance += float64(p.k) / 8 * 0x1p-24 * math.Abs(sum)
			}
			return sum, tolerance
		})}
}

func gemmInt8(s *setting) trial {
	p := s.scaled(4096, 4096, 4096)
	draw, widen := func(r *rand.Rand) int8 { return int8(r.IntN(100)) }, func(v int8) float32 { return float32(v) }
	bytesX, bytesW := random(p.m*p.k, 0, draw), random(p.n*p.k, 1, draw)
	hostX, hostW, ones := mapped(bytesX, widen), mapped(bytesW, widen), upload(s, slices.Repeat([]float32{1}, p.n))
	x, w, y := upload(s, bytesX), upload(s, bytesW), alloc[float32](s, p.m*p.n)
	return trial{0, func() error { return generated.LinearInt8(s.dev, p.k, p.n, x, ones, w, ones, ones, y) },
		verifyProduct(y, p, func(m, n int) (float64, float64) {
			sum, _ := dot(hostX[m*p.k:], hostW[n*p.k:], p.k, 1)
			return float64(float32(sum) + 1), 0
		})}
}

func swiGLU(s *setting) trial {
	p := s.scaled(4096, 4096, 4096)
	typedX, hostX, _ := stored[gpu.BFloat16](s.floats(0)[:p.m*p.k])
	typedW, hostW, _ := stored[gpu.BFloat16](s.floats(1)[:2*p.n*p.k])
	x, gate, up, y := upload(s, typedX), upload(s, typedW[:p.n*p.k]), upload(s, typedW[p.n*p.k:]), alloc[gpu.BFloat16](s, p.m*p.n)
	return trial{0, func() error { return generated.SwiGLU(s.dev, p.k, p.n, x, gate, up, y) },
		verifyProduct(y, p, func(m, n int) (float64, float64) {
			g, tolerance := dot(hostX[m*p.k:], hostW[n*p.k:], p.k, 1)
			u, _ := dot(hostX[m*p.k:], hostW[(p.n+n)*p.k:], p.k, 1)
			return g / (1 + math.Exp(-g)) * u, tolerance * (math.Abs(g) + math.Abs(u))
		})}
}

func gemvInt4(s *setting) trial {
	p := s.scaled(1, 8192, 28672)
	group := min(128, p.k)
	typedX, hostX, _ := stored[gpu.BFloat16](s.floats(0)[:p.k])
	typedScale, hostScale, _ := stored[gpu.BFloat16](s.floats(1)[:p.n*p.k/group])
	pairs := random(p.n*p.k/2, 0, func(r *rand.Rand) uint8 { return uint8(r.Uint32()) })
	x, w, scale := upload(s, typedX), upload(s, pairs), upload(s, typedScale)
	bias, y := upload(s, make([]gpu.BFloat16, p.n)), alloc[gpu.BFloat16](s, p.n)
	return trial{len(pairs) + 2*len(hostScale), func() error { return generated.LinearInt4(s.dev, p.k, p.n, group, x, w, scale, bias, y) },
		verifyProduct(y, p, func(_, n int) (float64, float64) {
			row := make([]float32, p.k)
			for k := range row {
				at := n*p.k + k
				row[k] = gpu.ToBFloat16(float32(int8(pairs[at/2]<<(4-at%2*4))>>4) * hostScale[at/group]).Float32()
			}
			return dot(hostX, row, p.k, 1)
		})}
}
