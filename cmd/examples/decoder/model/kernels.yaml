kernels:
  - name: embed
    doc: looks up a token's vector.
    op: map
    sizes: &model {Dim: 128, Heads: 4, Head: 32}
    shape: [Dim]
    args:
      table: lookup [][Dim]float32
      token: int
      x: out []float32
    body: x = table[token][index()]

  - name: RMS_norm
    op: rows
    sizes: *model
    args:
      x: in [][Dim]float32
      gain: in [Dim]float32
      y: out [][Dim]float32
    body: |
      const shrink = 0x1p-70 // at which no sum of squares overflows
      plain, shrunk := sum(x*x)/Dim, sum(x*shrink*(x*shrink))/Dim
      y = x * where(isfinite(plain), rsqrt(plain+1e-5), rsqrt(shrunk)*shrink) * gain

  - name: project
    doc: multiplies x by m rows of int8 weights, each with a scale. The product replaces y, or is added to it.
    op: matmul
    sizes:
      K: [128, 384]
    args:
      m: int
      w: in [m][K]int8
      scale: in [m][1]float32
      x: in [][K][1]float32
      add: bool
      y: inout [][m][1]float32
    body: y = dot(float32(w), x)*scale + where(add, y, 0)

  - name: rotate
    doc: turns each pair of a query and a key by an angle that grows with the position (RoPE).
    op: map
    sizes: *model
    args:
      position: int
      rates: in [Head/2]uint64
      query: inout [][2]float32
      key: inout [][2]float32
    body: |
      // A rate counts 2⁻⁶⁴ turns, so whole turns wrap away and leave the angle all its digits.
      angle := float32(int64(uint64(position)*rates[index()%(Head/2)])) * (6.283185307179586 / (1 << 64))
      c, s := cos(angle), sin(angle)
      query[0], query[1] = c*query[0]-s*query[1], s*query[0]+c*query[1]
      key[0], key[1] = c*key[0]-s*key[1], s*key[0]+c*key[1]

  - name: attend
    doc: gives each head's attention to each of the n positions so far.
    op: rows
    sizes: *model
    shape: [Heads]
    args:
      n: int
      query: lookup [][Head]float32
      keys: lookup [][Heads][Head]float32
      attention: out [][n]float32
    body: |
      head, position := coord(0), coord(1)
      var score float32
      for i := range Head {
          score += query[head][i] * keys[position][head][i]
      }
      e := exp((score - maximum(score)) / sqrt(Head))
      attention = e / sum(e)

  - name: mix
    doc: adds up the values of n positions, each weighed by its head's attention.
    op: columns
    sizes: *model
    args:
      n: int
      attention: lookup []float32
      values: in [][Dim]float32
      y: out [Dim]float32
    body: y = sum(values * attention[coord(1)/Head*n+coord(0)])

  - name: swiGLU
    op: map
    args:
      gate: in []float32
      x: inout []float32
    body: |
      e := exp(-abs(gate)) // exp(-gate) would overflow
      x *= max(gate, -200) * where(gate < 0, e, 1) / (1 + e)

  - name: pick
    doc: finds the likeliest token.
    op: reduce
    args:
      logits: in []float32
      token: out int32
    body: token = int32(argmax(logits))
