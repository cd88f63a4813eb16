package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

var (
	elementWise = []workload{
		{"saxpy", func(s *setting) trial { return saxpy(s, 0) }},
		{"saxpy_odd", func(s *setting) trial { return saxpy(s, 1) }},
		{"gelu_f16", gelu},
		{"blend_u8", blend},
	}
	perItem = []workload{{"batch_saxpy", batchSaxpy}, {"row_sort_16", func(s *setting) trial { return rowSort(s, 16) }}, {"solve_6x6", solve}}
)

func copying(s *setting) trial {
	x, y := upload(s, s.floats(0)), alloc[float32](s, s.n)
	return trial{8 * s.n, func() error { return gpu.Copy(s.dev, y, x) }, func() error {
		return verifyEach(y, s.n, func(i int, got []float32) error { return equal(got[0], s.normal[0][i]) })
	}}
}

// saxpy with an offset has an odd length too.
func saxpy(s *setting, offset int) trial {
	hostX, hostY := s.floats(0)[offset:], s.floats(1)[offset:]
	x, y := view(s, hostX, offset), view(s, hostY, 3*offset)
	return trial{12 * len(hostX), func() error { return generated.Saxpy(s.dev, 0.5, x, y) }, func() error {
		return verifyEach(y, len(hostX), func(i int, got []float32) error { return equal(got[0], 0.5*hostX[i]+hostY[i]) })
	}}
}

func gelu(s *setting) trial {
	draw := func(r *rand.Rand) gpu.Float16 { return gpu.ToFloat16(float32(r.NormFloat64())) }
	hostX, hostB := random(s.n, 0, draw), random(s.n, 1, draw)
	x, b, y := upload(s, hostX), upload(s, hostB), alloc[gpu.Float16](s, s.n)
	return trial{6 * s.n, func() error { return generated.BiasGelu(s.dev, x, b, y) }, func() error {
		return verifyEach(y, s.n, func(i int, got []gpu.Float16) error {
			v := float64(hostX[i].Float32() + hostB[i].Float32())
			want := v / (1 + math.Exp(-2*math.Sqrt(2/math.Pi)*(v+0.044715*v*v*v)))
			return near(got[0].Float32(), want, math.Abs(want)/2048+2e-6) // half a unit in the last place
		})
	}}
}

func blend(s *setting) trial {
	n, draw := 4*s.n, func(r *rand.Rand) uint8 { return uint8(r.Uint32()) }
	hostX, hostY := random(n, 0, draw), random(n, 1, draw)
	x, y, z := upload(s, hostX), upload(s, hostY), alloc[uint8](s, n)
	return trial{3 * n, func() error { return generated.Blend(s.dev, x, y, z) }, func() error {
		return verifyEach(z, n, func(i int, got []uint8) error { return equal(int(got[0]), (3*int(hostX[i])+int(hostY[i]))/4) })
	}}
}

func batchSaxpy(s *setting) trial {
	length := min(8192, s.n/4)
	count, hostX, hostY := s.n/4/length, s.floats(0), s.floats(1)
	var xs, ys []*gpu.Buffer[float32]
	for page := range count {
		xs, ys = append(xs, upload(s, hostX[page*length:][:length])), append(ys, upload(s, hostY[page*length:][:length]))
	}
	a := upload(s, hostX[:count])
	x, errX := gpu.NewBatch(s.dev, xs...)
	y, errY := gpu.NewBatch(s.dev, ys...)
	s.check(cmp.Or(errX, errY))
	return trial{12 * count * length, func() error { return generated.BatchSaxpy(s.dev, a, x, y) }, func() (err error) {
		for page := 0; page < count && err == nil; page++ {
			err = verifyEach(ys[page], 1, func(_ int, got []float32) (err error) {
				for i := 0; i < length && err == nil; i++ {
					err = near(got[i], float64(hostX[page])*float64(hostX[page*length+i])+float64(hostY[page*length+i]), 4e-6)
				}
				return err
			})
		}
		return err
	}}
}

func rowSort(s *setting, width int) trial {
	host := s.floats(0)[:s.n/4/width*width]
	x, y := upload(s, host), alloc[float32](s, len(host))
	return trial{8 * len(host), func() error { return generated.SortRows(s.dev, width, x, y) }, func() error {
		return verifyEach(y, len(host)/width, func(row int, got []float32) error {
			var space [64]float32
			want := append(space[:0], host[row*width:][:width]...)
			slices.Sort(want)
			return equal(slices.Equal(got, want), true)
		})
	}}
}

func solve(s *setting) trial {
	const n = 6
	count := s.n >> 8
	hostA, hostB := slices.Clone(s.floats(0)[:count*n*n]), s.floats(1)[:count*n]
	for row := range count * n {
		hostA[row*n+row%n] += 4
	}
	a, b, x := upload(s, hostA), upload(s, hostB), alloc[float32](s, count*n)
	return trial{4 * count * (n*n + 2*n), func() error { return generated.Solve(s.dev, n, a, b, x) }, func() error {
		// A small residual is what pivoting promises, however badly a system is conditioned.
		return verifyEach(x, count, func(system int, got []float32) (err error) {
			largest := float64(max(slices.Max(got), -slices.Min(got)))
			for row := system * n; row < (system+1)*n && err == nil; row++ {
				product := 0.0
				for j, v := range got {
					product += float64(hostA[row*n+j]) * float64(v)
				}
				err = near(hostB[row], product, 1e-5*(1+largest))
			}
			return err
		})
	}}
}
