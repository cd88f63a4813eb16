go: [body.go]

kernels:
  - name: diffuse
    doc: lets heat flow for one step in a cube whose walls stay at 0, and gives the largest change.
    op: stencil
    shape: [side, side, side]
    boundary: zero
    args:
      side: int
      source: in []float32
      u: window [3][3][3]float32
      next: out []float32
      residual: out float32
    body: |
      // Differences keep their digits where the cube is hot all over.
      at := u[1][1][1]
      change := source / 8
      for _, v := range [6]float32{u[0][1][1], u[2][1][1], u[1][0][1], u[1][2][1], u[1][1][0], u[1][1][2]} {
          change += v/8 - at/8
      }
      next = at + change
      residual = max(maximum(abs(change)), 0)

  - name: attract
    doc: moves bodies under each other's gravity for a time dt.
    op: map
    args:
      dt: float32
      softening: float32
      bodies: lookup []Body
      velocity: inout []Vec
      moved: out []Body
    body: |
      moved = bodies[index()]
      velocity.Add(dt, moved.Pull(bodies, softening))
      moved.Position.Add(dt, velocity)
