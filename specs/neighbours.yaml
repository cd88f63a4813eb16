version: 1

kernels:
  - name: nearest_by_product
    doc: >-
      finds for each query the Top of the n rows of base that have the greatest product with it, the greatest first.
      Of equal products the earlier row comes first, and NaN comes last.
    op: matmul
    type: [float16, bfloat16, float32]
    sizes: &sizes
      D: {min: 1, max: 65536}
      Top: {min: 1, max: 65536}
    args:
      n: int
      queries: in [][1][D]T
      base: in [n][D]T
      places: out [][1][Top]int64
      products: out [][1][Top]float32
    body: |
      product := dot(queries, transposed(base))
      order(descending(product))
      places, products = int64(coord(2)), product

  - name: nearest_by_distance
    doc: >-
      finds the Top of the n rows of base that have the least Euclidean distance from one query, the nearest first.
      Of equal distances the earlier row comes first, and NaN comes last.
    op: sort
    type: [float16, bfloat16, float32]
    sizes: *sizes
    shape: [n]
    args:
      n: int
      query: in [D]T
      base: lookup [][D]T
      places: out [Top]int64
      distances: out [Top]float32
    body: |
      var squares float32
      for i := range D {
          difference := query[i] - base[index()][i]
          squares += difference * difference
      }
      distance := sqrt(squares)
      if unlikely(squares < 0x1p-100 || !isfinite(squares)) {
          // One factor comes before the subtraction, which could overflow, and the other after it.
          down, up := where[float32](squares < 1, 1, 0x1p-80), where[float32](squares < 1, 0x1p100, 1)
          squares = 0
          for i := range D {
              difference := (query[i]*down - base[index()][i]*down) * up
              squares += difference * difference
          }
          distance = sqrt(squares) / (down * up)
      }
      order(descending(-distance))
      places, distances = int64(index()), distance
