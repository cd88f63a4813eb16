# Scatter and accum outside histogram, reductions in stencils, and arrays in each form.
funcs: |
  func follow(a, b [2]uint32) [2]uint32 { return [2]uint32{a[0] * b[0], a[1]*b[0] + b[1]} }

kernels:
  - name: route
    op: map
    tune: &quick {unroll: 2} # to compile
    args:
      from: in []int32
      to: in []int32
      table: lookup [][3]float16
      placed: scatter [][3]float16
      grid: accum [][2]int64
      winner: scatter []int32
    body: |
      entry := table[from] // from
      placed[to] = entry // to
      placed[to][1] = entry[1] + float32(len(table)%100)
      grid[len(grid)-1][from&1] += int64(to)
      winner[0] = to

  - name: sift
    op: scan
    tune: *quick
    args:
      x: in []uint32
      kept: scatter [][2]uint32
      bins: accum [3]uint32
      totals: out [2]uint32
    body: |
      bins[0] += x
      keep := where(x%3 == 0, uint32(1), 0)
      through := cumsum(keep)
      for i := range x & 3 {
          bins[1] += through + i
      }
      totals = [2]uint32{through, maximum(x)}
      if keep == 0 {
          return
      }
      kept[through-1] = [2]uint32{x, uint32(index())} // sift
      bins[2]++

  - name: pixels
    op: stencil
    shape: [rows, cols]
    boundary: wrap
    tune: *quick
    args:
      rows: int
      cols: int
      x: window [3][5][3]uint8
      y: out [][2]uint32
      totals: out [2]uint32
      high: out int64
      bins: accum [4]uint32
      flipped: scatter []uint32
    body: |
      var hash uint32
      for _, row := range x {
          for _, pixel := range row {
              hash = 31*hash + uint32(pixel[0]) + uint32(pixel[1])<<8 + uint32(pixel[2])<<16
          }
      }
      bins[hash%4]++
      totals[0], totals[1] = sum(hash), minimum(hash)
      high = int64(argmax(hash >> 28))
      y = [2]uint32{hash, uint32(x[1][2][hash%3])}
      flipped[rows*cols-1-index()] = hash

  - name: ordered_stencil
    op: stencil
    shape: [planes, rows, cols]
    boundary: zero
    args:
      planes: int
      rows: int
      cols: int
      x: window [3][1][3]uint32
      visits: accum [1]uint32
      last: out uint32
    body: |
      visits[0]++
      v := x[0][0][0] + 3*x[2][0][2]
      last = fold([2]uint32{v | 1, v}, [2]uint32{1, 0}, follow)[1]

  - name: blocks
    op: map
    args:
      counter: in [][4]uint32
      key: in [][2]uint32
      words: out [][4]uint32
    body: words = philox(counter, key)
