version: 1

kernels:
  - name: nearest_by_product
    doc: >-
      finds for each query the Top of the n rows of base that have the greatest product with it, the greatest first.
      Of equal products the earlier row comes first, and NaN comes last. The other products are never stored.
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
      is NearestByProduct for the least Euclidean distance, given the SquaredNorms of the queries and of base.
      It gives squared distances. Their rounding error grows with the norms, so centre data that lie far from the origin.
    op: matmul
    type: [float16, bfloat16, float32]
    sizes: *sizes
    args:
      n: int
      queries: in [][1][D]T
      queryNorms: in []float32
      base: in [n][D]T
      baseNorms: in [n]float32
      places: out [][1][Top]int64
      distances: out [][1][Top]float32
    body: |
      closeness := 2*dot(queries, transposed(base)) - baseNorms
      order(descending(closeness))
      places, distances = int64(coord(2)), max(queryNorms-closeness, 0)

  - name: squared_norms
    doc: adds up the squares of each row of x.
    op: rows
    type: [float16, bfloat16, float32]
    sizes: {D: {min: 1, max: 65536}}
    args:
      x: in [][D]T
      norms: out []float32
    body: norms = sum(x * x)
