version: 1

funcs: |
  // raising returns a power of two s, at least 1, for which x·s^power is about 2⁶⁰. Tiny terms then keep their digits.
  func raising(x T, power int) T {
      _, exponent := frexp(x)
      return where(isfinite(x), ldexp(T(1), min(max(60-exponent, 0)/power, 120)), 1)
  }

kernels:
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
          scale[i] = raising(a[i][i], 2)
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
      // An element may overflow on its way to a value that fits. Meanwhile it is kept shrunk, by more than N.
      const room = 128
      var shrunk [N][N]bool
      var scale [N]T
      huge := false
      for j := range threads(N) {
          var peak T
          for i := range N {
              peak = max(peak, abs(a[i][j]))
          }
          scale[j] = raising(peak, 1)
          for i := range N {
              a[i][j] *= scale[j]
          }
          huge = huge || !isfinite(peak*0x1p64) // beyond what N steps can double it by
      }
      for k := range N {
          var peak T
          for i := range threads(N) {
              if i >= k {
                  if huge && shrunk[i][k] {
                      a[i][k] *= room
                  }
                  peak = max(peak, abs(a[i][k]))
              }
          }
          row := N - 1
          for i := range threads(N) {
              if i >= k && !(abs(a[i][k]) < peak) {
                  row = min(row, i)
              }
          }
          pivots[k] = int32(row)
          for j := range threads(N) {
              a[k][j], a[row][j] = a[row][j], a[k][j]
              if huge {
                  if shrunk[k][j], shrunk[row][j] = shrunk[row][j], shrunk[k][j]; j > k && shrunk[k][j] {
                      a[k][j] *= room
                  }
              }
          }
          pivot := a[k][k]
          for i := range threads(N) {
              if i > k && pivot != 0 {
                  a[i][k] /= pivot
              }
          }
          for t := range threads(N * N) {
              if i, j := t/N, t%N; k < i && k < j {
                  next := a[i][j] - a[i][k]*a[k][j]
                  if unlikely(huge) && (shrunk[i][j] || !isfinite(next)) {
                      next = where(shrunk[i][j], a[i][j], a[i][j]/room) - a[i][k]*(a[k][j]/room)
                      if shrunk[i][j] = !isfinite(next * room); !shrunk[i][j] {
                          next *= room
                      }
                  }
                  a[i][j] = next
              }
          }
      }
      for j := range threads(N) {
          for i := range j + 1 {
              a[i][j] *= 1 / scale[j]
          }
      }
