kernels:
  # NVIDIA's assembler gets each of these wrong if it is written as plain C.
  - name: orders
    op: map
    args:
      x: in []float32
      n: in []uint64
      r: out [][6]bool
    body: |
      var zero float32
      narrow := int16(float64(n))
      r = [...]bool{abs(x) >= 0, x*x > -1, -abs(x) <= 1, !(abs(x) >= zero), min(0, narrow) == int16(zero), where(narrow > 0, 0, narrow) != int16(zero)}
