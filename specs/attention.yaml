version: 1

kernels:
  - name: attention
    doc: >-
      gives each of H heads of each of m queries the mean of n values, weighted by the softmax of its products with their
      keys over the square root of D. Each H/G neighbouring heads share one of the G groups of keys and values.
    <<: &attention
      op: attention
      type: [float16, bfloat16, float32]
      sizes:
        H: {min: 1, max: 65536}
        G: {min: 1, max: 65536}
        D: {min: 1, max: 65536}
    args:
      m: int
      n: int
      queries: in [][m][H][D]T
      keys: in [][n][G][D]T
      values: in [][n][G][D]T
      y: out [][m][H][D]T
    body: y = attend(dot(queries, keys)*rsqrt(T(D)), true, values)

  - name: causal_attention
    doc: is Attention for queries at the last m of the n positions. Each sees its own key, and those of up to span-1 positions before it.
    <<: *attention
    args:
      m: int
      n: int
      span: int
      queries: in [][m][H][D]T
      keys: in [][n][G][D]T
      values: in [][n][G][D]T
      y: out [][m][H][D]T
    body: |
      age := coord(1) + n - m - coord(3)
      y = attend(dot(queries, keys)*rsqrt(T(D)), age >= 0 && age < span, values)

  - name: cached_attention
    doc: >-
      is CausalAttention over caches of n positions, each filled to its own length. The queries are at the last m filled
      positions, and see all keys up to their own. What lies beyond the length has no effect.
    <<: *attention
    args:
      m: int
      n: int
      lengths: in []int32
      queries: in [][m][H][D]T
      keys: in [][n][G][D]T
      values: in [][n][G][D]T
      y: out [][m][H][D]T
    body: y = attend(dot(queries, keys)*rsqrt(T(D)), coord(3) <= coord(1)+int(lengths)-m, values)
