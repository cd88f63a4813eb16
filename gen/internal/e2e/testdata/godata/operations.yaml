go: [particles.go]

kernels:
  - name: running
    op: scan
    args:
      a: inout []Account
      z: in []complex64
      through: out []complex64
    body: a.Balance, through = cumsum(a.Available()), cumsum(z)

  - name: by_kind
    op: histogram
    args:
      p: in []Particle
      counts: accum [4]uint32
    body: counts[p.Kind%4]++

  - name: centred
    op: rows
    args:
      n: int
      p: inout [][n]Particle
      mean: out []space.Vec
    body: |
      total := reduce(p.Position, space.Vec{}, space.Vec.Add)
      p.Position, mean = p.Position.Add(total.Times(-1)), total

  - name: ranked_rows
    op: rows
    sizes: {N: 37}
    args:
      p: in [][N]Particle
      sorted: out [][N]Particle
    body: |
      order(p.Kind)
      sorted = p

  - name: column_sums
    op: columns
    sizes: {N: 12}
    args:
      v: in [][N]space.Vec
      weight: in [N]Pixel
      total: out [N]space.Vec
    body: total = reduce(v.Times(float32(weight.G)), space.Vec{}, space.Vec.Add)

  - name: smooth
    op: stencil
    boundary: zero
    shape: [h, w]
    args:
      h: int
      w: int
      p: window [3][3]Particle
      v: out []space.Vec
    body: v = p[0][1].Velocity.Add(p[1][2].Velocity)

  - name: blur
    op: stencil
    boundary: zero
    shape: [h, w]
    args:
      h: int
      w: int
      p: window [3][3]Pixel
      q: out []Pixel
    body: q = Pixel{p[0][0].R, p[1][0].G, p[2][2].B, p[1][1].A}

  - name: turn
    op: transpose
    type: [Particle, complex64]
    shape: [h, w]
    args:
      h: int
      w: int
      x: in []T
      y: out []T
    body: y = x

  - name: project
    op: matmul
    sizes: {K: 20, N: 45}
    args:
      m: int
      a: in [][m][K]space.Vec
      b: in [K][N]Pixel
      c: out [][m][N]space.Vec
    body: |
      c = space.Vec{X: dot(a.X, float32(b.R)), Z: dot(a.Y+a.Z, float32(b.R))}
