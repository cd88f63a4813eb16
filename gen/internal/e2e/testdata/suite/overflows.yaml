kernels:
  - name: overflows
    op: matmul
    type: [bfloat16, float64]
    sizes: {N: 24}
    args: {a: "in [][N][N]T", b: "in [][N][N]T", c: "out [][N][N]T"}
    body: c = dotScaled(a, transposed(b))
