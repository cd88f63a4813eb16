# What the plans for op: map must get right, beyond map.yaml and arrays.yaml.
kernels:
  # The shape is a multiple of the tile, so no access is guarded.
  - name: whole_tiles
    op: map
    shape: [6, 1024, 3]
    tune: {block: 128, unroll: 4}
    args:
      x: in []int32
      y: out []int32
    body: y = x + int32(coord(0)*1e6+coord(1)*100+coord(2))

  # An input is a copy, and an output starts at zero, even where they share memory.
  - name: copies
    op: map
    shape: [d, h, w]
    args:
      d: int
      h: int32
      w: uint8
      x: in []int16
      y: out []int16
      untouched: out []int16
    body: |
      if x%3 == 0 {
          return
      }
      w++
      y += int16(w)
      x *= 2
      y += x + int16(coord(0)*400+coord(1)*20+coord(2)-index())
      return
      untouched = 1

  # By N, the rows are staged, in local memory, or in scratch.
  - name: mixed_rows
    op: map
    sizes:
      N: {min: 1, max: 3000}
    args:
      weights: in [2][N]float16
      step: in []int16
      x: inout [][N]bfloat16
      odd: out [][3]bool
    body: |
      for i := range x {
          x[i] += weights[step&1][i]
      }
      if step < 0 {
          return
      }
      odd[index()%3] = true

  # The row is too long for shared memory, and short enough for local memory.
  - name: long_rows
    op: map
    args:
      x: inout [][1900]uint8
    body: |
      for i := 1; i < len(x); i++ {
          x[i] += x[i-1]
      }

  - name: paged_rows
    op: map
    sizes:
      N: {min: 1, max: 1000}
    args:
      x: in batch [][N]int32
      y: out batch []int64
    body: |
      own := x
      own[index()%N] = int32(page())
      for i, v := range own {
          y += int64(v) * int64(i+1)
      }

  - name: two_sizes
    op: map
    sizes:
      M: [2, 3]
      K: {min: 2, max: 40}
    args:
      x: in [][M][K]float64
      y: out [][K][M]float64
    body: |
      for i, row := range x {
          for j, v := range sorted(row) {
              y[j][i] = v
          }
      }

  - name: count_up
    op: map
    args:
      y: out []uint8
    body: y = uint8(index() % 251)

  - name: far_rows
    op: map
    args:
      x: inout [][3]uint8
    body: x[0], x[2] = x[2], x[0]+uint8(index()%7)

  - name: far_lookup
    op: map
    args:
      table: lookup []uint8
      back: in []int64
      y: out []uint8
    body: y = table[len(table)-int(back)]

  # The names are keywords of C, or those of generated variables and imports.
  - name: kernel
    op: map
    sizes:
      TILE: {min: 1, max: 9}
    shape: [items]
    args:
      items: int
      q: int32
      err: int32
      threadIdx: int32
      get_local_id: int32
      launch: int32
      gpu: in [TILE]int32
      n: lookup []int32
      n_len: int32
      local: in []int32
      half: in []int32
      half_buf: int32
      class: in []int32
      first: in []int32
      thread: in []int32
      BLOCK: in []int32
      fault: in []int32
      i: out []int32
    body: |
      for _, v := range [...]int32{int32(items), q, err, threadIdx, get_local_id, launch, gpu[TILE-1], n[len(n)-1], n_len, local, half, half_buf, class, first, thread, BLOCK, fault} {
          i = i*3 + v
      }
