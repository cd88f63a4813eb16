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
      // Extreme sizes take the cube of near out of range, and so does a body's own place if there is no softening.
      if strength := abs(pull[0]) + abs(pull[1]) + abs(pull[2]); unlikely(!isfinite(strength) || strength < 1e-15) {
          pull = [3]float32{}
          for _, other := range bodies {
              gaps := [3]float32{other[0] - moved[0], other[1] - moved[1], other[2] - moved[2]}
              unit := max(abs(gaps[0]), abs(gaps[1]), abs(gaps[2]), softening)
              x, y, z, soft := gaps[0]/unit, gaps[1]/unit, gaps[2]/unit, softening/unit
              near := rsqrt(x*x + y*y + z*z + soft*soft)
              for axis, gap := range [3]float32{x, y, z} {
                  pull[axis] += where(gaps[axis] == 0, 0, other[3]*near*near*near*gap/unit/unit)
              }
          }
      }
      for axis := range pull {
          velocity[axis] += dt * pull[axis]
          moved[axis] += dt * velocity[axis]
      }
