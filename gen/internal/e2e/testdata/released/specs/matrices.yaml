version: 1

kernels:
  - name: transpose
    doc: transposes each of count matrices of rows by cols.
    op: transpose
    type: [uint8, float16, float32, float64]
    shape: [count, rows, cols]
    args:
      count: int
      rows: int
      cols: int
      x: in []T
      y: out []T
    body: y = x

  - name: matmul
    doc: multiplies each matrix of a by the one at its place in b.
    op: matmul
    type: [float16, float32, float64]
    sizes:
      M: {min: 1, max: 16777216}
      K: {min: 1, max: 16777216}
      N: {min: 1, max: 16777216}
    args:
      a: in [][M][K]T
      b: in [][K][N]T
      c: out [][M][N]T
    body: c = dot(a, b)

  - name: linear
    doc: multiplies each row of x by w, and adds bias.
    op: matmul
    type: [float16, float32]
    sizes:
      K: {min: 1, max: 16777216}
      N: {min: 1, max: 16777216}
    args:
      x: in [][1][K]T
      w: in [K][N]T
      bias: in [N]T
      y: out [][1][N]T
    body: y = dot(x, w) + bias
