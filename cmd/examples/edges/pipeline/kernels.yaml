kernels:
  - name: blur
    doc: turns RGBA pixels grey, and smooths them with a binomial filter.
    op: stencil
    shape: [rows, cols]
    boundary: mirror
    args:
      rows: int
      cols: int
      rgba: window [5][5][4]uint8
      grey: out []uint8
    body: |
      weights := [5]int32{1, 4, 6, 4, 1}
      var total int32
      for i, row := range rgba {
          for j, p := range row {
              total += weights[i] * weights[j] * (77*int32(p[0]) + 150*int32(p[1]) + 29*int32(p[2]))
          }
      }
      grey = uint8((total + 1<<15) >> 16)

  - name: sobel
    doc: gives how steeply the grey changes at each pixel.
    op: stencil
    shape: [rows, cols]
    args:
      rows: int
      cols: int
      grey: window [3][3]uint8
      slope: out []uint8
    body: |
      var across, down int32
      for i, weight := range [3]int32{1, 2, 1} {
          across += weight * (int32(grey[i][2]) - int32(grey[i][0]))
          down += weight * (int32(grey[2][i]) - int32(grey[0][i]))
      }
      slope = uint8(min((abs(across)+abs(down))/4, 255))

  - name: count_levels
    op: histogram
    args:
      level: in []uint8
      counts: accum [256]uint32
    body: counts[level]++

  - name: run_up
    doc: turns counts into how many pixels are at each level or below it.
    op: scan
    args:
      counts: inout []uint32
    body: counts = cumsum(counts)

  - name: equalise
    doc: spreads the levels above black evenly.
    op: map
    args:
      upTo: in [256]uint32
      level: inout []uint8
    body: level = uint8(uint64(upTo[level]-upTo[0]) * 255 / uint64(max(upTo[255]-upTo[0], 1)))
