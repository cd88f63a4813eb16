kernels:
  - name: collide
    op: map
    args: {x: "in []float32", at: "in []int8", y: "scatter [4]float16"}
    body: y[at/2] = x
