funcs: |
  // No sum overflows at 1/room of its size.
  const room = 1 << 40

  // outcome is 1, 2 or 4 for less, equal or greater, and 0 for NaN.
  func outcome(cell, bound float64) uint8 {
      return where[uint8](cell < bound, 1, 0) | where[uint8](cell == bound, 2, 0) | where[uint8](cell > bound, 4, 0)
  }

kernels:
  - name: filter
    doc: lists the key and the number of each row that passes all tests. cells holds one column for each test.
    op: scan
    args:
      rows: int
      cells: lookup []float64
      bounds: lookup []float64
      accepted: lookup []uint8
      key: in []float64
      keptKeys: scatter []float64
      keptRows: scatter []uint32
      count: out int64
    body: |
      keep := true
      for test, bound := range bounds {
          keep = keep && outcome(cells[test*rows+index()], bound)&accepted[test] != 0
      }
      through := cumsum(where(keep, int64(1), 0))
      if keep {
          keptKeys[through-1], keptRows[through-1] = key, uint32(index())
      }
      count = through

  - name: fetch
    doc: gives each row's value, that over room, and 1; or zeros where it has none.
    op: map
    args:
      column: lookup []float64
      row: in []uint32
      value: out []float64
      shrunk: out []float64
      filled: out []int64
    body: |
      if !isnan(column[row]) {
          value, shrunk, filled = column[row], column[row]/room, 1
      }

  - name: summarise
    doc: gives each group its count, sum, mean and key. The one at rank is its score.
    op: map
    args:
      rank: int
      key: in []float64
      count: in []int64
      filled: in []int64
      total: in []float64
      shrunk: in []float64
      summary: out [][4]float64
      score: out []float64
    body: |
      mean := where(isfinite(total), total/float64(filled), shrunk/float64(filled)*room)
      summary = [4]float64{float64(count), where(filled > 0, total, mean), mean, key}
      score = summary[rank]

  - name: pick
    op: map
    args:
      summaries: lookup [][4]float64
      at: in []int64
      summary: out [][4]float64
    body: summary = summaries[at]
