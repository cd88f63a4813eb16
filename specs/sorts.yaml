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
