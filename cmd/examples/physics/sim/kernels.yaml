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
      around := u[0][1][1] + u[2][1][1] + u[1][0][1] + u[1][2][1] + u[1][1][0] + u[1][1][2]
      change := (around - 6*u[1][1][1] + source) / 8
      next = u[1][1][1] + change
      residual = maximum(abs(change))

  - name: attract
    doc: moves bodies, each a place and a mass, under each other's gravity for a time dt.
    op: map
    args:
      dt: float32
      softening: float32
      bodies: lookup [][4]float32
      velocity: inout [][3]float32
      moved: out [][4]float32
    body: |
      moved = bodies[index()]
      var pull [3]float32
      for _, other := range bodies {
          x, y, z := other[0]-moved[0], other[1]-moved[1], other[2]-moved[2]
          near := rsqrt(x*x + y*y + z*z + softening*softening)
          for axis, gap := range [3]float32{x, y, z} {
              pull[axis] += other[3] * near * near * near * gap
          }
      }
      for axis := range pull {
          velocity[axis] += dt * pull[axis]
          moved[axis] += dt * velocity[axis]
      }
