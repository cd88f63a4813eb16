go: [particles.go]
tests: on

kernels:
  - name: push
    op: source
    cuda: push.cu
    opencl: push.cl
    block: [64]
    threads: [n]
    args:
      n: int32
      like: Particle
      p: inout [n]Particle
      spin: constant complex64
    test:
      examples:
        - in:
            n: 2
            like: [1, false, 0, [0, 0, 0], [0, 0, 3], 9]
            p: [[1, true, 2, [1, 2, 3], [4, 5, 6], 0], [2, true, 2, [1, 2, 3], [4, 5, 6], 0]]
            spin: 1+2i
          out:
            p: [[1, true, 2, [1, 2, 3], [4, 5, 12], 9], [2, true, 2, [1, 2, 3], [4, 5, 6], 0]]
