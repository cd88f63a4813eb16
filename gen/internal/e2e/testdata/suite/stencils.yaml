# Each window is hashed in order, so that any wrong or misplaced neighbour shows.
funcs: |
  func stir[V uint8 | int16 | int32 | int64](h uint32, v V) uint32 { return h*31 + uint32(v) }

kernels:
  - name: line_wrap
    op: stencil
    boundary: wrap
    sizes:
      C: &half {min: 1, max: 30000}
    args:
      x: window [2*C-1]uint8
      y: out []uint32
    body: |
      y = uint32(index())
      for _, v := range x {
          y = stir(y, v)
      }

  - name: line_zero
    op: stencil
    boundary: zero
    sizes: {C: *half}
    shape: [n]
    args:
      n: int
      x: window [2*C-1]int64
      y: out []uint32
    body: |
      y = uint32(coord(0))
      for i := range len(x) {
          y = stir(y, x[i])
      }

  - &plane
    name: plane_wrap
    op: stencil
    boundary: wrap
    sizes: {B: *half, C: *half}
    shape: [rows, cols]
    args:
      rows: int
      cols: int
      x: window [2*B-1][2*C-1]int16
      y: out []uint32
    body: |
      y = uint32(index())
      for _, row := range x {
          for _, v := range row {
              y = stir(y, v)
          }
      }

  - <<: *plane
    name: plane_mirror
    boundary: mirror

  - &volume
    name: volume_mirror
    op: stencil
    boundary: mirror
    sizes: {A: *half, B: {min: 1, max: 3}, C: {min: 1, max: 4}}
    shape: [planes, rows, cols]
    args:
      planes: int
      rows: int
      cols: int
      x: window [2*A-1][2*B-1][2*C-1]int32
      y: out []uint32
    body: |
      y = uint32((coord(0)*rows+coord(1))*cols + coord(2))
      for i := range 2*A - 1 {
          for j := range 2*B - 1 {
              for k := range 2*C - 1 {
                  y = stir(y, x[i][j][k])
              }
          }
      }

  - <<: *volume
    name: volume_clamp
    boundary: clamp

  - name: mixed_windows
    op: stencil
    boundary: zero
    shape: [rows, cols]
    args:
      rows: int
      cols: int32
      a: window [3][5]uint8
      b: window [1][3]float16
      c: window [7][1]float64
      unused: window [3][3]int32
      pick: in []int8
      pair: in [][2]int16
      total: inout []float64
      place: out [][3]int32
    body: |
      total += float64(b[0][0]) - 2*float64(b[0][2]) + c[0][0] - 4*c[6][0]
      if pair[0] < 0 {
          return
      }
      picked := a[pick/5][pick%5] // picked
      place = [3]int32{int32(coord(0)*1000 + coord(1)), int32(index()), int32(picked) + int32(pair[1])}

  - name: far_stencil
    op: stencil
    boundary: wrap
    shape: [rows, cols]
    args:
      rows: int
      cols: int
      x: window [3][3]uint8
      y: out []uint8
    body: y = x[0][0] + 3*x[2][2] + uint8(index()%241)

  # It only orders bytes, so a GPU takes them in pairs.
  - name: ranked_bytes
    op: stencil
    boundary: zero
    shape: [rows, cols]
    args:
      rows: int
      cols: int
      a: window [3][5]uint8
      b: window [5][1]uint8
      eroded: out []uint8
      second: out []uint8
    body: |
      eroded = 200
      for i := range 3 {
          for j := range 5 {
              if (i+j)%2 == 0 {
                  eroded = min(eroded, max(a[i][j], 7))
              }
          }
      }
      second = sorted([4]uint8{b[0][0], b[4][0], a[0][4], a[2][1]})[1]

  # All its grids have 32 bits, so a GPU takes neighbours in a row together.
  - name: word_planes
    op: stencil
    boundary: mirror
    sizes: {B: {min: 1, max: 5}}
    shape: [rows, cols]
    args:
      rows: int
      cols: int
      x: window [2*B-1][5]int32
      seed: in []uint32
      y: inout []uint32
      total: out uint32
    body: |
      y += seed + uint32(coord(0)*cols+coord(1))
      for i := range 2*B - 1 {
          for j := range 5 {
              y = stir(y, x[i][j])
          }
      }
      total = sum(y)
