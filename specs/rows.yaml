version: 1

funcs: |
  // leveller returns the power of two that takes x to about 1, or as near to that as a normal number can.
  func leveller(x float32) float32 {
      return float32frombits((254 - min(max(float32bits(x)>>23, 1), 253)) << 23)
  }

  func square(x float32) float32 { return x * x }

kernels:
  - name: softmax
    doc: turns each row of N values into probabilities. -Inf gives 0, and any +Inf share all. A row with NaN or only -Inf gives NaN.
    op: rows
    type: [float16, bfloat16, float32]
    sizes:
      N: {min: 1, max: 1073741824}
    args:
      x: in [][N]T
      y: out [][N]T
    body: |
      e := exp(where(x == inf[T](), 0, x-maximum(x)))
      y = e * (1 / sum(e))

  - name: layer_norm
    doc: gives each row mean 0 and variance 1, then scales and shifts each column.
    op: rows
    type: [float16, bfloat16, float32]
    sizes:
      N: {min: 1, max: 1073741824}
    args:
      epsilon: float32
      x: in [][N]T
      scale: in [N]T
      shift: in [N]T
      y: out [][N]T
    body: |
      const each = 1.0 / N
      peak, plain, shrunk := maximum(abs(x)), sum(x), sum(x*0x1p-31)
      // The row is worked on at one scale, and its variance meets epsilon at another.
      outer := leveller(max(peak, sqrt(abs(epsilon))))
      level := min(leveller(peak), outer*0x1p100)
      ratio := outer * leveller(level)
      // The first mean is rounded, which matters if it is far from 0. What is left over corrects it.
      d := fma(x, level, where(isfinite(plain), plain*level, shrunk*level*0x1p31)*-each)
      left := sum(d)
      variance := max(sum(d*d)-left*(left*each), 0)*each*ratio*ratio + epsilon*outer*outer
      factor := rsqrt(variance+min(abs(epsilon), 0x1p-126)) * each // epsilon may have underflowed
      y = fma(fma(d, N, -left)*factor, scale*ratio, shift)

  - name: RMS_norm
    doc: divides each row by its root mean square, then scales each column.
    op: rows
    type: [float16, bfloat16, float32]
    sizes:
      N: {min: 1, max: 1073741824}
    args:
      epsilon: float32
      x: in [][N]T
      scale: in [N]T
      y: out [][N]T
    body: |
      // Of three scales, one keeps the squares in range. The floor keeps them from being subnormal, which is slow on CPUs.
      const up, down, each = 0x1p90, 0x1p-80, 1.0 / N
      grown := sum(square(x*up))*each + epsilon*up*up
      plain := sum(square(x))*each + epsilon
      shrunk := sum(square(abs(x)*down+0x1p-62))*each + epsilon*down*down
      level := where(isfinite(grown), up, where[float32](isfinite(plain), 0x1p24, 1))
      factor := rsqrt(where(isfinite(grown), grown, where(isfinite(plain), plain, shrunk)))
      rest := factor * where(isfinite(grown), 1, where[float32](isfinite(plain), 0x1p-24, down))
      normed := x * level * rest
      y = where(abs(normed) < where[float32](rest < 1, 0x1p-128, 0), x*level*(rest*scale), normed*scale) // scale may undo an underflow

  - name: column_sums
    doc: adds up each column of a matrix whose rows have n values.
    op: columns
    type: [float32, float64]
    args:
      n: int
      x: in [][n]T
      totals: out [n]T
    body: |
      const shrink = 0x1p-40 // at which no part of a sum overflows
      plain, shrunk := sum(x), sum(x*shrink)
      totals = where(isfinite(plain), plain, shrunk/shrink)
