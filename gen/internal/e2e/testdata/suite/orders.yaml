kernels:
  # NVIDIA's assembler gets each of these wrong if it is written as plain C.
  - name: orders
    op: map
    args:
      x: in []float32
      n: in []uint64
      r: out [][7]bool
    body: |
      var zero float32
      narrow := int16(float64(n))
      r = [...]bool{abs(x) >= 0, x*x > -1, -abs(x) <= 1, !(abs(x) >= zero), min(0, narrow) == int16(zero), where(narrow > 0, 0, narrow) != int16(zero),
          sorted([3]int16{0, -narrow, 0})[0] == -narrow}

  # A compiler works these out itself, and PoCL's can lose a NaN on the way.
  - name: foreseen
    op: map
    type: float32
    args:
      r: out [][3][18]T
    body: |
      var zero T
      for i, v := range [...]T{zero / zero, 1 / zero, -1 / zero} {
          r[i] = [...]T{
              sqrt(v), rsqrt(v), exp(v), exp2(v), log(v), log2(v), sin(v), cos(v), tan(v), round(tanh(v)), erf(v), pow(v, 3), atan2(v, v) * 0,
              floor(v), ceil(v), round(v), trunc(v), fma(v, 2, 1),
          }
      }

  # PoCL 7 adds barriers to a loop that it knows a whole group to take, and then adds some shares twice.
  - name: looped_rows
    op: rows
    sizes: {N: 37}
    args:
      on: bool
      x: in [N]uint32
      turns: in []uint32
      y: out [][N]uint32
    body: |
      var hash uint32
      if on {
          for k := range uint32(2) {
              hash = hash*1000003 + k + x
          }
          for k := range turns & 3 {
              hash = hash*1000003 + k
          }
      }
      y = sum(hash ^ maximum(hash))
