version: 1

funcs: |
  // A result that is not finite is worked out again at this share of its size, as only a part of it may have overflowed.
  const shrink = 0x1p-40

  // bend is the second difference, times scale. Taking the differences first keeps its digits where the values are close.
  func bend(before, at, after, scale T) T { return (after*scale - at*scale) - (at*scale - before*scale) }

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
      const lift, down = 0x1p32, 0x1p-72 // lifted, terms that would be subnormal keep their digits
      var earlier T
      for i := range 2*R + 1 {
          if R > 4 { // one long sum would lose digits
              earlier, y = earlier+y, 0
          }
          for j := range 2*R + 1 {
              y += T(w[i][j]*lift) * x[i][j]
          }
      }
      if R > 4 {
          y += earlier
      }
      y *= 1.0 / lift
      if unlikely(!isfinite(y)) {
          var lifted, plain, shrunk T
          for i := range 2*R + 1 {
              for j := range 2*R + 1 {
                  a, b := w[i][j], x[i][j]
                  greater, lesser := where(abs(a) > abs(b), a, b), where(abs(a) > abs(b), b, a)
                  lifted, plain, shrunk = lifted+T(lesser*lift*greater), plain+T(a*b), shrunk+T(greater*down*down*lesser)
              }
          }
          y = where(isfinite(lifted), lifted/lift, where(isfinite(plain), plain, shrunk/down/down))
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
    body: |
      at := x[1][1]
      y = bend(x[0][1], at, x[2][1], 1) + bend(x[1][0], at, x[1][2], 1)
      if unlikely(!isfinite(y)) {
          y = (bend(x[0][1], at, x[2][1], shrink) + bend(x[1][0], at, x[1][2], shrink)) / shrink
      }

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
    body: |
      at := x[1][1][1]
      y = bend(x[0][1][1], at, x[2][1][1], 1) + bend(x[1][0][1], at, x[1][2][1], 1) + bend(x[1][1][0], at, x[1][1][2], 1)
      if unlikely(!isfinite(y)) {
          y = bend(x[0][1][1], at, x[2][1][1], shrink) + bend(x[1][0][1], at, x[1][2][1], shrink) + bend(x[1][1][0], at, x[1][1][2], shrink)
          y /= shrink
      }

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
      at := x[1][1][1]
      flow := bend(x[0][1][1], at, x[2][1][1], 1) + bend(x[1][0][1], at, x[1][2][1], 1) + bend(x[1][1][0], at, x[1][1][2], 1)
      change := rate * flow
      y = at + change
      if unlikely(!isfinite(y)) {
          scale, grow := where[T](isfinite(flow), 1, shrink), where[T](isfinite(flow), 1, 1/shrink)
          flow = bend(x[0][1][1], at, x[2][1][1], scale) + bend(x[1][0][1], at, x[1][2][1], scale) + bend(x[1][1][0], at, x[1][1][2], scale)
          change = rate * flow * grow
          y = where(isfinite(change), at+change, fma(rate, flow, at*scale)*grow)
      }
      residual = max(maximum(abs(change)), 0)
