version: 1

funcs: |
  const isDouble = T(1)+0x1p-30 != 1

  // leveller returns the power of two that takes x to about the root of the greatest T, if T has that power.
  func leveller(x T) T {
      if isDouble {
          return T(float64frombits((2558 - float64bits(float64(x))>>52) << 52))
      }
      return T(float32frombits((318 - float32bits(float32(x))>>23) << 23))
  }

  // noted adds x to doubt if a product with it, in a levelled row, could underflow.
  func noted(doubt, x T) T { return where(abs(x) < 0x1p-24, doubt+abs(x), doubt) }

  // A wide number is digits·2^(32·steps), and has room for any product of values of T.
  type wide struct {
      digits T
      steps  int8
  }

  func widen(digits T, steps int32) wide {
      for ; abs(digits) >= 0x1p32 && isfinite(digits); steps++ {
          digits *= 0x1p-32
      }
      for ; abs(digits) < 1 && digits != 0; steps-- {
          digits *= 0x1p32
      }
      return wide{digits, int8(where(digits == 0, -128, min(max(steps, -128), 127)))}
  }

  // narrow returns w in units of 2^(32·steps).
  func narrow(w wide, steps int32) T {
      for n := abs(int32(w.steps) - steps); n > 0 && w.digits != 0 && isfinite(w.digits); n-- {
          w.digits *= where[T](int32(w.steps) > steps, 0x1p32, 0x1p-32)
      }
      return w.digits
  }

  func quotient(a, b wide) wide { return widen(a.digits/b.digits, int32(a.steps)-int32(b.steps)) }

  // lessProduct returns c - a·b.
  func lessProduct(c, a, b wide) wide {
      steps := max(int32(c.steps), int32(a.steps)+int32(b.steps))
      return widen(fma(-narrow(a, steps-int32(b.steps)), b.digits, narrow(c, steps)), steps)
  }

  // isSafe reports whether x/unit is 0, or far from both ends of T. Times a safe value of at most 1, it can then
  // neither underflow nor make a sum overflow.
  func isSafe(x, unit T) bool {
      margin, ratio := where[T](isDouble, 0x1p56, 0x1p27), x/unit
      return x == 0 || ratio*ratio*(1/margin) > 0 && isfinite(ratio*margin)
  }

  // raising returns a power of two s, at least 1, for which x·s² is about 2⁶⁰. Tiny terms then keep their digits.
  func raising(x T) T {
      _, exponent := frexp(x)
      return where(isfinite(x), ldexp(T(1), min(max(60-exponent, 0)/2, 120)), 1)
  }

kernels:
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
      var doubt T // above 0 if a value may have underflowed
      {
          var m [N][N + 1]T
          for i := range N { // rows of one magnitude give good pivots
              var peak T
              for j := range N {
                  peak += abs(a[i][j])
              }
              level := leveller(peak)
              for j := range N {
                  m[i][j] = a[i][j] * level
              }
              m[i][N], doubt = b[i]*level, where(level < 1, 1, doubt)
          }
          for k := range N {
              for i := k + 1; i < N; i++ {
                  swap := abs(m[i][k]) > abs(m[k][k])
                  for j := k; j <= N; j++ {
                      m[i][j], m[k][j] = where(swap, m[k][j], m[i][j]), where(swap, m[i][j], m[k][j])
                  }
              }
              for i := k + 1; i < N; i++ {
                  f := -m[i][k] / m[k][k]
                  for j := k + 1; j <= N; j++ {
                      m[i][j] = fma(f, m[k][j], m[i][j])
                  }
                  doubt = noted(noted(doubt, m[i][k]), m[k][i])
              }
          }
          for i := N - 1; i >= 0; i-- {
              rest := m[i][N]
              for j := i + 1; j < N; j++ {
                  rest = fma(-m[i][j], x[j], rest)
              }
              x[i], doubt = rest/m[i][i], noted(noted(doubt, m[i][N]), rest)
          }
      }
      if unlikely(doubt > 0 || !isfinite(x[0])) { // Gauss-Jordan, in wide numbers
          var m [N][N + 1]wide
          for i := range N {
              var peak T
              for j := range N {
                  peak = max(peak, abs(a[i][j]))
              }
              unit := widen(peak, 0)
              unit.digits = 1 / leveller(unit.digits)
              for j := range N + 1 {
                  m[i][j] = quotient(widen(where(j < N, a[i][j%N], b[i]), 0), unit)
              }
          }
          for k := range N {
              for i := k + 1; i < N; i++ {
                  if abs(narrow(m[i][k], int32(m[k][k].steps))) > abs(m[k][k].digits) {
                      m[i], m[k] = m[k], m[i]
                  }
              }
              for i := range N {
                  f := quotient(m[i][k], m[k][k])
                  for j := k + 1; j <= N; j++ {
                      if i != k {
                          m[i][j] = lessProduct(m[i][j], f, m[k][j])
                      }
                  }
              }
          }
          for i := range N {
              x[i] = narrow(quotient(m[i][N], m[i][i]), 0)
          }
      }

  - name: cholesky
    doc: |
      overwrites the lower triangle of each symmetric matrix with its Cholesky factor, and leaves the rest alone.
      Where a matrix is not positive definite, the last element of its factor is NaN.
    op: group
    type: [float32, float64]
    sizes:
      N: {min: 1, max: 64}
    args:
      a: inout [][N][N]T
    body: |
      var scale [N]T // a diagonal S: the factor of S·A·S is S times that of A
      for i := range threads(N) {
          scale[i] = raising(a[i][i])
      }
      for t := range threads(N * N) {
          if i, j := t/N, t%N; j <= i {
              a[i][j] = a[i][j] * scale[i] * scale[j]
          }
      }
      for k := range N {
          pivot := sqrt(a[k][k])
          for i := range threads(N) {
              if i >= k {
                  a[i][k] /= pivot
              }
          }
          for t := range threads(N * N) {
              if i, j := t/N, t%N; k < j && j <= i {
                  a[i][j] -= a[i][k] * a[j][k]
              }
          }
      }
      for i := range threads(N) {
          scale[i] = 1 / scale[i]
      }
      for t := range threads(N * N) {
          if i, j := t/N, t%N; j <= i {
              a[i][j] *= scale[i]
          }
      }

  - name: LU
    doc: |
      overwrites each matrix with L below the diagonal, whose own diagonal is ones, and U on and above it.
      Their product is the matrix after rows k and pivots[k] are swapped for k = 0, 1 and so on.
      A singular matrix has a 0 on the diagonal of U, or what rounding leaves of one.
    op: group
    type: [float32, float64]
    sizes:
      N: {min: 1, max: 64}
    args:
      a: inout [][N][N]T
      pivots: out [][N]int32
    body: |
      done := N
      for k := range N {
          var peak T
          for i := range threads(N) {
              if i >= k {
                  peak = max(peak, abs(a[i][k]))
              }
          }
          first := N - 1
          for i := range threads(N) {
              if i >= k && !(abs(a[i][k]) < peak) {
                  first = min(first, i)
              }
          }
          row := uint(first) % N // which needs no bounds check
          safe := true
          for i := range threads(N) {
              fits := i < k || isSafe(a[row][i], 1) && isSafe(a[i][k], peak)
              safe = safe && fits
          }
          if !safe {
              done = k
              break
          }
          pivots[k] = int32(row)
          for j := range threads(N) {
              a[k][j], a[row][j] = a[row][j], a[k][j]
          }
          pivot := a[k][k]
          for i := range threads(N) {
              if i > k && pivot != 0 {
                  a[i][k] /= pivot
              }
          }
          for t := range threads(N * N) {
              if i, j := t/N, t%N; k < i && k < j {
                  a[i][j] -= a[i][k] * a[k][j]
              }
          }
      }
      if done < N { // the other steps, in wide numbers
          var steps [N][N]int8
          for t := range threads(N * N) {
              w := widen(a[t/N][t%N], 0)
              a[t/N][t%N], steps[t/N][t%N] = w.digits, w.steps
          }
          for k := range N {
              if k < done {
                  continue
              }
              row, pivot := k, wide{a[k][k], steps[k][k]}
              for i := k + 1; i < N; i++ {
                  if other := (wide{a[i][k], steps[i][k]}); abs(narrow(other, int32(pivot.steps))) > abs(pivot.digits) {
                      row, pivot = i, other
                  }
              }
              pivots[k] = int32(row)
              for j := range threads(N) {
                  a[k][j], a[row][j] = a[row][j], a[k][j]
                  steps[k][j], steps[row][j] = steps[row][j], steps[k][j]
              }
              for i := range threads(N) {
                  if i > k && pivot.digits != 0 {
                      w := quotient(wide{a[i][k], steps[i][k]}, pivot)
                      a[i][k], steps[i][k] = w.digits, w.steps
                  }
              }
              for t := range threads(N * N) {
                  if i, j := t/N, t%N; k < i && k < j {
                      w := lessProduct(wide{a[i][j], steps[i][j]}, wide{a[i][k], steps[i][k]}, wide{a[k][j], steps[k][j]})
                      a[i][j], steps[i][j] = w.digits, w.steps
                  }
              }
          }
          for t := range threads(N * N) {
              a[t/N][t%N] = narrow(wide{a[t/N][t%N], steps[t/N][t%N]}, 0)
          }
      }
