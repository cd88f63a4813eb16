package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

// over names a workload for each of some values.
func over(name string, values []int, setUp func(s *setting, value int) trial) (all []workload) {
	for _, value := range values {
		all = append(all, workload{fmt.Sprint(name, "_", value), func(s *setting) trial { return setUp(s, value) }})
	}
	return all
}

// sweep shows that speed does not belong to the sizes of the workloads.
func sweep() []workload {
	// shortened gives a workload only the first n of the inputs.
	shortened := func(s *setting, n int) *setting {
		n = min(n, s.n)
		s.inputs = &inputs{n, [2][]float32{s.floats(0)[:n], s.floats(1)[:n]}}
		return s
	}
	lengths := []int{10, 18, 22, 24, 26}
	all := slices.Concat(
		over("saxpy_log2", lengths, func(s *setting, power int) trial { return saxpy(shortened(s, 1<<power), 0) }),
		over("sum_log2", lengths, func(s *setting, power int) trial { return sum(shortened(s, 1<<power), 0) }),
		over("scan_log2", lengths, func(s *setting, power int) trial { return scan(shortened(s, 1<<power)) }),
		over("row_sort", []int{2, 3, 7, 24, 33, 64}, rowSort),
		over("softmax", []int{3, 16, 65, 129, 1001, 4097, 8193, 16384, 32769, 50257, 65535, 65536, 151936}, func(s *setting, width int) trial {
			return softmax[float32](shortened(s, s.n/2), width)
		}),
		over("softmax_f16", []int{3, 37, 129, 4097, 16384, 50257, 65536, 262144}, softmax[gpu.Float16]),
		over("conv", []int{3, 7, 9}, convolve),
		over("matmul", []int{2, 3, 7, 8, 13, 25, 33, 45, 48, 51, 57, 60, 63, 64}, squares[float32]),
		over("matmul_f16", []int{3, 13, 16, 17, 23, 31, 32, 33, 47, 49, 55, 63, 64}, squares[gpu.Float16]),
		over("matmul_f64", []int{3, 16, 17, 31, 33, 47, 55, 57, 63, 64}, squares[float64]),
		over("grid_rows", []int{1, 3, 8, 20}, func(s *setting, rows int) trial { return median(s, s.floats(0)[:s.n/4/rows/4*4*rows], rows) }),
		over("grid_cols", []int{4, 16, 48}, func(s *setting, cols int) trial { return median(s, s.floats(0)[:s.n/4/cols*cols], s.n/4/cols) }),
		thinProducts[float32]("f32"), thinProducts[gpu.Float16]("f16"), drawnProducts[gpu.BFloat16]("bfloat16", 12),
		drawnProducts[gpu.Float16]("float16", 4), drawnProducts[float32]("float32", 6), drawnProducts[float64]("float64", 6))
	return append(all,
		workload{"median_u8", func(s *setting) trial {
			return median(s, random(side(s.n)*side(s.n), 0, func(r *rand.Rand) uint8 { return uint8(r.Uint32()) }), side(s.n))
		}},
		workload{"transpose_u8", transposeOf(1, func(r *rand.Rand) uint8 { return uint8(r.Uint32()) })},
		workload{"transpose_f16", transposeOf(2, func(r *rand.Rand) gpu.Float16 { return gpu.ToFloat16(r.Float32()) })},
		workload{"transpose_f64", transposeOf(8, (*rand.Rand).Float64)})
}

// thinProducts have few rows or columns, and a long operand whose rows are aligned or odd.
func thinProducts[T float](typeName string) (all []workload) {
	for odd, alignment := range []string{"", "_odd"} {
		for _, few := range []int{4, 9, 16, 32} {
			name := fmt.Sprintf("_%s_%d%s", typeName, few, alignment)
			all = append(all,
				workload{"rows" + name, func(s *setting) trial { return matmul[T](s, 1, few, side(s.n)/16, side(s.n)*8-odd) }},
				workload{"cols" + name, func(s *setting) trial { return matmul[T](s, 1, side(s.n)*8, side(s.n)/16-odd, few) }})
		}
	}
	return all
}

// drawnProducts has each shape twice: with its extents as arguments, and as sizes.
// The first is named as gpu_peers.py expects.
func drawnProducts[T float](typeName string, count int) (all []workload) {
	r := rand.New(rand.NewPCG(uint64(count), uint64(typeName[len(typeName)-1])))
	for i := range count {
		multiple := 1 << (i % 2 * 3) // every other shape has aligned rows, which few would by chance
		extent := func() int { return (256 + r.IntN(8192-256+1)) / multiple * multiple }
		m, k, n := extent(), extent(), extent()
		name := fmt.Sprintf("_%s_%dx%dx%d", typeName, m, k, n)
		all = append(all,
			workload{"gemm" + name, func(s *setting) trial { return gemm(s, s.scaled(m, k, n), generated.Gemm[T], nil) }},
			workload{"sized" + name, func(s *setting) trial { return gemm(s, s.scaled(m, k, n), generated.Matmul[T], nil) }})
	}
	return all
}

func squares[T float](s *setting, n int) trial { return matmul[T](s, s.n/4/(n*n), n, n, n) }

// transposeOf takes a shape that is no multiple of a tile.
func transposeOf[T uint8 | gpu.Float16 | float64](width int, draw func(*rand.Rand) T) func(*setting) trial {
	return func(s *setting) trial {
		rows := side(s.n)/2 + 16
		cols := s.n/width/rows/16*16 + 16
		host := random(rows*cols, 0, draw)
		x, y := upload(s, host), alloc[T](s, len(host))
		return trial{2 * width * len(host), func() error { return generated.Transpose(s.dev, 1, rows, cols, x, y) }, func() error {
			return verifyEach(y, len(host), func(i int, got []T) error { return equal(got[0], host[i%rows*cols+i/rows]) })
		}}
	}
}
