version: 1

funcs: |
  // circle returns the cosine and sine of so many 4096ths of a turn, up to an eighth either way, by Taylor's series.
  func circle[F float32 | float64](_ F, angle int32) (c, s F) {
      x := F(angle) * (2 * math.Pi / 4096)
      q := -x * x
      if real(T(1+0x1p-30)) != 1 { // float32 has no room for these terms
          c = q * (1.0/479001600 + q*(1.0/87178291200+q*(1.0/20922789888000)))
          s = q * (1.0/39916800 + q*(1.0/6227020800+q*(1.0/1307674368000+q*(1.0/355687428096000))))
      }
      c = q * (1.0/2 + q*(1.0/24+q*(1.0/720+q*(1.0/40320+q*(1.0/3628800+c)))))
      s = q * (1.0/6 + q*(1.0/120+q*(1.0/5040+q*(1.0/362880+s))))
      return 1 + c, x + x*s
  }

  // root returns exp(-2 pi i k / 4096), for k below 2048. It takes whole quarter turns off exactly.
  func root(k int32) T {
      quarters := (k + 512) >> 10
      c, s := circle(real(T(0)), k-1024*quarters)
      switch quarters {
      case 1:
          return complex(-s, -c)
      case 2:
          return complex(-c, s)
      }
      return complex(c, -s)
  }

  // times is z*w without the check for overflow, of which a factor of modulus 1 has no need.
  func times(z, w T) T {
      return complex(real(z)*real(w)-imag(z)*imag(w), real(z)*imag(w)+imag(z)*real(w))
  }

  // turned returns z times exp(-2 pi i k / 16), for k below 8.
  func turned(z T, k int) T {
      const half, cosine, sine = math.Sqrt2 / 2, 0.92387953251128675613, 0.38268343236508977173
      if k >= 4 {
          z = complex(imag(z), -real(z))
      }
      switch k & 3 {
      case 1:
          return times(z, complex(cosine, -sine))
      case 2:
          return times(z, complex(half, -half))
      case 3:
          return times(z, complex(sine, -cosine))
      }
      return z
  }

  // butterflies transforms the first points of v as interleaved sequences of radix each.
  // It leaves each sequence in the order of its reversed bits.
  func butterflies(v *[16]T, points, radix int) {
      stride := points / radix
      for stage := range 4 {
          half := 8 >> stage
          for j := range 16 {
              if stride <= half && half < points && j < points && j&half == 0 {
                  a, b := v[j], v[(j+half)&15]
                  v[j], v[(j+half)&15] = a+b, turned(a-b, (j&(half-1)&-stride)<<stage)
              }
          }
      }
  }

  // reversed returns the bits of i in reverse, as a number below radix.
  func reversed(i, radix int) int { return (i&1<<3 | i&2<<1 | i&4>>1 | i&8>>3) * radix / 16 }

  // A row is worked on at a scale where it neither overflows nor has subnormal parts that matter.
  const lift, drop = 0x1p32, 0x1p-14

  func scaled(z, by T) T { return complex(real(z)*real(by), imag(z)*real(by)) }

  // The inverse is the same transform with the parts swapped.
  func swapped(z T, inverse bool) T { return where(inverse, complex(imag(z), real(z)), z) }

  func leaving(z T, inverse, huge bool) T {
      return scaled(swapped(z, inverse), scaled(where[T](huge, 1/drop, 1/lift), where[T](inverse, 1.0/N, 1)))
  }

  // transform is Stockham's method, with up to 16 points for each thread. The first pass takes
  // the radix that is left over, as it needs no twiddle factors. The others have radix 16.
  func transform(x, y *[N]T, inverse bool) {
      const points, later = min(N, 16), min(N/32, 1) + min(N/512, 1)
      const holders, radix = N / points, N >> (4 * later)
      var held [holders][16]T
      huge := false
      for t := range threads(holders) {
          squares := real(T(0))
          for j := range points {
              z := swapped(x[t+j*holders], inverse)
              held[t][j], squares = z, squares+real(z)*real(z)+imag(z)*imag(z)
          }
          huge = huge || !isfinite(squares)
      }
      for t := range threads(holders) {
          for j := range points {
              held[t][j] = scaled(held[t][j], where[T](huge, drop, lift))
          }
          butterflies(&held[t], points, radix)
          stride := max(points/radix, 1)
          for j := range points {
              y[(t+j%stride*holders)*radix+reversed(j/stride, radix)] = where(later == 0, leaving(held[t][j], inverse, huge), held[t][j])
          }
      }
      for pass := range later {
          span := radix << (4 * pass)
          for t := range threads(holders) {
              var twiddles [16]T
              for j := range 16 {
                  held[t][j] = y[t+j*holders]
                  if low := j & -j; j > low {
                      twiddles[j] = times(twiddles[j-low], twiddles[low])
                  } else if j > 0 {
                      twiddles[j] = root(int32(t & (span - 1) * j * (256 / span)))
                  }
                  if j > 0 {
                      held[t][j] = times(held[t][j], twiddles[j])
                  }
              }
              butterflies(&held[t], 16, 16)
          }
          for t := range threads(holders) {
              for j := range 16 {
                  y[t&-span*16+t&(span-1)+reversed(j, 16)*span] = where(pass == later-1, leaving(held[t][j], inverse, huge), held[t][j])
              }
          }
      }
  }

kernels:
  - name: FFT
    doc: gives the discrete Fourier transform of each row of x. y may be x itself.
    op: group
    type: [complex64, complex128]
    sizes:
      N: {min: 1, max: 4096, pow2: on}
    args:
      x: in [][N]T
      y: out [][N]T
    body: transform(&x, &y, false)

  - name: inverse_FFT
    doc: undoes FFT, and so divides by N. y may be x itself.
    op: group
    type: [complex64, complex128]
    sizes:
      N: {min: 1, max: 4096, pow2: on}
    args:
      x: in [][N]T
      y: out [][N]T
    body: transform(&x, &y, true)
