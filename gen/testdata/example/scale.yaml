kernels:
  - name: scale
    doc: multiplies x by a.
    op: map
    type: float32
    args:
      a: T
      x: inout []T
    body: x *= a
