version: 1

funcs: |
  // isWide is whether T is float64.
  const isWide = T(1)+0x1p-30 != 1

  // leveller returns the power of two that takes x to about 2³². It is at most the greatest that T has.
  func leveller(x T) T {
      if isWide {
          return T(float64frombits(min(2078-float64bits(float64(x))>>52, 2046) << 52))
      }
      return T(float32frombits(min(286-float32bits(float32(x))>>23, 254) << 23))
  }

kernels:
  - name: sort_rows
    doc: sorts each row of N values, with NaN first.
    op: map
    type: [float32, int32]
    sizes:
      N: {min: 1, max: 4096, prebuilt: [16]}
    args:
      x: in [][N]T
      y: out [][N]T
    body: y = sorted(x)

  - name: solve
    doc: solves a·x = b for each item, by elimination with scaled partial pivoting. A singular a gives infinities or NaN.
    op: map
    type: [float32, float64]
    sizes:
      N: {min: 1, max: 32, prebuilt: [6]}
    args:
      a: in [][N][N]T
      b: in [][N]T
      x: out [][N]T
    body: |
      m, r := a, b
      // Rows of one magnitude give good pivots, and keep products in range.
      var levels [N]T
      var peak T
      for i := range N {
          var largest T
          for j := range N {
              largest = max(largest, abs(m[i][j]))
          }
          if unlikely(largest < 0x1p-90) { // too far for one power of two
              for j := range N {
                  m[i][j] *= 0x1p84
              }
              r[i], largest = r[i]*0x1p84, largest*0x1p84
          }
          levels[i] = leveller(abs(largest))
          peak = max(peak, abs(r[i])*levels[i])
      }
      shrink := where[T](peak < 0x1p90, 1, 0x1p-64)
      for i := range N {
          for j := range N {
              m[i][j] *= levels[i]
          }
          r[i] = where(levels[i] < 1, r[i]*levels[i]*shrink, r[i]*(levels[i]*shrink))
      }
      for k := range N {
          for i := k + 1; i < N; i++ {
              if abs(m[i][k]) > abs(m[k][k]) {
                  m[i], m[k] = m[k], m[i]
                  r[i], r[k] = r[k], r[i]
              }
          }
          for i := k + 1; i < N; i++ {
              f := -m[i][k] / m[k][k]
              for j := k + 1; j < N; j++ {
                  m[i][j] = fma(f, m[k][j], m[i][j])
              }
              r[i] = fma(f, r[k], r[i])
          }
      }
      for i := N - 1; i >= 0; i-- {
          for j := i + 1; j < N; j++ {
              r[i] = fma(-m[i][j], r[j], r[i])
          }
          r[i] /= m[i][i]
          x[i] = r[i] * where[T](shrink == 1, 1, 0x1p64)
      }

  - name: batch_saxpy
    doc: adds a[p]*x to y in each page p.
    op: map
    type: float32
    args:
      a: lookup []T
      x: in batch []T
      y: inout batch []T
    body: y = fma(a[page()], x, y)
