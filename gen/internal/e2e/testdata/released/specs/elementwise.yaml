version: 1

funcs: |
  // gelu is the tanh approximation that most transformers use.
  func gelu(x float32) float32 {
      return 0.5 * x * (1 + tanh(0.7978845608*(x+0.044715*x*x*x)))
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
    body: y = a*x + y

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
