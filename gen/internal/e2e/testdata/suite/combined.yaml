# Each operation that combines values, with every form of argument that it takes.
kernels:
  - name: mixed_reduce
    op: reduce
    shape: [height, width]
    args:
      height: int
      width: int
      x: in []float16
      keys: in [][3]uint8
      table: lookup []int32
      twice: out []bfloat16
      marks: inout [][2]int16
      least: out float16
      greatest: out float32
      low: out int64
      high: out int64
      wrapped: out uint8
      weighted: out int64
    body: |
      twice = 2 * x
      marks[0], marks[1] = marks[1], marks[0]+1
      least, greatest = minimum(x), maximum(x)
      low, high = int64(argmin(x)), int64(argmax(x))
      wrapped = sum(keys[0] + keys[2])
      weighted = sum(int64(table[keys[1]])*int64(3*coord(0)+coord(1))+int64(marks[1])) + int64(width)

  - name: mixed_scan
    op: scan
    shape: [height, width]
    args:
      height: int
      width: int
      x: in []float16
      keys: in [][3]uint8
      table: lookup []int32
      counted: out []bfloat16
      marks: inout [][2]int16
      high: out int64
      weighted: out int64
    body: |
      counted = cumsum(where(x > 0, float32(1), 0))
      marks[0]++
      marks[0], marks[1] = cumsum(marks[0]), int16(cumsum(keys[0]))
      high = int64(argmax(x))
      weighted = cumsum(int64(table[keys[1]]) * int64(3*coord(0)+coord(1)))

  # The total is one past the table's end, but only the items look it up.
  - name: deal
    op: scan
    tune: &quick {unroll: 2} # to compile
    args:
      x: in []int32
      table: lookup []int32
      y: out []int32
      count: out int32
    body: |
      at := exscan(x, 0, plus)
      card := table[at]
      y, count = card, at

  # The result is the last item's, so its check stays.
  - name: share_out
    op: scan
    tune: *quick
    args:
      x: in []int32
      y: out []int32
      share: out int32
    body: |
      share = cumsum(x)
      y = share
      share = 60 / (share - 3)

  # Each stage needs another part of this body.
  - name: stages
    op: rows
    args:
      x: in [][6]int32
      y: out [][6]int32
      s: inout []int32
    body: |
      v := x * s
      v = maximum(v)
      w := v
      w = x + 1
      var both [2]int32
      both[0] = sum(w)
      both[1] = minimum(x)
      s = v + both[0]*both[1]
      if v < 0 {
          return
      }
      s++
      if x == 0 {
          return
      }
      y = s / x

  - name: float_scan
    op: scan
    args:
      x: in []float32
      y: out []float32
    body: y = cumsum(x)

  - name: mixed_columns
    op: rows
    sizes:
      N: {min: 1, max: 100000000}
    args:
      x: in [][N]float16
      weights: in [N]int16
      table: lookup []int32
      key: in []uint8
      tally: inout []int32
      marks: inout [][N]int32
      high: out []int64
      least: out []bfloat16
    body: |
      marks++
      tally += sum(marks*int32(weights)) + table[key]
      marks += tally + int32(3*coord(0)+5*coord(1)+index())
      high = int64(argmax(x)) + int64(maximum(marks))<<32 + int64(coord(0))
      least = minimum(x)

  - name: mixed_bins
    op: histogram
    shape: [height, width]
    args:
      height: int
      width: int
      x: in []float16
      keys: in [][3]uint8
      table: lookup []int32
      twice: out []bfloat16
      signed: accum [256]int32
      grid: accum [5][7]uint32
      long: accum []int64
      huge: accum [65536]uint64
      single: accum [3]float32
      double: accum []float64
    body: |
      twice = 2 * x
      signed[keys[0]] += table[keys[1]]
      grid[coord(0)%5][coord(1)%7]++
      for _, k := range keys {
          long[k] += int64(table[k]) << 20
      }
      huge[int(keys[0])<<8|int(keys[2])] += 1<<40 + uint64(index())
      single[keys[1]%3] += where(x > 0, float32(1), -0.5)
      double[int(keys[2])*300] += float64(x)

  - name: count_keys
    op: histogram
    sizes:
      Bins: {min: 1, max: 1000000}
    args:
      k: in []int32
      fixed: accum [Bins]uint32
      open: accum []int32
    body: |
      fixed[k]++
      open[k] += k

  # The body changes its input before, and after, it is combined.
  - name: update_reduce
    op: reduce
    tune: *quick
    args:
      x: inout []float16
      total: out float32
    body: |
      x *= 2
      total = sum(x)
      x++

  - name: update_scan
    op: scan
    tune: *quick
    args:
      x: inout []float16
      y: out []float32
    body: |
      x *= 2
      y = x
      y = cumsum(y)
      x++

  - name: far_scan
    op: scan
    tune: *quick
    args:
      x: inout []uint8
    body: x = cumsum(x)

  - name: far_reduce
    op: reduce
    args:
      x: in []uint8
      right: out int64
      last: out int64
    body: right, last = sum(where(x == uint8(index()+1), int64(1), 0)), int64(argmax(index()))

  - name: far_bins
    op: histogram
    args:
      x: in []uint8
      counts: accum [256]uint64
    body: counts[x]++

  - name: far_row_sums
    op: rows
    sizes:
      N: {min: 1, max: 8589934592}
    args:
      x: in [][N]uint8
      total: out []int64
    body: total = sum(int64(x))

funcs: |
  func plus(a, b int32) int32 { return a + b }
