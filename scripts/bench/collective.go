package main

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/generated"
)

var collective = []workload{
	{"sum", func(s *setting) trial { return sum(s, 0) }},
	{"sum_odd", func(s *setting) trial { return sum(s, 1) }},
	{"argmax", argmax},
	{"sqdist", sqdist},
	{"scan", scan},
	{"softmax_37", func(s *setting) trial { return softmax[float32](s, 37) }},
	{"softmax_4096", func(s *setting) trial { return softmax[float32](s, 4096) }},
	{"compact", compact},
	{"column_sums", columnSums},
	{"histogram", func(s *setting) trial { return histogram(s, (*rand.Rand).Float32) }},
	{"histogram_one_bin", func(s *setting) trial { return histogram(s, func(r *rand.Rand) float32 { return r.Float32() / 512 }) }},
}

// sumTolerance bounds the error in a pairwise sum of n values of either sign and about 1 in size.
func sumTolerance(n int) float64 { return 4e-6 * math.Sqrt(float64(n)) }

func sum(s *setting, offset int) trial {
	host := s.floats(0)[offset:]
	x, total := view(s, host, offset), alloc[float32](s, 1)
	return trial{4 * len(host), func() error { return generated.Sum(s.dev, x, total) }, func() error {
		want := 0.0
		for _, v := range host {
			want += float64(v)
		}
		return verifyEach(total, 1, func(_ int, got []float32) error { return near(got[0], want, sumTolerance(s.n)) })
	}}
}

func argmax(s *setting) trial {
	host := s.floats(0)
	x, at := upload(s, host), alloc[int64](s, 1)
	return trial{4 * s.n, func() error { return generated.ArgMax(s.dev, x, at) }, func() error {
		return verifyEach(at, 1, func(_ int, got []int64) error { return equal(int(got[0]), slices.Index(host, slices.Max(host))) })
	}}
}

func sqdist(s *setting) trial {
	hostX, hostY := s.floats(0), s.floats(1)
	x, y, total := upload(s, hostX), upload(s, hostY), alloc[float32](s, 1)
	return trial{8 * s.n, func() error { return generated.SquaredDistance(s.dev, x, y, total) }, func() error {
		want := 0.0
		for i := range hostX {
			gap := float64(hostX[i]) - float64(hostY[i])
			want += gap * gap
		}
		return verifyEach(total, 1, func(_ int, got []float32) error { return near(got[0], want, 1e-6*want) })
	}}
}

func scan(s *setting) trial {
	host := s.floats(0)
	x, y := upload(s, host), alloc[float32](s, s.n)
	return trial{8 * s.n, func() error { return generated.Cumsum(s.dev, x, y) }, func() error {
		return verifyEach(y, 1, func(_ int, got []float32) (err error) {
			want, tolerance := 0.0, sumTolerance(s.n)
			for i := 0; i < s.n && err == nil; i++ {
				want += float64(host[i])
				err = near(got[i], want, tolerance)
			}
			return err
		})
	}}
}

func softmax[T gpu.Float16 | float32](s *setting, width int) trial {
	width = min(width, s.n)
	rows := s.n / width
	typed, host, size := stored[T](s.floats(0)[:rows*width])
	x, y := upload(s, typed), alloc[T](s, len(host))
	return trial{2 * size * len(host), func() error { return generated.Softmax(s.dev, width, x, y) }, func() error {
		return verifyEach(y, rows, func(row int, got []T) (err error) {
			values, total := host[row*width:][:width], 0.0
			for _, v := range values {
				total += math.Exp(float64(v))
			}
			for i := 0; i < width && err == nil; i++ {
				want := math.Exp(float64(values[i])) / total
				err = nearStored(got[i], want, 3e-6*want)
			}
			return err
		})
	}}
}

func histogram(s *setting, draw func(*rand.Rand) float32) trial {
	const bins = 256
	host := random(s.n, 0, draw)
	x, counts := upload(s, host), alloc[uint32](s, bins)
	return trial{4 * s.n, func() error { return generated.Histogram(s.dev, bins, 0, 1, x, counts) }, func() error {
		var want [bins]uint32
		for _, v := range host {
			want[int(v*bins)]++
		}
		return verifyEach(counts, bins, func(bin int, got []uint32) error { return equal(got[0], want[bin]) })
	}}
}

func compact(s *setting) trial {
	host := s.floats(0)
	want := slices.DeleteFunc(slices.Clone(host), func(v float32) bool { return v <= 0 })
	x, kept, count := upload(s, host), alloc[float32](s, len(want)), alloc[int64](s, 1)
	return trial{4 * (s.n + len(want)), func() error { return generated.Compact(s.dev, 0, x, kept, count) }, func() error {
		return errors.Join(
			verifyEach(count, 1, func(_ int, got []int64) error { return equal(int(got[0]), len(want)) }),
			verifyEach(kept, len(want), func(i int, got []float32) error { return equal(got[0], want[i]) }))
	}}
}

func columnSums(s *setting) trial {
	width := side(s.n) / 4
	host := s.floats(0)
	x, totals := upload(s, host), alloc[float32](s, width)
	return trial{4 * s.n, func() error { return generated.ColumnSums(s.dev, width, x, totals) }, func() error {
		want := make([]float64, width)
		for row := range slices.Chunk(host, width) {
			for i, v := range row {
				want[i] += float64(v)
			}
		}
		return verifyEach(totals, width, func(i int, got []float32) error { return near(got[0], want[i], sumTolerance(s.n/width)) })
	}}
}
