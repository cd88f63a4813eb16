kernels:
  - name: collide
    op: map
    type: [float16, float32, int32, bool]
    args: {x: "in []T", at: "in []int8", y: "scatter [4]T"}
    body: y[at/2] = x
  - name: in_loop_clause
    op: map
    type: int32
    args: {x: "in []T", at: "in []int8", y: "scatter [4]T"}
    body: |
      for i := 0; i < 1; y[at/2] = x {
          i++
      }
  - name: overflow
    op: map
    type: float16
    args: {x: "in []float32", at: "in []int8", y: "scatter [4]T"}
    body: y[at/2] = x

  - name: ranks
    op: sort
    args: {x: "in []float32", at: "out []int32"}
    body: &ranking |
      order(exp(x))
      at = int32(index())

  - name: least
    op: sort
    args: {x: "in []float32", at: "out [2]int32"}
    body: *ranking
