# Kernels that use what only CUDA has.
kernels:
  - &cuda
    name: sample
    op: source
    type: [float32, int32]
    sizes: {N: [2, 5]}
    cuda: code/features.cu
    entry: demo::sample<T, N>
    args:
      n: int32
      x: in [n*N]T
      y: out [n]T
    block: [64]
    threads: [n]
    budget: {registers: 32, spills: 0}

  - name: number_pages
    op: source
    cuda: code/features.cu
    args:
      count: int32
      n: int32
      pages: out batch [count][n]int32
    block: [32, 1]
    threads: [n, count]

  - name: standard
    op: source
    cuda: code/features.cu
    args: {y: "out [6]float64"}
    block: [1]
    threads: [1]

  - name: recurse
    op: source
    cuda: code/features.cu
    args: {depth: int32, bytes: uint64, y: "out [2]int32"}
    block: [1]
    threads: [1]

  - name: crash
    op: source
    cuda: code/features.cu
    args: {y: "optional out []int32"}
    block: [1]
    threads: [1]

  - name: scale_halves
    op: source
    type: [float16, bfloat16]
    cuda: code/halves.cu
    args: {n: int32, a: T, x: "inout [n]T"}
    block: [32]
    threads: [n]

  - name: weigh
    op: source
    cuda: code/program.cu
    sizes: {THREADS: 64}
    args:
      x: in [THREADS]int32
      y: out [1]int64
      gain: constant int64
      bias: constant int64
      lut: constant [2]int32
    block: [THREADS]
    threads: [THREADS]
  - &ticket
    name: take_ticket
    op: source
    cuda: code/state.cu
    args: {delay: int32, y: "out [1]int32"}
    block: [1]
    threads: [1]
  - <<: *ticket
    name: start_tickets
    args: {first: int32}
  - <<: *ticket
    name: count_launches
