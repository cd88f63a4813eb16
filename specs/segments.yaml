version: 1

kernels:
  - name: cumsum_rows
    doc: gives the running totals along each row of N values. y may be x.
    op: rows
    type: [float32, float64, int32, int64]
    sizes:
      N: {min: 1, max: 1073741824}
    args:
      x: in [][N]T
      y: out [][N]T
    body: y = cumsum(x)

  - name: segmented_sum
    doc: adds up each row of x. Row r has the elements from starts[r] up to starts[r+1].
    op: rows
    type: [float32, float64, int32, int64]
    args:
      starts: offsets []int32
      x: in [][starts]T
      totals: out []T
    body: |
      // No sum of floats overflows at 1/room² of its size. For integers, which wrap, that factor is 0.
      const room T = 1 << 20
      plain, shrunk := sum(x), sum(x*(1/room/room))
      totals = where(isfinite(plain), plain, shrunk*room*room)

  - name: segmented_cumsum
    doc: gives the running totals along each row of x, with rows as in SegmentedSum. y may be x.
    op: rows
    type: [float32, float64, int32, int64]
    args:
      starts: offsets []int32
      x: in [][starts]T
      y: out [][starts]T
    body: y = cumsum(x)

  - name: sparse_matvec
    doc: multiplies a matrix in compressed sparse rows by x. Row r has the columns and values from starts[r] up to starts[r+1].
    op: rows
    type: [float32, float64]
    args:
      starts: offsets []int32
      columns: in [][starts]int32
      values: in [][starts]T
      x: lookup []T
      y: out []T
    body: |
      // Products are added up at grow times their size, where none loses digits that count. Those that
      // could overflow there, or make their sum do so, are added up apart, at 1/up² of their size.
      const wide = float64((T(1) + 0x1p-30 - 1) * 0x1p30) // 1 for float64, 0 for float32
      const grow, most, up = 0x1p32, T(0x1p96 + wide*0x1p992), T(0x1p80 + wide*0x1p528)
      factor := x[columns]
      grown, shrunk := values*grow*factor, T(0)
      if unlikely(!(abs(grown) <= most)) {
          grown = values * factor * grow
          if !(abs(grown) <= most) {
              greater, lesser := where(abs(values) > abs(factor), values, factor), where(abs(values) > abs(factor), factor, values)
              grown, shrunk = 0, greater*(0x1p40/up/up)*(lesser*0x1p-40)
          }
      }
      small, large := sum(grown)*(1.0/grow), sum(shrunk)
      y = where(large == 0, small, (large*up+small/up)*up)
