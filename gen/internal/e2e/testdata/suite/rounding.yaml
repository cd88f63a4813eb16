# What rounding and overflow must not do to a result.
funcs: |
  func draw[F float32 | float64](n int) F { return uniform[F](1, n) }
  func wider(a, b [2]int32) [2]int32      { return [2]int32{min(a[0], b[0]), max(a[1], b[1])} }
  func counted(a, b [63]int32) [63]int32  { return [63]int32{62: a[62] + b[62]} }

kernels:
  - name: short_uniform
    op: map
    type: [float16, bfloat16]
    args:
      y: out [][4]T
      plain: out []float32
    body: |
      type alias = T
      var u T
      u = uniform[T](1, index())
      y = [4]T{uniform[T](1, index()), u, draw[T](index()), float32(float64(draw[alias](index())))}
      plain = draw[float32](index())

  - name: full_scan
    op: scan
    args:
      x: in []float32
      y: out []float32
    body: |
      y = cumsum(x) + float32(scan([63]int32{62: 1}, [63]int32{}, counted)[62]&0)

  - name: pile
    op: histogram
    shape: [n]
    args:
      n: int
      each: int
      value: float32
      bins: accum []float32
    body: |
      for i := range each {
          bins[(index()+i)%2] += value
      }

  - name: pile_up
    op: transpose
    shape: [n, 1]
    args:
      n: int
      each: int
      value: float32
      bins: accum []float32
    body: |
      for i := range each {
          bins[(index()+i)%2] += value
      }

  - name: balance
    op: scan
    tune: {unroll: 1}
    args:
      x: inout []float32
      total: out float32
    body: |
      total = sum(x)
      x = cumsum(x) / 2

  - name: span
    op: reduce
    args:
      x: in []int32
      ends: out [2]int32
    body: ends = reduce([2]int32{x, x}, [2]int32{1<<31 - 1, -1 << 31}, wider)

  - name: rarely
    op: stencil
    shape: [rows, cols]
    args:
      rows: int
      cols: int
      x: window [3][1]int32
      y: out []int32
      total: out int32
    body: |
      y = x[0][0] - x[2][0]
      if unlikely(y%97 == 0) {
          y = x[1][0]
      } else {
          y++
      }
      total = sum(y)

  - name: hoisted
    op: map
    args:
      a: int32
      b: int32
      x: in []int32
      y: out []int32
    body: |
      own := x + 1
      once := int32(exp2(float32(a))) + a
      quotient := once / b
      y = own*once + quotient

  - name: zero_over
    op: map
    args: {x: "in []float32", n: "in []int16", y: "out [][2]float32"}
    body: |
      var zero float32
      y[0], y[1] = zero/x, zero/float32(n)

  - name: rounded_twice
    op: map
    args:
      x: in []float32
      y: out [][3]float32
    body: y = [3]float32{toTFloat32(toBFloat16(x)), toBFloat16(toTFloat32(x)), toTFloat32(toFloat16(x))}
