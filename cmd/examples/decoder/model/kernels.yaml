kernels:
  - name: arrange
    doc: turns a matrix with a row for each output into one with a column for each.
    op: transpose
    type: &types [bfloat16, float32]
    shape: [outputs, inputs]
    args:
      outputs: int
      inputs: int
      x: in []float32
      y: out []T
    body: y = x

  - name: quantize
    doc: rounds each group of weights to 4 bits and a scale.
    op: map
    sizes:
      Pairs: {min: 1, max: 64}
    args:
      x: in [][Pairs][2]float32
      packed: out [][Pairs]uint8
      scale: out []bfloat16
    body: |
      for _, pair := range x {
          scale = max(scale, abs(pair[0]), abs(pair[1]))
      }
      scale = toBFloat16(scale / 7)
      for i, pair := range x {
          packed[i] = uint8(int8(round(pair[0]/scale))&15 | int8(round(pair[1]/scale))<<4)
      }

  - name: draw
    doc: fills y with random numbers of a mean, and within some reach of it.
    op: map
    args:
      seed: uint64
      mean: float32
      reach: float32
      y: out []float32
    body: y = mean + reach*(2*uniform[float32](seed, index())-1)

  - name: embed
    doc: starts x off as each token's vector, with no change to it.
    op: map
    type: *types
    shape: [m, dim]
    args:
      m: int
      dim: int
      table: lookup []float32
      tokens: lookup []int32
      x: out []float32
      change: out []T
    body: x, change = table[int(tokens[coord(0)])*dim+coord(1)], 0

  - name: add_and_norm
    doc: adds change to x, and gives the RMS norm of that.
    op: rows
    type: *types
    sizes:
      Dim: {min: 1, max: 1048576}
    args:
      change: in [][Dim]T
      gain: in [Dim]float32
      x: inout [][Dim]float32
      y: out [][Dim]T
    body: |
      const shrink = 0x1p-70 // at which no sum of squares overflows
      x += change
      plain, shrunk := sum(x*x)/Dim, sum(x*shrink*(x*shrink))/Dim
      y = x * where(isfinite(plain), rsqrt(plain+1e-5), rsqrt(shrunk)*shrink) * gain

  - name: rotate
    doc: >-
      takes the query, key and value of each of the last m positions, turns the pairs of the first two by angles that grow
      with the position (RoPE), and puts the last two into their caches.
    op: map
    type: *types
    shape: [m, queryPairs + 2*keyPairs]
    args:
      m: int
      queryPairs: int
      keyPairs: int
      length: lookup []int32
      rates: lookup []uint64
      pair: in [][2]T
      queries: scatter []T
      keys: scatter []T
      values: scatter []T
    tune: {unroll: 1} # one token has few items, and each takes long
    body: |
      position, at := int(length[0])-m+coord(0), coord(1)
      // A rate counts 2⁻⁶⁴ turns, so whole turns wrap away and leave the angle all its digits.
      angle := float32(int64(uint64(position)*rates[at%len(rates)])) * (2 * math.Pi / (1 << 64))
      c, s := cos(angle), sin(angle)
      x, y := c*pair[0]-s*pair[1], s*pair[0]+c*pair[1]
      switch cached := 2 * (position*keyPairs + at - queryPairs); {
      case at < queryPairs:
          to := 2 * (coord(0)*queryPairs + at)
          queries[to], queries[to+1] = x, y
      case at < queryPairs+keyPairs:
          keys[cached], keys[cached+1] = x, y
      default:
          values[cached-2*keyPairs], values[cached-2*keyPairs+1] = pair[0], pair[1]
      }

  - name: activate
    doc: gives the SiLU of the first of each pair, times the second.
    op: map
    type: *types
    args:
      x: in [][2]T
      y: out []T
    tune: {unroll: 2}
    body: |
      e := exp(-abs(x[0])) // exp(-x) would overflow
      y = max(x[0], -200) * where(x[0] < 0, e, 1) / (1 + e) * x[1]

  - name: likeliest
    op: reduce
    type: *types
    args:
      logits: in []T
      token: out int32
    body: |
      token = int32(argmax(logits))
      if !isfinite(maximum(logits)) {
          panic("the model's scores have overflowed, so its weights are damaged")
      }

  - name: rank
    doc: lists the tokens, the likeliest first, and their chances at a temperature.
    op: rows
    type: *types
    sizes: &tokens
      Tokens: {min: 1, max: 16777216}
    args:
      temperature: float32
      logits: in [][Tokens]T
      tokens: out [][Tokens]int32
      chances: out [][Tokens]float32
    body: |
      order(descending(logits))
      weight := exp((logits - maximum(logits)) / temperature)
      tokens, chances = int32(coord(1)), weight/sum(weight)

  - name: sample
    doc: draws one of the first tokens whose chances together reach topP. Each position has a random number of its own.
    op: rows
    sizes: *tokens
    args:
      seed: uint64
      topP: float32
      length: in []int32
      tokens: lookup []int32
      chances: in [][Tokens]float32
      token: out []int32
    body: |
      before := cumsum(chances) - chances
      counts := coord(1) == 0 || before < topP && chances > 0
      drawn := uniform[float32](seed, int(length)) * sum(where(counts, chances, 0))
      if isnan(drawn) {
          panic("the model's scores have overflowed, so its weights are damaged")
      }
      token = tokens[maximum(where(counts && before <= drawn, coord(1), 0))]
