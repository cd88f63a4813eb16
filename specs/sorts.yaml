version: 1

kernels:
  - name: sort
    doc: sorts x into y, which may be x. NaN comes first, and -0 before 0.
    op: sort
    type: [uint32, int32, uint64, int64, float32, float64]
    args:
      x: in []T
      y: out []T
    body: |
      order(x)
      y = x

  - name: sort_by_key
    doc: sorts keys as Sort does, and moves each value with its key. Equal keys keep their order. Each output may be its input.
    op: sort
    type: [uint32, int32, uint64, int64, float32, float64]
    args:
      keys: in []T
      values: in []uint32
      sortedKeys: out []T
      sortedValues: out []uint32
    body: |
      order(keys)
      sortedKeys, sortedValues = keys, values

  - name: argsort
    doc: lists the places of x in the order that Sort gives. Equal values keep their order.
    op: sort
    type: [uint32, int32, uint64, int64, float32, float64]
    args:
      x: in []T
      places: out []int64
    body: |
      order(x)
      places = int64(index())

  - name: top_k
    doc: gives the K greatest values of x, the greatest first, with their places. Of equal values the earlier comes first, and NaN comes last.
    op: sort
    type: [uint32, int32, uint64, int64, float32, float64]
    sizes: {K: {min: 1, max: 16777216}}
    args:
      x: in []T
      greatest: out [K]T
      places: out [K]int64
    body: |
      order(descending(x))
      greatest, places = x, int64(index())

  - name: argsort_rows
    doc: sorts each row of N values as Sort does, and lists their columns. Equal values keep their order. y may be x.
    op: rows
    type: [int32, int64, float32, float64]
    sizes: {N: {min: 1, max: 1073741824}}
    args:
      x: in [][N]T
      y: out [][N]T
      places: out [][N]int64
    body: |
      order(x)
      y, places = x, int64(coord(1))

  - name: top_k_rows
    doc: is TopK for each row of N values. The places are columns.
    op: rows
    type: [float16, bfloat16, float32]
    sizes: {N: {min: 1, max: 1073741824}, K: {min: 1, max: 1073741824}}
    args:
      x: in [][N]T
      greatest: out [][K]T
      places: out [][K]int64
    body: |
      order(descending(x))
      greatest, places = x, int64(coord(1))
