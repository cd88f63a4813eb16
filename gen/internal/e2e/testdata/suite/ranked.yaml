kernels:
  - name: best_products
    op: matmul
    type: [float16, float32]
    args:
      m: int
      k: int
      n: int
      top: int
      a: in [][m][k]T
      b: in [][n][k]T
      at: out [][m][top]int32
      score: out [][m][top]float32
    body: |
      s := dot(a, transposed(b))
      order(descending(s))
      at, score = int32(coord(2)), s

  - name: cheapest
    doc: has stacked rows, values by row and by column, and a right operand that lies across.
    op: matmul
    sizes: {K: {min: 1, max: 20000}, N: {min: 1, max: 1000000}, Top: {min: 1, max: 1000}}
    args:
      a: in [][1][K]bfloat16
      weight: in []float32
      b: in [K][N]bfloat16
      cost: in [N]float32
      at: out [][1][Top]int64
    body: |
      order(weight*dot(a, b)+cost, coord(2)%2 == 0)
      at = int64(index())

  - name: ranked_pairs
    doc: has two dots, keys of 105 bits, effects and faults.
    op: matmul
    sizes: {Top: 7}
    args:
      m: int
      k: int
      n: int
      a: in [][k][m]int8
      b: in [n][k]int8
      c: in [k][n]int8
      kind: in [m][n]uint8
      labels: lookup []int16
      label: out [][m][Top]int16
      second: out [][m][Top]int32
      seen: accum [2]uint32
    body: |
      x, y := dot(transposed(int32(a)), transposed(int32(b))), dot(transposed(int32(a)), int32(c))
      order(x < 0, descending(kind), int64(x>>3), descending(100000/(y+1000)))
      label, second = labels[coord(2)], y
      seen[y&1]++

  - name: sorted_products
    doc: keeps whole rows, and has a key too long to repeat for each sum.
    op: matmul
    args:
      m: int
      k: int
      n: int
      a: in [][m][k]float64
      b: in [k][n]float64
      at: out [][m][n]int32
      total: accum [1]int64
    body: |
      s := int64(dot(a, b))
      total[0] += s
      for range 20 {
          s = (s*s + 7) % 1009
      }
      order(s)
      at = int32(coord(2))
