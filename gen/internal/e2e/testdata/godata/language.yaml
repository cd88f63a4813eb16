go: [language.go, numbers.go]

kernels:
  - name: tour_of_go
    op: map
    args:
      x: in []int64
      r: out [][12]int64
    body: |
      r = tour(x)
      r[1] += counter{x, 2}.calls

  - name: risk
    op: map
    args:
      way: int32
      x: inout []uint64
    body: x = risky(way, x)

  - name: bit_functions
    op: map
    args:
      x: in [][3]uint64
      r: out [][53]uint64
    body: r = allOfBits(x[0], x[1], x[2])

  - name: math_functions
    op: map
    args:
      x: in []float64
      y: in []float64
      n: in []int32
      exact: out [][29]float64
      rounded: out [][35]float64
      constant: out []float64
    body: exact, rounded, constant = exactOfMath(x, y, int(n)), roundedOfMath(x, y, int(n)), constantsOfMath()[index()%16]

  - name: cmplx_function
    op: map
    args:
      which: int
      z: in []complex128
      w: in []complex128
      r: out []complex128
    body: r = oneOfCmplx(which, z, w)

  - name: complex_operators
    op: map
    math: exact
    type: [complex64, complex128]
    args:
      x: in []T
      y: in []T
      r: out [][7]T
    body: r = operators(x, y)

  - name: complex_range
    op: map
    args:
      x: in []complex64
      y: in []complex64
      product: out []complex64
      quotient: out []complex64
    body: product, quotient = x*y, x/y

  - name: complex_outer
    op: matmul
    args:
      n: int
      a: in [][n][1]complex64
      b: in [][1][n]complex64
      c: out [][n][n]complex64
    body: c = dot(a, b)

  - name: complex_ordered
    op: matmul
    math: fast
    args:
      a: in [][1][1]complex64
      b: in [][1][1]complex64
      c: out [][1][1]complex64
    body: |
      z := dot(a, b)
      order(real(z))
      c = z / (1 + 1i)

  - name: correlate
    op: reduce
    type: [complex64, complex128]
    args:
      scale: T
      x: in []T
      y: in []T
      total: out T
    body: total = sum(x*complex(real(y), -imag(y))) / scale

  - name: complex_product
    op: matmul
    type: [complex64, complex128]
    sizes: {M: 70, K: 33, N: 45}
    args:
      a: in [][M][K]T
      b: in [][N][K]T
      c: out [][M][N]T
    body: c = dot(a, transposed(b))

  - name: functions
    op: map
    type: [float32, float64]
    args:
      a: in []T
      b: in []T
      r: out [][37]T
    body: |
      logGamma, _ := lgamma(a)
      r = [...]T{
          sqrt(a), rsqrt(a), exp(a), exp2(a), log(a), log2(a), sin(a), cos(a), tan(a), tanh(a), erf(a), pow(a, b), atan2(a, b),
          acos(a), acosh(a), asin(a), asinh(a), atan(a), atanh(a), cbrt(a), cosh(a), sinh(a), erfc(a), erfinv(a), erfcinv(a),
          expm1(a), gamma(a), hypot(a, b), log10(a), log1p(a),
          logGamma, j0(a), j1(a), jn(5, a), y0(a), y1(a), yn(5, a),
      }
