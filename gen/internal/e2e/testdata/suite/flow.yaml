# Statements and functions. Flow gathers one result from each case.
funcs: |
  func branches(a, b int) int {
      if d := a - b; d > 3 {
          return 1
      } else if e := d * 2; e < -6 {
          return e
      } else if d == 0 {
          a := a + 1
          {
              a := a * 2
              b += a
          }
          return a + b
      }
      return -1
  }

  func switches(a, b int) (r int) {
      switch k := a % 5; k {
      default:
          r = 7
      case 0, 1:
          if b > 2 {
              break
          }
          r = 1
      case b:
          k = 0
          r = 2 + k
      case 3:
      }
      switch {
      case a > b:
          r += 10
      case a > 0, b > 0:
          r += 20
      }
      switch a > 3 {
      case true:
          return r + 100
      default:
          return r + 200
      }
  }

  func labels(a, b int) (r int) {
  rows:
      for i := range 6 {
          for j := 0; ; j++ {
              switch {
              case j == a&3:
                  continue
              case j > i:
                  continue rows
              case i*j == b+9:
                  break rows
              case j == 2:
                  break
              default:
                  r += 1000
              }
              r += i*10 + j
          }
      }
  pick:
      switch {
      case a > 0:
          for range 3 {
              if r++; r%3 == 0 {
                  break pick
              }
          }
          r = -r
      }
      return
  }

  func loops(a, b int) (r int) {
      for i, j := 0, b; i < j; i, j = i+1, j-1 {
          if i == a {
              continue
          }
          r = r*3 + i ^ j
      }
      for i := a; i >= 0; i -= 2 {
          r += i
      }
      for i := 0; i < 9; i++ {
          if i == b {
              i += 3
          }
          r = r*2 + i
      }
      for a > 1 {
          a /= 2
          r++
      }
      for {
          if b++; b > 4 {
              return r + b
          }
      }
  }

  func ranges(a, b int) (r int) {
      for i := range a {
          a--
          i += 2
          r = r*2 + i
      }
      last := -1
      for last = range b {
      }
      var small uint8
      for small = range 255 {
          r += int(small & 1)
      }
      for i := range int8(b) {
          var fresh int
          fresh += int(i * 40)
          r += fresh
      }
      return r*100 + last + int(small) + a
  }

  // A counter may wrap on its way to the bound.
  func wrappingCounters(a, b int) (r int) {
      for i := uint8(a); i < 250; i += 100 {
          if r++; r > 20 {
              break
          }
      }
      for i := int8(b + 100); i > 0; i += 9 {
          r += 100
      }
      for i := uint32(3); i <= 3; i-- {
          r += 10000
      }
      return r
  }

  // No guarded operand may fault.
  func shortCircuits(a, b int) (r int) {
      table := [...]int{5, 0, 7, 1}
      if b != 0 && a/b > 1 || a >= 0 && a < len(table) && table[a] > 1 {
          r = 1
      }
      for i := 0; i < 4 && table[i] != a; i += 1 + table[i]&0 {
          if i == b {
              continue
          }
          r += 2
      }
      switch {
      case b == 0, a%b == 0:
          r += 100
      case 9/b > 1:
          r += 200
      }
      return r
  }

  func divide(a, b int) (q, rest int, ok bool) {
      if b == 0 {
          return
      }
      q, rest = a/b, a%b
      if a < 0 {
          return rest, q, false
      }
      return q, rest, true
  }

  func weigh(a, b int, c bool) int { return where(c, a, -a)*100 + b }

  func forward(a, b int) (int, int, bool) { return divide(b, a) }

  func results(a, b int) int {
      q, _, ok := divide(a, b)
      var x, y, _ = forward(a, b)
      q, z := x+y, q
      _, a, ok = divide(a, where(ok, 3, 0))
      return weigh(divide(a, b)) + weigh(q, z, ok)
  }

  func swaps(a, b int) int {
      c := 3
      a, b, c = b, c, a
      a, b = b, a+b
      c, c = 1, c+2
      return a*10000 + b*100 + c
  }

  type celsius int16
  type pair[V any] struct{ first, second V }

  const (
      red celsius = iota*iota + 1
      green
      blue
  )

  func flip[V any](p pair[V]) pair[V] { return pair[V]{p.second, p.first} }

  func clamp[V ~int16 | ~uint8 | ~float32](v, lo, hi V) V { return min(max(v, lo), hi) }

  func twice[V ~int16 | ~uint8 | ~float32](v V) V { return clamp(v*50, 1, 127) * 2 }

  func generics(a, b int) int {
      p := flip(pair[pair[int]]{flip(pair[int]{a, b}), pair[int]{second: 4}})
      type local = celsius
      const scale = 1 << 3
      return p.second.first + p.first.second*scale + int(twice(local(a))+blue-green) + int(twice(byte(b))) + int(twice[float32](float32(a)/4))
  }

  // Declared names hide built-in ones, and mean nothing to C.
  func names(int, class int) (static int) {
      min, sqrt, len := int+1, class*2, 3
      kernel, global, half, float4, M_PI, NULL, größe, _x, kg_add_i64, i64 := 1, 2, 3, 4, 5, 6, 7, 8, int, class
      fault, out, math, builtin, threadIdx, BLOCK, class_, nil := min, sqrt, len, 4, 5, 6, 7, 8
      static = kernel + global*half - float4*M_PI + NULL*größe - _x + kg_add_i64*i64
      return static + fault*out + math*builtin - threadIdx*BLOCK + class_*nil
  }

  func Flow(a, b int) [11]int64 {
      return [...]int64{
          0: int64(branches(a, b)), int64(switches(a, b)), int64(labels(a, b)), int64(loops(a, b)), int64(ranges(a, b)),
          5: int64(wrappingCounters(a, b)), int64(shortCircuits(a, b)), int64(results(a, b)), int64(swaps(a, b)), int64(generics(a, b)),
          10: int64(names(a, b)),
      }
  }

kernels:
  - name: flow
    op: map
    args:
      a: in []int32
      b: in []int32
      r: out [][11]int64
    body: r = Flow(int(a), int(b))
