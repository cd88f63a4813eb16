# Constants over sizes with ranges, which a launch works out as Go would.
funcs: |
  func tenths[F float32 | float64](v F) F { return v + F(N*0.1) }

kernels:
  - name: wide_constants
    op: map
    sizes: {N: {min: 1, max: 63}}
    args: {x: "in []uint64", masked: "out []uint64", high: "out []uint64", low: "out []int64", bit: "out []int64"}
    body: |
      masked = x & (1<<63 >> N)
      high = 1<<64 - N
      low = -1 << N
      bit = 1 << (N - 1)

  - name: fractions
    op: map
    sizes: {N: {min: 1, max: 1000000}}
    args: {narrow: "out []float32", wide: "out []float64", third: "out []bool"}
    body: |
      narrow = 1 + 1.0/(1<<24) + (N-2)*1e-30
      wide = tenths(0.0)
      third = N*0.1 == 0.3

  # Newton's way to a square root. Written out, the last would have thousands of terms.
  - name: chained
    op: map
    sizes: {N: {min: 1, max: 1000000}}
    consts:
      C0: N
      C1: (C0 + N/C0 + 1) / 2
      C2: (C1 + N/C1 + 1) / 2
      C3: (C2 + N/C2 + 1) / 2
      C4: (C3 + N/C3 + 1) / 2
      C5: (C4 + N/C4 + 1) / 2
      C6: (C5 + N/C5 + 1) / 2
      C7: (C6 + N/C6 + 1) / 2
      C8: (C7 + N/C7 + 1) / 2
      C9: (C8 + N/C8 + 1) / 2
      C10: (C9 + N/C9 + 1) / 2
      C11: (C10 + N/C10 + 1) / 2
      C12: (C11 + N/C11 + 1) / 2
    args: {root: "out []int32", total: "out []int32"}
    body: |
      var a [C12]int32
      for i := range a {
          a[i] = int32(i)
      }
      for _, v := range a {
          total += v
      }
      root = C12

  # Each line fails at one size, which is too far into the range for generate to find.
  - name: far_failures
    op: map
    sizes: {N: {min: 1, max: 1e12}}
    consts:
      At1: 1 / (1 + (N-1000000001)*(N-1000000001))
      At2: 1 / (1 + (N-1000000002)*(N-1000000002))
      At3: 1 / (1 + (N-1000000003)*(N-1000000003))
      At4: 1 / (1 + (N-1000000004)*(N-1000000004))
      At5: 1 / (1 + (N-1000000005)*(N-1000000005))
      At6: 1 / (1 + (N-1000000006)*(N-1000000006))
      At7: 1 / (1 + (N-1000000007)*(N-1000000007))
    args: {x: "in []int32", y: "out []int32"}
    body: |
      y = int32(int8(1 + 139*At1))
      y += 2 + At2*0.5
      y += x / (1 - At3)
      var a [2 - 2*At4]int32
      y += a[2*At5]
      y += x << -At6
      switch x {
      case 1, 2 - At7:
          y++
      }
