# Products that tensor cores can take, in each format and layout.
kernels:
  - name: tensor_plain
    op: matmul
    type: [bfloat16, float64]
    args: {k: int, n: int, m: int, a: "in [][m][k]T", b: "in [][k][n]T", c: "out [][m][n]float32"}
    body: c = float32(dot(a, b))

  - name: tensor_stacked
    op: matmul
    sizes: {K: {min: 1, max: 65536}, N: {min: 1, max: 65536}}
    args: {m: int, a: "in [][m][K]float16", b: "in [N][K]float16", bias: "in [N]float32", c: "inout [][m][N]float32"}
    body: c += dot(a, transposed(b)) + bias + float32(coord(0)+coord(1))

  - name: tensor_turned
    op: matmul
    args: {k: int, n: int, m: int, a: "in [][k][m]float16", b: "in [k][n]int8", c: "out [][m][n]float16"}
    body: c = dot(transposed(a), float32(b))

  - name: tensor_bytes
    op: matmul
    args: {k: int, n: int, m: int, a: "in [][m][k]int8", b: "in [][k][n]uint8", c: "out [][m][n]int32"}
    body: c = dot(int32(a), int32(b))

  - name: tensor_rounded
    op: matmul
    args: {k: int, n: int, m: int, scale: "in []float32", a: "in [][m][k]float32", b: "in [n][k]bfloat16", c: "out [][m][n]float32"}
    body: c = dot(toTFloat32(a*scale), transposed(max(b, 0)))

  - name: tensor_paired
    op: matmul
    args:
      k: int
      n: int
      m: int
      g: int
      a: in [][m][k]bfloat16
      b: in [k][n]bfloat16
      w: in [n][k]uint4
      scale: in [n][k/g]bfloat16
      c: out [][m][n]float32
    body: c = dot(a, b) - 2*dot(a, transposed(toBFloat16((float32(w)-8)*scale)))

  - name: tensor_abreast
    op: matmul
    args: {k: int, n: int, m: int, a: "in [][m][k]float16", b: "in [n][k]float16", d: "in [n][k]float16", c: "out [][m][n]float32"}
    body: c = dot(a, transposed(b)) - 2*dot(a, transposed(d))

  - name: tensor_few
    op: matmul
    sizes: {M: 7, K: 8256, N: 77}
    args: {a: "in [][M][K]uint8", w: "in [][N][K]int4", b: "in [N][K]int8", c: "out [][M][N]int32"}
    body: c = dot(int32(a), transposed(int32(w))) - 2*dot(int32(a), transposed(int32(b)))

  - name: tensor_zero_points
    op: matmul
    sizes: {K: 384, N: 77}
    args:
      a: in [][3][K]float16
      w: in [N][K]uint4
      zero: in [N][K/32]uint4
      scale: in [N][K/64]float16
      c: out [][3][N]float32
    body: c = dot(a, transposed(toFloat16(scale * (float32(w) - float32(zero)))))

  - name: tensor_small
    op: matmul
    sizes: {M: {min: 1, max: 64}, K: {min: 1, max: 256}, N: {min: 1, max: 64}}
    args: {a: "in [][M][K]float16", b: "in [][N][K]float16", d: "in [K][N]int8", bias: "in [][N]float32", c: "inout [][M][N]float32"}
    body: c += dot(a, transposed(b)) - 2*dot(a, float32(d)) + bias
