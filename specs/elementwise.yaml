version: 1

funcs: |
  // gelu is the tanh approximation that most transformers use. Written with 1 + tanh, it would cancel below 0.
  func gelu(x float32) float32 {
      x = max(x, -20)
      e := exp(-abs(x * (1.5957691216 + 0.0713548163*x*x)))
      root := rsqrt(1 + e) // twice this is faster than a division
      return x * root * root * where(x < 0, e, 1)
  }

kernels:
  - name: saxpy
    doc: adds a*x to y.
    op: map
    type: [float32, float64]
    args:
      a: T
      x: in []T
      y: inout []T
    body: y = fma(a, x, y)

  - name: vector
    doc: combines x and y element by element.
    op: map
    type: [float32, int32]
    args:
      x: in []T
      y: in []T
      z: out []T
    body:
      add: z = x + y
      mul: z = x * y

  - name: bias_gelu
    doc: applies GELU to x + b.
    op: map
    type: [float16, bfloat16, float32]
    args:
      x: in []T
      b: in []T
      y: out []T
    body: y = gelu(x + b)

  - name: blend
    doc: mixes three parts of x with one of y, rounding down.
    op: map
    args:
      x: in []uint8
      y: in []uint8
      z: out []uint8
    body: z = uint8((3*uint32(x) + uint32(y)) >> 2)

  - name: gather
    doc: picks the entry of table that each index names.
    op: map
    type: [float32, int32]
    args:
      table: lookup []T
      at: in []int64
      y: out []T
    body: y = table[at]
