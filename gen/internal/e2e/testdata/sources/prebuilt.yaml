# These are generated with PTX, as is source.yaml.
kernels:
  - name: affine
    op: map
    args: {a: float32, b: float32, x: "inout []float32"}
    body: x = a*x + b

  - name: total
    op: reduce
    args: {x: "in []float32", s: out float32}
    body: s = sum(x)

  - name: row_sums
    op: map
    sizes: {N: {min: 1, max: 8, prebuilt: [3]}}
    args: {x: "in [][N]float32", y: "out []float32"}
    body: |
      for _, v := range x {
          y += v
      }

  - name: prebuilt_filter
    op: source
    cuda: code/plain.cu
    include: [code/include]
    options: {cuda: [-DSTRIDE=1]}
    entry: filter
    args: {n: int32, x: "in [n+2]float32", y: "out [n]float32", taps: "constant [3]float32", gain: constant float32}
    block: [32]
    threads: [n]

  - name: fill_table
    op: source
    cuda: code/state.cu
    args: {first: int32, step: constant int32}
    block: [64]
    threads: [64]

  - name: read_table
    op: source
    cuda: code/state.cu
    args: {y: "out [64]int32", offset: constant int32, step: constant int32}
    block: [64]
    threads: [64]
