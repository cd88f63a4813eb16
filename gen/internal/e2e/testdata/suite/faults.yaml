# The tests find each fault's line by the comment on it.
funcs: |
  func ratio(a, b int64) int64 {
      return a / b // callee
  }

  func outer(a, b int64) int64 { return ratio(a, b) + 1 }

kernels:
  - name: risky
    op: map
    args:
      mode: int
      table: lookup []int64
      k: in []int64
      y: out []int64
    body: |
      small := [3]int64{4, 5, 6}
      switch mode {
      case 0:
          y = table[k] // lookup
      case 1:
          small[k] = 1 // store
          y = small[1]
      case 2:
          y = 12 / k // quotient
      case 3:
          y = int64(13 % uint8(k)) // remainder
      case 4:
          y = 3 << k // shift
      case 5:
          y = outer(12, k)
      case 6:
          y = where(k < 3, small[k], 0) // both
      case 7:
          for i := k; small[i] != 6; i++ { // search
              y++
          }
      case 8:
          _ = small[uint64(k)] // unused
      case 9:
          for i := 0; i <= int(k); i++ {
              y += small[i] // counter
          }
      }

  # Short rows pass through shared memory, between barriers; long ones lie in scratch.
  - name: bump
    op: map
    sizes:
      N: {min: 1, max: 2000}
    args:
      k: in []int32
      row: inout [][N]int32
    body: row[k]++ // row

  - name: unchecked
    op: map
    checks: off
    args:
      table: lookup []int32
      k: in []int32
      y: out []int32
    body: y = table[k] / (k + 1) << k
