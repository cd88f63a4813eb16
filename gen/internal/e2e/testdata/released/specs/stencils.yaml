version: 1

kernels:
  - name: convolve
    doc: weighs the 2R+1 by 2R+1 pixels around each with w, which is not flipped. Edges repeat.
    op: stencil
    type: float32
    sizes:
      R: {min: 1, max: 64}
    shape: [rows, cols]
    boundary: clamp
    args:
      rows: int
      cols: int
      x: window [2*R+1][2*R+1]T
      w: in [2*R+1][2*R+1]T
      y: out []T
    body: |
      for i := range 2*R + 1 {
          for j := range 2*R + 1 {
              y += w[i][j] * x[i][j]
          }
      }

  - name: median
    doc: gives the median of the 3 by 3 pixels around each. Edges repeat.
    op: stencil
    type: [uint8, float32]
    shape: [rows, cols]
    boundary: clamp
    args:
      rows: int
      cols: int
      x: window [3][3]T
      y: out []T
    body: |
      var v [9]T
      for i := range 9 {
          v[i] = x[i/3][i%3]
      }
      y = sorted(v)[4]

  - name: laplacian_2D
    doc: applies the five-point Laplacian, with no flow across the edges.
    op: stencil
    type: [float32, float64]
    shape: [rows, cols]
    boundary: clamp
    args:
      rows: int
      cols: int
      x: window [3][3]T
      y: out []T
    body: y = x[0][1] + x[1][0] + x[1][2] + x[2][1] - 4*x[1][1]

  - name: laplacian_3D
    doc: applies the seven-point Laplacian, with no flow across the faces.
    op: stencil
    type: [float32, float64]
    shape: [planes, rows, cols]
    boundary: clamp
    args:
      planes: int
      rows: int
      cols: int
      x: window [3][3][3]T
      y: out []T
    body: y = x[0][1][1] + x[1][0][1] + x[1][1][0] + x[1][1][2] + x[1][2][1] + x[2][1][1] - 6*x[1][1][1]

  - name: heat_step
    doc: moves x on by one explicit step of the heat equation, with insulated faces, and gives the largest change.
    op: stencil
    type: [float32, float64]
    shape: [planes, rows, cols]
    boundary: clamp
    args:
      planes: int
      rows: int
      cols: int
      rate: T
      x: window [3][3][3]T
      y: out []T
      residual: out T
    body: |
      change := rate * (x[0][1][1] + x[1][0][1] + x[1][1][0] + x[1][1][2] + x[1][2][1] + x[2][1][1] - 6*x[1][1][1])
      y = x[1][1][1] + change
      residual = maximum(abs(change))
