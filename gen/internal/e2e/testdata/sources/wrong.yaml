# Each of these disagrees with its entry.
kernels:
  - &wrong
    name: too_wide
    op: source
    cuda: code/plain.cu
    opencl: code/plain.cl
    include: [code/include]
    options: {cuda: [-DSTRIDE=1], opencl: [-DSTRIDE=1]}
    entry: greet
    args: {n: int}
    block: [1]
    threads: [1]
  - <<: *wrong
    name: too_many
    args: {n: int32, m: int32}
  - <<: *wrong
    name: wrong_element
    entry: add_bias
    args: {n: int32, bias: "in []float32", y: "inout []int32"}
  - <<: *wrong
    name: wrong_order
    entry: add_bias
    args: {count: int32, result: "out []float32", addend: "in []float32"}
