version: 1

kernels:
  - name: random
    doc: fills y with the numbers of a seed's stream, from number first on.
    op: map
    type: [float32, float64]
    args:
      seed: uint64
      first: int
      y: out []T
    body:
      uniform: y = uniform[T](seed, first+index())
      normal: y = normal[T](seed, first+index())
