tests: on

funcs: |
  type tally struct {
      total float64
      least int8
      odd   bool
      phase complex64
      seen  uint16
  }

  type wide struct {
      keys [40]int32
      tags [40]tag
  }

  type tag struct {
      on   bool
      code int16
  }

  func prefixSums(v *[N]int32) {
      var last [N]int32
      for step := 1; step < N; step *= 2 {
          last = *v
          for t := range threads(N) {
              if t >= step {
                  v[t] += last[t-step]
              }
          }
      }
  }

  func ratio(a, b int32) int32 {
      return a / b // divisor
  }

kernels:
  - name: edit_distance
    doc: fills each pair's table one diagonal at a time.
    op: group
    sizes: {N: {min: 1, max: 1024}}
    args:
      a: in [][N]uint8
      b: in [][N]uint8
      distance: out []int32
    body: |
      var diagonals [3][N + 1]int32
      for d := range 2*N + 1 {
          now, last, before := d%3, (d+2)%3, (d+1)%3
          for i := range threads(N + 1) {
              switch j := d - i; {
              case j < 0 || j > N:
              case i == 0 || j == 0:
                  diagonals[now][i] = int32(d)
              default:
                  swap := diagonals[before][i-1] + where[int32](a[i-1] == b[j-1], 0, 1)
                  diagonals[now][i] = min(swap, diagonals[last][i-1]+1, diagonals[last][i]+1)
              }
          }
      }
      distance = diagonals[2*N%3][N]

  # Its arrays pass from shared memory to scratch memory as N grows. y may be x.
  - name: reversed_sums
    op: group
    sizes: {N: {min: 1, max: 400000}}
    args:
      x: in [][N]int32
      y: out [][N]int32
    body: |
      for t := range threads(N) {
          y[t] = x[N-1-t]
      }
      prefixSums(&y)

  - name: tallies
    op: group
    sizes: {N: {min: 1, max: 2000}}
    args:
      x: in [][N]int8
      y: out []tally
    body: |
      y.least, y.total = 100, 0.5
      for t := range threads(N) {
          y.total += float64(x[t])
          y.least = min(y.least, x[t])
          y.odd = y.odd || x[t] == 99
          y.phase -= complex(float32(x[t]), 1)
          y.seen |= 1 << (x[t] & 15)
      }

  # One round's fault leaves a cycle, which the next loops would follow for ever.
  - name: chase
    op: group
    args:
      divisors: in [][70]int32
      steps: out []int32
    body: |
      var next [70]int32
      for t := range threads(70) {
          next[t] = int32(t) + ratio(divisors[t], divisors[t])
      }
      for t := range threads(70) {
          for at := int32(t); at < 70; at = next[at] {
              steps++
          }
      }
    test:
      ranges: {divisors: {min: 1, max: 9}}

  # What stands outside the loops happens once for each item, and in order with them.
  - name: once
    op: group
    shape: [h, w]
    tune: {team: 64}
    args:
      h: int
      w: int
      x: in [][40]float16
      tickets: atomic [2]uint32
      count: accum [2]int32
      last: scatter [3]int32
      y: inout []float16
    body: |
      var mine wide
      ticket := atomicAdd(&tickets[0], 1)
      count[0]++
      for t := range threads(40) {
          mine.keys[t], mine.tags[39-t] = int32(x[t]), tag{x[t] > 0, int16(t)}
          count[1] += int32(coord(1))
          atomicAdd(&tickets[1], ticket)
      }
      if mine.tags[0].on {
          return
      }
      ordered := sorted(mine.keys)
      y += float32(ordered[0]) + float32(mine.tags[3].code)
      for t := range threads(3) {
          last[t] = -1
      }
      last[2] = 7

  # Nothing of an item runs after a round's panic, and a field of a large struct can be reduced into.
  - name: guarded
    op: group
    checks: off
    args:
      at: in [][40]int32
      y: out []int32
    body: |
      var found struct {
          count  int32
          values [1100]int32
      }
      for t := range threads(40) {
          if at[t] < 0 || at[t] >= 40 {
              panic("no such place")
          }
      }
      var ends struct{ lo, hi int32 }
      for t := range threads(40) {
          if at[at[t]] > 9 {
              found.count++
          }
          ends.lo, ends.hi = min(ends.lo, -at[t]), max(ends.hi, at[t])
      }
      y = 100*found.count + ends.hi - ends.lo
    test:
      ranges: {at: {min: 0, max: 39}}

  # Compilers for CPUs fuse these loops, and vectorise the reductions together.
  - name: fused_reductions
    op: group
    args:
      y: out []uint64
    body: |
      var p, zeros [300]uint32
      var own [300][3]uint32
      s := uint32(index())
      for t := range threads(300) {
          p[t] = s * uint32(t+1)
      }
      for t := range threads(300) {
          s -= zeros[t] + 1
      }
      for t := range threads(300) {
          s = max(s, zeros[t])
      }
      for t := range threads(300) {
          y += uint64(p[t]^zeros[299-t]*3^own[t][t%3]*5) * uint64(t+1)
      }
      y += uint64(s)
