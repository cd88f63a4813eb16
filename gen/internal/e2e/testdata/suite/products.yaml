kernels:
  # Neither operand is 0 at 0, so padding that took part would show.
  - name: fused_product
    op: matmul
    sizes: &extents
      M: &extent {min: 1, max: 30000}
      K: *extent
      N: *extent
    args:
      a: in [][M][K]int8
      scale: in []float32
      b: in [][K][N]float32
      bias: in [N]float16
      shift: in [][N]int8
      mask: in [M][N]int16
      c: inout [][M][N]float32
      place: out [][M][N]int32
    body: |
      left := float32(a)*scale + 1
      c += dot(left, 2/b) + bias*scale + float32(shift)
      if mask > 0 {
          place = int32(coord(0)*1000003 + coord(1)*1009 + coord(2) - 7*index())
      }

  - name: shared_right
    op: matmul
    sizes: *extents
    args:
      x: in [][M][K]int32
      w: in [K][N]int32
      divisor: in [][M][N]int32
      y: out [][M][N]int32
    body: |
      left := x + 1000/x // left
      right := w - 1000/w // right
      y = dot(left, right) + int32(coord(0)*1000003+coord(1)*1009+coord(2)-7*index())
      y /= divisor // epilogue

  - name: shared_left
    op: matmul
    math: exact
    sizes: *extents
    args:
      w: in [M][K]float64
      x: in [][K][N]float64
      y: out [][M][N]float64
    body: y = dot(w, x)

  - name: squared
    op: matmul
    sizes: {N: *extent}
    args:
      x: in [][N][N]uint8
      y: out [][N][N]uint8
    body: y = dot(x, x+1)/2 + x
