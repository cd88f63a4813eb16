# Arrays and structs as values. The same cases run in variables, and in scratch memory.
funcs: |
  type row = [N]int32

  type point struct {
      x, y int32
      at   bool
  }

  type record struct {
      point
      cells row
      scale float32
      class [2]point
      none  struct{}
  }

  func digest(v row) (h int32) {
      for _, e := range v {
          h = h*31 + e
      }
      return
  }

  func reversed(v row) row {
      for i := range N / 2 {
          v[i], v[N-1-i] = v[N-1-i], v[i]
      }
      return v
  }

  func copies(v row) int32 {
      w := v
      w[0]++
      u := reversed(w)
      v = reversed(reversed(v))
      u, w = w, u
      return digest(v) + 3*digest(w) + 5*digest(u)
  }

  func rotated(v row) (before, after row) {
      for i, e := range v {
          after[(i+1)%N] = e
      }
      before = v
      if v[0] > 3 {
          return after, before
      }
      return
  }

  func returns(v row) int32 {
      var kept row
      for i := range 3 {
          var zero row
          zero[i%N] += v[0]
          previous := v
          _, v = rotated(v)
          if i == 1 {
              kept, _ = rotated(previous)
          }
          v[0] += digest(zero) & 3
      }
      return digest(kept) ^ digest(v)
  }

  // A range sees the array as it was, and an assignment its indexes as they were.
  func order(v row) (r int32) {
      for i, e := range v {
          v[(i+1)%N] += e
          r += e
      }
      k := 0
      k, v[k] = N-1, 9
      v[k], k = 8, 0
      v[0], v[v[0]%N] = 1, 2
      for k, v[k] = range v {
      }
      return r + digest(v)
  }

  // Each copy changes the element that chose its row.
  func selfIndexed(v row) int32 {
      m := [2]row{reversed(v), v}
      m[1][0]++
      v = m[v[0]&1]
      m[m[0][0]&1] = reversed(v)
      return digest(v) + 3*digest(m[0]) + 5*digest(m[1])
  }

  func grids(v row) (r int32) {
      var m [3][N]int32
      for i := range m {
          for j := range len(m[i]) {
              m[i][j] = v[j] * int32(i+1)
          }
      }
      k := v[0] % 3
      m[0], m[k] = m[k], m[0]
      for _, line := range m {
          line[0] = 1
          r = r*7 + digest(line)
      }
      return r + m[2][0]
  }

  func moved(r record, by int32) record {
      r.x += by
      r.class[by&1].y = r.cells[N-1]
      r.cells[0], r.at = r.point.y, !r.at
      return r
  }

  func structs(v row) int32 {
      all := [2]record{1: {point: point{y: v[0]}, cells: v, scale: 1.5}}
      all[0] = moved(all[1], v[N-1])
      all[0].point, all[1].class[0] = all[1].class[0], all[0].point
      p := point{1, 2, true}
      p = point{p.y, p.x, p.at}
      last := moved(all[v[0]&1], 3)
      return digest(last.cells) + last.x*3 + last.class[1].y*5 + all[1].class[0].x*7 + p.x*11 + int32(last.scale*2) +
          where(last.at, p, point{}).y + moved(last, 1).cells[0]
  }

  func equality(v row) (r int32) {
      a := record{cells: v}
      b := a
      b.cells[N-1] &= 3
      if a == b {
          r |= 1
      }
      if v != reversed(v) {
          r |= 2
      }
      a.scale /= a.scale
      if b = a; a != b {
          r |= 4
      }
      switch v {
      case sorted(v):
          r |= 8
      case row{}, reversed(sorted(v)):
          r |= 16
      }
      return r
  }

  func choices(v row) int32 {
      w := where(v[0] > 2, sorted(v), v)
      v = where(v[0]&1 == 0, w, reversed(v))
      return digest(v) + 3*digest(w) + sorted(w)[N/2]
  }

  func scaled(v int32) int32 { return v*N + int32(float32(1<<N)) + int32(uint64(1)<<(N+43)>>46) }

  // Constants keep Go's rules when N is known only at the first launch.
  func sizes(v row) int32 {
      const half, mean = N / 2, 1.0 / N
      var longer [2*N + 1]int8
      longer[len(longer)-1] = int8(v[half])
      f := float32(v[0])*(N/2) + N/2.0 + float32(N)/4
      if N > 3 && N%2 == 1 {
          f += floor(float32(mean * 1024))
      }
      if N*0.1 == 0.5 && N*0.7*10 == 35 {
          f += N*0.7*10 + float32(int32(1.0<<N)+v[0]<<(N*1.0))
      }
      return scaled(v[0]) + int32(f*4) + int32(len(longer)*cap(v)) + int32(longer[2*N]) + 1<<N + min(N, 4) + ^N&6 + int32(uint8(v[0])*N*50)
  }

  func Values(v row) [9]int32 {
      return [...]int32{copies(v), returns(v), order(v), selfIndexed(v), grids(v), structs(v), equality(v), choices(v), sizes(v)}
  }

kernels:
  - name: fixed_values
    op: map
    sizes: {N: 5}
    args:
      v: in [][N]int32
      r: out [][9]int32
    body: r = Values(v)

  # The ballast forces the plan with scratch memory, where every array of open size then lies.
  - name: open_values
    op: map
    sizes:
      N: {min: 1, max: 20}
    args:
      v: in [][N]int32
      r: out [][9]int32
    body: |
      var ballast [1000]int32
      ballast[v[0]] = 1
      r = Values(v)
      r[0] *= ballast[v[0]]
