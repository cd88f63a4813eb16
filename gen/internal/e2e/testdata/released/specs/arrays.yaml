version: 1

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
    doc: solves a·x = b for each item, by elimination with partial pivoting.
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
      for k := range N {
          for i := k + 1; i < N; i++ {
              if abs(m[i][k]) > abs(m[k][k]) {
                  m[i], m[k] = m[k], m[i]
                  r[i], r[k] = r[k], r[i]
              }
          }
          for i := k + 1; i < N; i++ {
              f := m[i][k] / m[k][k]
              for j := k; j < N; j++ {
                  m[i][j] -= f * m[k][j]
              }
              r[i] -= f * r[k]
          }
      }
      for i := N - 1; i >= 0; i-- {
          s := r[i]
          for j := i + 1; j < N; j++ {
              s -= m[i][j] * x[j]
          }
          x[i] = s / m[i][i]
      }

  - name: batch_saxpy
    doc: adds a[p]*x to y in each page p.
    op: map
    type: float32
    args:
      a: lookup []T
      x: in batch []T
      y: inout batch []T
    body: y += a[page()] * x
