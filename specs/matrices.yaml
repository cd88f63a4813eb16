version: 1

funcs: |
  const grow, shrink = 0x1p84, 0x1p-84 // dotScaled is scaled by one of these twice

  // biased returns sum + bias, which may fit although the sum does not.
  func biased(sum, overflow, bias float32) float32 {
      if unlikely(overflow != 0) {
          return (overflow + bias*shrink*shrink) * grow * grow
      }
      return sum + bias
  }

kernels:
  - name: transpose
    doc: transposes each of count matrices of rows by cols.
    op: transpose
    type: [uint8, float16, float32, float64]
    shape: [count, rows, cols]
    args:
      count: int
      rows: int
      cols: int
      x: in []T
      y: out []T
    body: y = x

  - name: matmul
    doc: multiplies each matrix of a by the one at its place in b.
    op: matmul
    type: [float16, bfloat16, float32, float64]
    sizes:
      M: {min: 1, max: 16777216}
      K: {min: 1, max: 16777216}
      N: {min: 1, max: 16777216}
    args:
      a: in [][M][K]T
      b: in [][K][N]T
      c: out [][M][N]T
    body: c = dot(a, b)

  - name: linear
    doc: multiplies each row of x by w, and adds bias.
    op: matmul
    type: [float16, bfloat16, float32]
    sizes:
      K: {min: 1, max: 16777216}
      N: {min: 1, max: 16777216}
    args:
      x: in [][1][K]T
      w: in [K][N]T
      bias: in [N]T
      y: out [][1][N]T
    body: y = biased(dot(x, w), dotScaled(x, w), bias)

  - name: gemm
    doc: multiplies each matrix of a by the one at its place in b. Unlike Matmul, it needs no compile for each extent.
    op: matmul
    type: [float16, bfloat16, float32, float64]
    args:
      m: int
      k: int
      n: int
      a: in [][m][k]T
      b: in [][k][n]T
      c: out [][m][n]T
    body: c = dot(a, b)

  - name: linear_int8
    doc: multiplies each row of x by each row of w, scales the sum by the factors of both rows, and adds bias.
    op: matmul
    type: [float16, bfloat16, float32]
    sizes:
      K: {min: 1, max: 131071} # so that every sum fits int32
      N: {min: 1, max: 16777216}
    args:
      x: in [][1][K]int8
      xScale: in []float32
      w: in [N][K]int8
      wScale: in [N]float32
      bias: in [N]T
      y: out [][1][N]T
    body: |
      // This factor comes last, so that no step overflows unless the result does.
      last := where[float32](abs(xScale) > 0x1p96, 0x1p33, where[float32](abs(xScale) > 0x1p-100, 2, 1))
      first := xScale * where[float32](last > 2, 0x1p-33, 1.5-last/2)
      y = fma(float32(dot(int32(x), transposed(int32(w))))*first*wScale, last, bias)

  - name: linear_int4
    doc: multiplies each row of x by each row of w, and adds bias. Each G weights share a scale, and each scaled weight is rounded to bfloat16.
    op: matmul
    sizes:
      K: {min: 1, max: 16777216}
      N: {min: 1, max: 16777216}
      G: {min: 1, max: 16777216}
    args:
      x: in [][1][K]bfloat16
      w: in [N][K]int4
      scale: in [N][K/G]bfloat16
      bias: in [N]bfloat16
      y: out [][1][N]bfloat16
    body: |
      sum := dot(x, transposed(toBFloat16(float32(w)*scale)))
      y = biased(sum, dotScaled(x, transposed(toBFloat16(float32(w)*scale))), bias)

  - name: gemm_TF32
    doc: is Gemm with each element rounded to 11 significant bits first, which lets it use tensor cores.
    op: matmul
    args:
      m: int
      k: int
      n: int
      a: in [][m][k]float32
      b: in [][k][n]float32
      c: out [][m][n]float32
    body: c = dot(toTFloat32(a), toTFloat32(b))

  - name: swi_GLU
    doc: multiplies each row of x by each row of gate and of up, and gives the first product's SiLU times the second.
    op: matmul
    type: [float16, bfloat16]
    sizes:
      K: {min: 1, max: 16777216}
      N: {min: 1, max: 16777216}
    args:
      x: in [][1][K]T
      gate: in [N][K]T
      up: in [N][K]T
      y: out [][1][N]T
    body: |
      g, gScaled := dot(x, transposed(gate)), dotScaled(x, transposed(gate))
      u, uScaled := dot(x, transposed(up)), dotScaled(x, transposed(up))
      root := exp(-abs(g) / 2)  // exp(-g) would overflow, and exp(g) underflow where u makes up for that
      r := rsqrt(1 + root*root) // an exact division branches, and 16 bits do not need one
      gated, half := max(g, -400)*(r*r), where(g < 0, root, 1)
      y = gated * half * (half * u)
      if unlikely(gScaled != 0 || uScaled != 0) {
          switch gTiny, uTiny := gScaled != 0 && isfinite(g), uScaled != 0 && isfinite(u); {
          case gTiny:
              y = where(uScaled != 0, gScaled*uScaled, u*shrink*gScaled*shrink) / 2
          case uTiny:
              y = where(gScaled != 0, max(gScaled, 0)*uScaled, max(g, 0)*shrink*uScaled*shrink)
          case gScaled > 0:
              y = u * grow * gScaled * grow
          case uScaled != 0:
              half = exp2(min(g, 0)*0.72134752 + 84) // grow * exp(g/2)
              y = gated * half * uScaled * half
          }
      }
