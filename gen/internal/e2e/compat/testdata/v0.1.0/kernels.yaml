version: 1
funcs: |
  func square(v T) T { return v * v }

kernels:
  - name: pick
    op: map
    type: [int32]
    args:
      a: T
      table: lookup []T
      at: in []uint8
      y: inout []T
    body: y += a * square(table[at])

  - name: offsets
    op: scan
    args:
      length: in []int32
      start: out []int32
      total: out int32
    body: |
      start = cumsum(length) - length
      total = sum(length)

  - name: shares
    op: rows
    type: float32
    sizes:
      N: {min: 1, max: 64}
    args:
      x: in [][N]T
      y: out [][N]T
    body: y = x / sum(x)
