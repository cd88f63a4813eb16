# Operands that would give infinity or a fault if they were worked out from padding.
kernels:
  - name: tensor_inverted
    op: matmul
    args: {k: int, n: int, m: int, a: "in [][m][k]bfloat16", b: "in [k][n]bfloat16", c: "out [][m][n]float32"}
    body: c = dot(toBFloat16(12/a), b)

  - name: tensor_looked_up
    op: matmul
    args:
      k: int
      n: int
      m: int
      a: in [][k][m]float32
      divisor: in [][k][m]int8
      table: lookup []float32
      code: in [n][k]uint16
      c: out [][m][n]float32
    body: c = dot(transposed(toFloat16(a+float32(12/divisor))), transposed(toFloat16(table[code-1])))
