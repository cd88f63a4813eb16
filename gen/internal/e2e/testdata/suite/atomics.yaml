# The kinds of accum, and atomic calls, in a map and in the operations that work parts of a body out again.
kernels:
  - name: bin_extremes
    op: histogram
    type: [float32, float64, int32, uint32, int64, uint64]
    tune: &quick {unroll: 1} # to compile
    args:
      key: in []int32
      x: in []T
      low: accum []T
      high: accum []T
    body: low[key], high[key] = min(low[key], x), max(x, high[key]) // extremes

  - name: bin_bits
    op: map
    type: [int32, uint64]
    tune: *quick
    args:
      key: in []int32
      x: in []T
      some: accum []T
      every: accum [][2]T
      odd: accum []T
    body: |
      some[key] |= x
      every[key][1] &= ^x
      odd[key] ^= x

  - name: row_extremes
    op: rows
    sizes: {N: 5}
    args:
      x: in [][N]float32
      low: accum [N]float32
      high: accum [N]float64
      odd: accum [1]int64
      top: out []float32
    body: |
      column := coord(1)
      low[column] = min(low[column], x, 0.5)
      top = maximum(x)
      high[column] = max(high[column], float64(x)-float64(top))
      odd[0] ^= int64(index() * index())

  - name: atomic_calls
    doc: has one element of t for each item, so every result is known.
    op: map
    type: [int32, uint64]
    args:
      x: in []T
      t: atomic [][2]T
      seen: out [][8]T
    body: |
      k := index()
      unused := atomicAdd(&t[k][1], 3) // calls
      _ = unused
      seen = [8]T{atomicAdd(&t[k][0], x) - 3*atomicLoad(&t[k][1]), atomicOr(&t[k][0], x>>3), atomicAnd(&t[k][0], ^(x << 2))}
      if x&1 == 0 && atomicCompareAndSwap(&t[k][0], atomicLoad(&t[k][0])+x&2, 77) {
          seen[3] = 1
      }
      seen[4], seen[5] = atomicSwap(&t[k][1], x), atomicSwap(&t[k][1], seen[2])
      for atomicStore(&t[k][1], x&3); atomicLoad(&t[k][1]) < 5; atomicAdd(&t[k][1], 2) {
          seen[6]++
      }
      switch atomicAdd(&t[k][1], 1) {
      case 6:
          seen[7] = 1
      case atomicAdd(&t[k][1], 10) - 10:
          seen[7] = 2
      }

  - name: new_keys
    op: map
    args:
      key: in []uint64
      table: atomic []uint64
      count: atomic [1]int32
      fresh: scatter []uint64
    body: |
      for probe := range len(table) {
          at := (int(key*0x9e3779b97f4a7c15>>33) + probe) % len(table)
          if atomicCompareAndSwap(&table[at], 0, key) {
              fresh[atomicAdd(&count[0], 1)-1] = key
              return
          }
          if atomicLoad(&table[at]) == key {
              return
          }
      }

  - name: flags_in_turn
    doc: has each item raise its own flag, and then look at its partner's.
    op: map
    args:
      partner: in []int32
      flags: atomic []int32
      saw: out []int32
    body: |
      atomicStore(&flags[index()], 1)
      saw = atomicLoad(&flags[partner])

  # In each of these, every run of the body takes one ticket, and writes its index there.
  - name: scan_tickets
    op: scan
    tune: *quick
    args: &tickets
      x: in []uint32
      next: atomic [1]int32
      holder: scatter []int32
      y: out []uint32
    body: |
      ticket := atomicAdd(&next[0], 1) - 1
      holder[ticket] = int32(index())
      y = cumsum(x) + uint32(ticket)

  - name: sort_tickets
    op: sort
    tune: *quick
    args: *tickets
    body: |
      ticket := atomicAdd(&next[0], 1) - 1
      holder[ticket] = int32(index())
      order(x)
      y = uint32(ticket)

  - name: select_tickets
    op: sort
    tune: *quick
    args: {x: "in []uint32", next: "atomic [1]int32", holder: "scatter []int32", y: "out [1]uint32"}
    body: |
      holder[atomicAdd(&next[0], 1)-1] = int32(index())
      order(x)
      y = x

  - name: reduce_tickets
    op: reduce
    tune: *quick
    args: {x: "in []uint32", next: "atomic [1]int32", holder: "scatter []int32", y: out uint32}
    body: |
      ticket := atomicAdd(&next[0], 1)
      holder[ticket-1] = int32(index())
      y = sum(x + uint32(ticket))

  - name: row_tickets
    op: rows
    sizes: {N: 3}
    args: {x: "in [][N]uint32", next: "atomic [1]int32", holder: "scatter []int32", y: "out [][N]uint32"}
    body: |
      var ticket int32
      for ticket = atomicLoad(&next[0]); x%64 == 0 && !atomicCompareAndSwap(&next[0], ticket, ticket+1); {
          ticket = atomicLoad(&next[0])
      }
      if x%64 != 0 {
          ticket = atomicAdd(&next[0], 1) - 1
      }
      holder[ticket] = int32(index())
      y = sum(x) + uint32(ticket)

  - name: product_tickets
    op: matmul
    sizes: {M: 3, K: 1, N: 1}
    args: {x: "in [][M][K]uint32", b: "in [K][N]uint32", next: "atomic [1]int32", holder: "scatter []int32", y: "out [][M][N]uint32"}
    body: |
      ticket := atomicAdd(&next[0], 1) - 1
      holder[ticket] = int32(index())
      y = dot(x, b) + uint32(ticket)
