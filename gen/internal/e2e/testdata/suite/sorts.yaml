kernels:
  - name: sort_keys
    op: sort
    type: [int8, float16, float32, int64]
    args: {x: "in []T", y: "out []T", at: "out []int64"}
    body: |
      y, at = x, int64(index())
      order(descending(x))

  - name: leaderboard
    op: sort
    args: {league: "in []uint8", points: "in []float32", player: "out []int64"}
    body: |
      order(league, descending(points))
      player = int64(index())

  # Its keys take 113 bits and straddle words, and its outputs are its inputs.
  - name: sort_records
    op: sort
    sizes: {N: {min: 1, max: 100}}
    args:
      ranks: lookup []int16
      kind: inout []int32
      weight: in []float64
      row: inout [][N]uint8
      copied: out []float64
      seen: accum [1]uint32
    body: |
      order(kind%2 == 0, descending(ranks[kind]), weight*weight+1, uint32(row[0]))
      seen[0]++
      copied = weight
      if weight < 0 {
          return
      }
      row[N-1]++

  - name: sort_bytes
    op: sort
    args: {x: "inout []uint8"}
    body: order(x)

  # Its keys take 81 bits. The items that it drops still count, and fault.
  - name: select_records
    op: sort
    sizes: {K: {min: 1, max: 65536}}
    args:
      ranks: lookup []int16
      kind: in []int32
      row: in [][2]float64
      at: out [K]int64
      second: out [K]float64
      seen: accum [2]uint32
    body: |
      order(kind%2 == 0, descending(ranks[kind/2]), row[0])
      at = int64(index())
      seen[kind%3]++
      if row[1] < 0 {
          return
      }
      second = row[1]

  - name: first_byte
    op: sort
    shape: [n]
    args: {n: int, at: out int64}
    body: |
      order(uint8(n - index()))
      at = int64(index())
