# Operations that do not commute, over each kind of state. A value of 13 makes lastOf fault.
funcs: |
  func lastOf(a, b uint32) uint32 {
      _ = 1 / (b - 13) // join
      return where(b != 0, b, a)
  }

  // chain applies one map v*m[0] + m[1] after another.
  func chain(a, b [2]uint32) [2]uint32 { return [2]uint32{a[0] * b[0], a[1]*b[0] + b[1]} }

  type span struct {
      any         bool
      first, last int8
      rises       uint16
  }

  func spanOf(x uint32) span { return span{true, int8(x), int8(x), 0} }

  func extend(a, b span) span {
      if !a.any || !b.any {
          return where(a.any, a, b)
      }
      return span{true, a.first, b.last, a.rises + b.rises + where(a.last < b.first, uint16(1), 0)}
  }

  // digest mixes the parts of a state, so that one output checks them all.
  func digest(last uint32, m [2]uint32, s span) uint32 {
      return last + 3*m[0] + 5*m[1] + 7*uint32(s.first) + 1001*uint32(s.last) + 100003*uint32(s.rises) + where(s.any, uint32(11), 0)
  }

  // chains is the largest state there may be.
  type chains [32][2]uint32

  func chainsOf(x, scale, step uint32) (c chains) {
      for i := range c {
          c[i] = [2]uint32{scale, x + step*uint32(i)}
      }
      return c
  }

  func chainAll(a, b chains) chains {
      for i := range a {
          a[i] = chain(a[i], b[i])
      }
      return a
  }

  func digestAll(c chains) (d uint32) {
      for _, m := range c {
          d = 31*d + m[0] + 5*m[1]
      }
      return d
  }

kernels:
  - name: ordered_reduce
    op: reduce
    args:
      x: in []uint32
      total: out uint32
    body:
      small: |
        _ = 1 / (x - 14) // reduce
        total = digest(fold(x, 0, lastOf), fold([2]uint32{x | 1, x}, [2]uint32{1, 0}, chain), fold(spanOf(x), span{}, extend))
      large: total = digestAll(fold(chainsOf(x, x|1, 1), chainsOf(0, 1, 0), chainAll))

  - name: ordered_scan
    op: scan
    args:
      x: in []uint32
      y: out []uint32
      total: out uint32
    body:
      small: |
        _ = 1 / (x - 14) // scan
        y = digest(scan(x, 0, lastOf), scan([2]uint32{x | 1, x}, [2]uint32{1, 0}, chain), scan(spanOf(x), span{}, extend))
        total = digest(fold(x, 0, lastOf), fold([2]uint32{x | 1, x}, [2]uint32{1, 0}, chain), fold(spanOf(x), span{}, extend))
      large: |
        d := digestAll(scan(chainsOf(x, x|1, 1), chainsOf(0, 1, 0), chainAll))
        y, total = d, d

  # Tiles of at most 128 items reach every tier of a scan with little memory.
  - name: short_tiles
    op: scan
    tune: {block: 32, unroll: 1}
    args:
      x: in []uint32
      y: out []uint32
      total: out uint32
    body: |
      m := exscan([2]uint32{x | 1, x}, [2]uint32{1, 0}, chain)
      y, total = m[1], m[1]

  - name: ordered_rows
    op: rows
    sizes:
      N: {min: 1, max: 100000000}
    args:
      x: in [][N]uint32
      y: out [][N]uint32
      total: out []uint32
    body:
      small: |
        _ = 1 / (x - 14) // rows
        d := digest(fold(x, 0, lastOf), fold([2]uint32{x | 1, x}, [2]uint32{1, 0}, chain), fold(spanOf(x), span{}, extend))
        y = x ^ d
        total = sum(y)
      large: |
        d := digestAll(fold(chainsOf(x, x|1, 1), chainsOf(0, 1, 0), chainAll))
        y = x ^ d
        total = sum(y)
