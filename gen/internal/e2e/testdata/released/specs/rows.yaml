version: 1

kernels:
  - name: softmax
    doc: turns each row of N values into probabilities.
    op: rows
    type: [float16, bfloat16, float32]
    sizes:
      N: {min: 1, max: 1073741824}
    args:
      x: in [][N]T
      y: out [][N]T
    body: |
      e := exp(x - maximum(x))
      y = e / sum(e)

  - name: layer_norm
    doc: gives each row mean 0 and variance 1, then scales and shifts each column.
    op: rows
    type: [float16, bfloat16, float32]
    sizes:
      N: {min: 1, max: 1073741824}
    args:
      epsilon: float32
      x: in [][N]T
      scale: in [N]T
      shift: in [N]T
      y: out [][N]T
    body: |
      d := x - sum(x)/N
      y = d*rsqrt(sum(d*d)/N+epsilon)*scale + shift

  - name: RMS_norm
    doc: divides each row by its root mean square, then scales each column.
    op: rows
    type: [float16, bfloat16, float32]
    sizes:
      N: {min: 1, max: 1073741824}
    args:
      epsilon: float32
      x: in [][N]T
      scale: in [N]T
      y: out [][N]T
    body: y = x * rsqrt(sum(x*x)/N+epsilon) * scale

  - name: column_sums
    doc: adds up each column of a matrix whose rows have n values.
    op: columns
    type: [float32, float64]
    args:
      n: int
      x: in [][n]T
      totals: out [n]T
    body: totals = sum(x)
