# Extents that are arguments, columns, and transposed operands. Each kernel also
# adds to bins and scatters, before and after its calls, to show that each effect happens once.
funcs: |
  // follow applies one map v*m[0] + m[1] after another, so the order shows.
  func follow(a, b [2]uint32) [2]uint32 { return [2]uint32{a[0] * b[0], a[1]*b[0] + b[1]} }

kernels:
  - name: any_width
    op: rows
    args:
      n: int32
      x: in [][n]uint32
      weight: in [n]uint32
      y: out [][n]uint32
      total: inout []uint32
      high: out []int64
      bins: accum [2]uint32
      flipped: scatter []uint32
    body: |
      bins[0] += x
      all := sum(x * weight)
      bins[1] += all
      flipped[len(flipped)-1-index()] = x + all
      y = x - maximum(x^all) + uint32(3*coord(0)+coord(1))
      total += all + uint32(n)
      high = int64(argmax(x))

  # With no inout value for each row, a cluster can share one.
  - name: any_span
    op: rows
    args:
      n: int
      x: in [][n]uint16
      y: out [][n]uint16
      digest: out []uint32
    body:
      sum: |
        digest = sum(uint32(x))
        y = x - maximum(x^uint16(sum(uint32(x))))
      ordered: |
        digest = fold([2]uint32{uint32(x | 1), uint32(x)}, [2]uint32{1, 0}, follow)[1]
        y = x - maximum(x^uint16(sum(uint32(x))))

  # Nothing of a row is read, so none passes through shared memory.
  - name: unread
    op: rows
    args:
      x: in [][5]int32
      total: out []int32
    body: total = sum(int32(index()))

  - name: any_unread
    op: rows
    args:
      n: int
      x: in [][n]int32
      total: out []int32
    body: total = sum(int32(index()))

  - name: down
    op: columns
    tune: {unroll: 2} # which is quicker to compile
    args:
      n: int
      x: in [][n]uint32
      byRow: in []uint8
      byColumn: in [n]uint32
      y: inout [][n]uint32
      total: out [n]uint32
      high: out [n]int64
      bins: accum [2]uint32
      flipped: scatter []uint32
    body: |
      bins[coord(0)%2] += x
      y += x*byColumn + uint32(3*coord(0)+coord(1))
      total = sum(x*uint32(byRow)) + byColumn + uint32(coord(1))
      flipped[len(flipped)-1-index()] = x
      high = int64(argmax(x >> 28))

  - name: ordered_down
    op: columns
    sizes:
      N: {min: 1, max: 100000}
    args:
      x: in [][N]uint32
      last: out [N]uint32
    body: last = fold([2]uint32{x | 1, x}, [2]uint32{1, 0}, follow)[1]

  - name: any_height
    op: matmul
    sizes:
      K: &extent {min: 1, max: 30000}
      N: *extent
    args:
      m: int
      a: in [][m][K]int32
      b: in [N][K]int32
      c: inout [][m][N]int32
      bins: accum [2]int32
      flipped: scatter []int32
    body: |
      bins[0]++
      product := dot(a+1, transposed(b-1))
      bins[1] += product
      flipped[len(flipped)-1-index()] = product
      c += product + int32(coord(0)*1000003+coord(1)*1009+coord(2)-7*index())

  - name: turned
    op: matmul
    sizes: {M: *extent, K: *extent, N: *extent}
    args:
      a: in [][K][M]int32
      b: in [][N][K]int32
      c: out [][M][N]int32
    body: c = dot(transposed(a+1), transposed(b-1))

  # One matrix is both operands.
  - name: gram
    op: matmul
    sizes: {K: 9, N: 6}
    args:
      a: in [][K][N]int32
      c: out [][N][N]int32
    body: c = dot(transposed(a+1), a-1)
