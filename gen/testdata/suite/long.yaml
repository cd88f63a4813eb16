funcs: |
  // then applies one step of an automaton with 64 states after another.
  func then(a, b [64]uint8) (both [64]uint8) {
      for i := range both {
          both[i] = b[a[i]&63]
      }
      return both
  }

  func shifted(times, by uint8) (step [64]uint8) {
      for i := range step {
          step[i] = (uint8(i)*times + by) & 63
      }
      return step
  }

kernels:
  - name: gram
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
    tune: {unroll: 16}
    args:
      x: in []uint8
      state: out []uint8
    body: state = scan(shifted(x|1, x), shifted(1, 0), then)[5]

  - name: count_products
    op: matmul
    shape: [times]
    args:
      times: int
      a: in [2][3]int32
      b: in [3][2]int32
      counts: accum [4]int32
    body: counts[dot(a, b)&3]++
