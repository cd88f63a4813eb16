kernels:
  - name: flip
    op: transpose
    type: [uint8, int16, int64]
    shape: [count, rows, cols]
    args:
      count: int
      rows: int
      cols: int
      x: in []T
      y: out []T
    body: y = x

  - name: flip_pixels
    op: transpose
    sizes:
      N: {min: 1, max: 1000}
    shape: [rows, cols]
    args:
      rows: int
      cols: int
      x: in [][N]uint8
      tint: in [N]uint8
      y: out [][N]uint8
    body: |
      for i := range N {
          y[i] = x[N-1-i] + tint[i] + uint8(coord(0)-2*coord(1))
      }

  - name: mixed_transpose
    op: transpose
    shape: [count, rows, cols]
    args:
      count: int
      rows: int
      cols: int
      a: in []uint8
      b: in []int32
      total: inout []int16
      place: out []int32
    body: |
      total += int16(b / int32(a)) // divided
      if a%4 != 0 {
          place = int32(coord(0)*1000003 + coord(1)*1009 + coord(2) - 7*index())
      }
