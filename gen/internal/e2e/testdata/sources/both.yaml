# Kernels with code for CUDA and for OpenCL.
kernels:
  - name: horner
    op: source
    type: [float32, float64]
    sizes: {DEGREE: [1, 3]}
    consts: {Step: T(0.1), Two: 2.0, Minus: -3, Big: int64(1)}
    tune: {BLOCK: 64}
    math: exact
    cuda: code/horner.tmpl
    opencl: code/horner.tmpl
    partials: [code/guard.tmpl]
    args:
      n: int
      x: in [n]T
      y: out [n]T
      facts: out [3]int64
    alias: {y: x}
    block: [BLOCK]
    threads: [n]

  - &plain
    name: number_cells
    op: source
    cuda: code/plain.cu
    opencl: code/plain.cl
    include: [code/include]
    options: {cuda: [-DSTRIDE=100], opencl: [-DSTRIDE=100]}
    args:
      w: int32
      h: int32
      d: int32
      cells: out [d][h][w]uint32
    block: [4, 2, 2]
    threads: [w, h, d]

  - <<: *plain
    name: add_bias
    args:
      n: int32
      bias: optional in [n]float32
      y: inout [n]float32
    block: [32]
    threads: [n]

  - <<: *plain
    name: sum_groups
    args:
      groups: int32
      width: int32
      x: in [groups*width]int32
      sums: out [groups]int32
      tile: shared [width]int32
    block: [32]
    threads: [groups*32]

  - <<: *plain
    name: filter
    args:
      n: int32
      x: in [n+2]float32
      y: out [n]float32
      taps: constant [3]float32
      gain: constant float32
    block: [32]
    threads: [n]

  - <<: *plain
    name: reverse_quads
    args:
      n: int32
      x: inout [n][4]float32
    block: [32]
    threads: [n]

  - <<: *plain
    name: greet
    args: {n: int32}
    block: [1]
    threads: [1]

  - name: many
    op: source
    cuda: code/many.tmpl
    opencl: code/many.tmpl
    args: {
      a0: int8, a1: uint8, a2: int16, a3: uint16, a4: int32, a5: uint32, a6: int64, a7: uint64, a8: float32, a9: float64,
      a10: int8, a11: uint8, a12: int16, a13: uint16, a14: int32, a15: uint32, a16: int64, a17: uint64, a18: float32, a19: float64,
      a20: int8, a21: uint8, a22: int16, a23: uint16, a24: int32, a25: uint32, a26: int64, a27: uint64, a28: float32, a29: float64,
      a30: int, a31: bool, y: "out [32]float64"}
    block: [1]
    threads: [1]

  - name: reverse_any
    op: source
    type: int32
    sizes: {TILE: {min: 1, max: 8193}}
    cuda: reverse_tiles.cu
    opencl: reverse_tiles.cl
    entry: reverse_tiles
    args:
      tiles: int32
      x: inout [tiles*TILE]T
    block: [TILE]
    threads: [tiles*TILE]

  - name: corners
    op: source
    cuda: code/corners.tmpl
    opencl: code/corners.tmpl
    args: {width: int32, way: int32, p: "inout [4][3]int64"}
    block: [width]
    threads: [4]
