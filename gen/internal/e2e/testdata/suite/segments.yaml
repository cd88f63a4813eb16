funcs: |
  // An affine map, whose order matters.
  type affine struct{ scale, shift uint32 }

  func then(a, b affine) affine { return affine{a.scale * b.scale, a.shift*b.scale + b.shift} }

kernels:
  - name: row_scans
    op: rows
    args:
      n: int
      x: in [][n]uint32
      weight: in [n]uint32
      bias: inout []uint32
      y: out [][n]uint32
    body: |
      running := cumsum(x * weight)
      earlier := exscan(affine{x | 1, running}, affine{1, 0}, then)
      y = earlier.shift + maximum(running) + bias + uint32(coord(1))
      bias += earlier.scale

  - name: row_cumsum
    op: rows
    sizes: {N: {min: 1, max: 16777216}}
    args:
      x: inout [][N]float32
    body: x = cumsum(x)

  - name: ragged_product
    op: rows
    args:
      starts: offsets []int32
      column: in [][starts]int32
      value: in [][starts]float32
      x: lookup []float32
      y: out []float32
    body: y = sum(value * x[column])

  - name: ragged_scans
    op: rows
    args:
      starts: offsets []int64
      x: in [][starts]uint32
      bias: inout []uint32
      y: out [][starts]uint32
      peak: out []int64
    body: |
      running := cumsum(x)
      earlier := exscan(affine{x | 1, running}, affine{1, 0}, then)
      y = earlier.shift + maximum(running) + bias + uint32(coord(1)+3*coord(0)+5*index())
      bias += earlier.scale + uint32(starts[coord(0)+1])
      peak = int64(argmax(x))

  - name: row_order
    op: rows
    sizes: {N: {min: 1, max: 1048576}}
    args:
      x: inout [][N]float32
      place: out [][N]int64
    body: |
      order(descending(x))
      place = int64(coord(1))

  - name: row_best
    op: rows
    sizes: {N: {min: 1, max: 16777216}, K: {min: 1, max: 65536}}
    args:
      x: in [][N]int32
      over: out [][K]int32
      place: out [][K]int32
      seen: accum [1]int32
    body: |
      order(descending(x))
      over, place = x-minimum(x), int32(coord(1))
      seen[0]++

  - name: row_shifted
    op: rows
    math: fast
    args:
      divisor: float32
      shift: in []float32
      x: in [][5000]float32
      place: out [][5]int32
    body: |
      order(descending(x + shift/divisor))
      place = int32(coord(1))

  - name: ragged_order
    op: rows
    args:
      starts: offsets []int32
      group: in [][starts]uint8
      x: in [][starts]int64
      running: out [][starts]int64
      leader: out [][2]int32
    body: |
      order(group, descending(x))
      running, leader = cumsum(x), int32(coord(1))+1

  - name: ragged_best
    op: rows
    args:
      k: int
      starts: offsets []int32
      x: in [][starts]int32
      place: out [][k]int32
      total: out []int32
    body: |
      order(x)
      place, total = int32(coord(1))+1, sum(x)
