kernels:
  # No bounds can be found for this visibility. The score faults for a key of another document.
  - name: documents
    op: attention
    sizes: {H: 4, G: 2, D: 32, W: 128}
    args:
      m: int
      n: int
      document: lookup []int32
      slope: lookup []float32
      gain: in []float32
      queries: in [][m][H][D]bfloat16
      keys: in [][n][G][D]bfloat16
      values: in [][n][G][W]bfloat16
      y: inout [][m][H][W]float32
      written: accum [1]int32
    body: |
      apart := document[coord(3)] - document[coord(1)]
      score := 3*tanh(dot(queries, keys)/8) - slope[coord(2)+int(apart)*H]*float32(coord(3)%5)
      y += gain*attend(score, apart == 0 && coord(3)%H != coord(2), values) + float32(index()%3+coord(1)-coord(2))
      written[0]++

  # Tiles are skipped by bounds, also where the sum wraps.
  - name: banded
    op: attention
    args:
      m: int
      n: int
      shift: int
      limit: int
      queries: in [][m][6][64]float16
      cache: in [][n][2][64]float16
      y: out [][m][6][64]float32
    body: |
      near := 2*coord(3)-coord(1)+shift < limit
      y = attend(dot(queries, cache)/16, (near || coord(3) == 9*coord(1)) && !(int32(coord(2)-coord(3)) >= 3), cache)

  # The score turns NaN into 0, and the size of a head is no whole step of the tensor cores.
  - name: rectified
    op: attention
    args:
      queries: in [][70][2][8]bfloat16
      keys: in [][256][2][8]bfloat16
      values: in [][256][2][8]bfloat16
      y: out [][70][2][8]float32
      floor: float32
    body: |
      s := dot(queries, keys)
      y = attend(where(s > 0, s, 0)+where(coord(3) < 128, floor, 0), coord(3) > 0 || coord(2) == 0, values)

  - name: packed_cache
    op: attention
    args:
      n: int
      heads: int
      d: int
      scale: lookup []float64
      queries: in [][2][heads][d]int8
      keys: in [][n][1][d]int8
      values: in [][n][1][3]int8
      y: out [][2][heads][3]float64
    body: y = attend(float64(dot(int32(queries), int32(keys)))/10000, coord(3)%7 > 0, float64(values)*scale[coord(3)-1])

  # Each check belongs to the operand that needs it, and not to its neighbour in the assignment.
  - name: paired_checks
    op: attention
    args:
      shown: int
      bias: lookup []float32
      queries: in [][1][1][1]float32
      keys: in [][3][1][1]float32
      values: in [][3][1][1]float32
      y: out [][1][1][1]float32
    body: |
      j := coord(3)
      visible, known, x := j < shown, j < len(bias), bias[j]
      y = attend(dot(queries, keys)+x, visible, where(known, values, 0))

  # The factor alone can make a score overflow.
  - name: weighted
    op: attention
    args:
      factor: lookup []float32
      queries: in [][1][1][1]float32
      keys: in [][3][1][1]float32
      values: in [][3][1][1]float32
      y: out [][1][1][1]float32
    body: y = attend(dot(queries, keys)*factor[coord(3)], true, values)
