funcs: |
  // then applies one map x -> a[0]*x + a[1] after another.
  func then(a, b [2]uint64) [2]uint64 { return [2]uint64{b[0] * a[0], b[0]*a[1] + b[1]} }

kernels:
  - name: long_gram
    op: matmul
    sizes: {K: 100000}
    args:
      x: in [][K][9]float32
      g: out [][9][9]float32
    body: g = dot(transposed(x), x)

  - name: long_row_sum
    op: rows
    sizes: {Value: {min: 1, max: 100000000}}
    args:
      x: in [][Value]uint8
      total: out []float32
    body: total = sum(float32(x) * 0.1)

  - name: automaton
    op: scan
    tune: {unroll: 1}
    args:
      x: in []uint32
      state: out []uint8
    body: state = uint8(scan([2]uint64{uint64(x | 1), uint64(x)}, [2]uint64{1, 0}, then)[1])

  - name: count_products
    op: matmul
    shape: [times]
    args:
      times: int
      a: in [2][3]int32
      b: in [3][2]int32
      counts: accum [4]int32
    body: counts[dot(a, b)&3]++
