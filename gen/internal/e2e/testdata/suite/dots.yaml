kernels:
  - name: any_half
    op: matmul
    args:
      m: int
      k: int
      n: int
      x: in [][m][k]float16
      w: in [k][n]float16
      y: out [][m][n]float32
    body: y = dot(x, w)

  - name: any_int8
    op: matmul
    args:
      m: int
      k: int
      n: int
      x: in [][m][k]int8
      w: in [n][k]int8
      y: out [][m][n]int32
    body: y = dot(int32(x), transposed(int32(w)))

  # The first two calls share an operand, the third has a type of its own, and the last repeats the first.
  - name: any_gated
    op: matmul
    args:
      m: int
      k: int
      n: int
      x: in [][m][k]float32
      gate: in [n][k]bfloat16
      up: in [n][k]bfloat16
      y: out [][m][n]float32
      z: out [][m][n]float32
      rising: out [][m][n]int64
    body: |
      y = dot(x, transposed(gate))
      z = dot(x, transposed(up))
      rising = dot(where(x > 0, int64(1)<<33, 0), transposed(where(gate < up, int64(1), 0)))
      y += dot(x, transposed(gate))

  - name: both_layouts
    op: matmul
    sizes: &extents
      M: &extent {min: 1, max: 30000}
      K: *extent
      N: *extent
    args:
      a: in [][M][K]int32
      turned: in [][K][M]int32
      b: in [K][N]int32
      y: out [][M][N]int32
    body: |
      right := b
      y = dot(a, right)
      right *= b
      y -= 3 * dot(transposed(turned), right)
      right++

  - name: any_quantized
    op: matmul
    args:
      m: int
      k: int
      n: int
      g: int
      x: in [][m][k]bfloat16
      w: in [n][k]uint4
      zero: in [n][k/g]int4
      scale: in [n][k/g]bfloat16
      y: out [][m][n]float32
    body: y = dot(x, transposed(toBFloat16((float32(w) - float32(zero)) * scale)))

  # The right operand's bytes and groups lie across each other.
  - name: packed_across
    op: matmul
    sizes: {M: *extent, K: *extent, N: *extent, G: *extent}
    args:
      x: in [][M][K]int4
      step: in [][M][K/G]int8
      w: in [][K][N]int4
      scale: in [K/G][N]uint4
      y: out [][M][N]int32
    body: y = dot(int32(x)+int32(step), int32(w)*int32(scale))
