tests: on

funcs: |
  func sign(x int32) int32 {
      if x > 0 {
          return 1
      } else if x < 0 {
          return -1
      }
      panic("0 has no sign: 100% \"sure\" */") // unsigned
  }

  func traced(x int32) int32 {
      println("at", x)
      return x
  }

kernels:
  - name: signs
    op: map
    checks: off
    args:
      x: in []int32
      y: out []int32
    body: |
      if x > 9 {
          panic("too large") // large
      }
      y = sign(x)
    test:
      ranges: {x: {min: 1, max: 9}}

  - name: show
    op: map
    args:
      x: in []int32
      y: out []int32
    body: |
      if x == 3 {
          println("100%d", index(), int8(-x), uint64(x)<<62, float32(x)/10, -1/float64(x), x > 0, complex(float32(x), -1))
          println()
          panic("after")
      }
      y = x
    test:
      ranges: {x: {min: 4, max: 9}}

  # Its stages work the operand out several times.
  - name: show_rows
    op: rows
    args:
      x: in [][3]int32
      y: out [][3]int32
    body: |
      total := sum(x)
      if x < 0 {
          y = traced(x) - total
      }
    test:
      ranges: {x: {min: 4, max: 9}}

  - name: show_rounds
    op: group
    args:
      x: in [][40]int32
      y: out []int32
    body: |
      for t := range threads(40) {
          if x[t] < 0 {
              y += traced(x[t])
          }
      }
      if y < 0 {
          println("sum", y)
      }
    test:
      ranges: {x: {min: 4, max: 9}}
