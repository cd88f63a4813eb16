package main

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/kerngen/kerngen/generated"
)

var groups = []workload{{"fft_4096", fourier(4096)}, {"cholesky_32", cholesky}}

func shorterFFTs() (all []workload) {
	for n := 64; n < 4096; n *= 2 {
		all = append(all, workload{fmt.Sprint("fft_", n), fourier(n)})
	}
	return all
}

// fourier checks one frequency of each row against the definition.
func fourier(n int) func(*setting) trial {
	return func(s *setting) trial {
		host := random(max(s.n/4, n), 0, func(r *rand.Rand) complex64 { return complex64(complex(r.NormFloat64(), r.NormFloat64())) })
		x, y, roots := upload(s, host), alloc[complex64](s, len(host)), make([]complex128, n)
		for k := range roots {
			roots[k] = cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n))
		}
		return trial{2 * 8 * len(host), func() error { return generated.FFT(s.dev, n, x, y) }, func() error {
			return verifyEach(y, len(host)/n, func(row int, got []complex64) error {
				var want complex128
				for j, v := range host[row*n:][:n] {
					want += complex128(v) * roots[row*j%n]
				}
				tolerance := 2e-6 * math.Sqrt(float64(n))
				return cmp.Or(near(real(got[row%n]), real(want), tolerance), near(imag(got[row%n]), imag(want), tolerance))
			})
		}}
	}
}

// cholesky works in place, so each timed launch takes the factor of the one before. The diagonal
// dominates so far that thousands of those are positive definite.
func cholesky(s *setting) trial {
	const n = 32
	host := random(s.n/2, 0, func(r *rand.Rand) float32 { return (r.Float32() - 0.5) / (8 * n) })
	for i := range len(host) / n {
		host[i*n+i%n] += 4
	}
	a := upload(s, host)
	return trial{2 * 4 * len(host), func() error { return generated.Cholesky(s.dev, n, a) }, func() error {
		return verifyEach(a, len(host)/(n*n), func(m int, factor []float32) (err error) {
			for i, j := n-1-m%n, 0; j <= i && err == nil; j++ {
				var product float64
				for k := range j + 1 {
					product += float64(factor[i*n+k]) * float64(factor[j*n+k])
				}
				err = near(host[m*n*n+i*n+j], product, 1e-5)
			}
			return err
		})
	}}
}
