# This is generated with PTX for each generation of tensor cores.
kernels:
  - name: stored_product
    op: matmul
    sizes: {N: 256}
    args: {a: "in [][N][N]float16", b: "in [][N][N]float16", c: "out [][N][N]float32"}
    body: c = dot(a, b)
