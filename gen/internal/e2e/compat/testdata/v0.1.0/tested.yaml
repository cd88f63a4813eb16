# These kernels are held to their examples by generated tests.
tests: on
kernels:
  - name: smooth
    op: stencil
    boundary: mirror
    shape: [n]
    args:
      n: int
      x: window [3]int32
      y: out []int32
    body: y = x[0] + 2*x[1] + x[2]
    test:
      examples:
        - {in: {n: 3, x: [1, 10, 100]}, out: {y: [22, 121, 220]}}

  - name: tally
    op: histogram
    args:
      x: in []uint8
      counts: accum [4]uint32
    body: counts[x%4]++
    test:
      examples:
        - {in: {x: [1, 5, 3]}, out: {counts: [0, 2, 0, 1]}}

  - name: triple
    op: source
    type: int32
    consts: {Factor: 3}
    cuda: triple.tmpl
    opencl: triple.tmpl
    args: {x: "inout [2]T"}
    block: [2]
    threads: [2]
    test:
      examples:
        - {in: {x: [1, 2]}, out: {x: [3, 6]}}
