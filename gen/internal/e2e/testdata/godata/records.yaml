go: [particles.go]
tests: on

funcs: |
  type Totals struct {
      Count int32
      Peak  [Sides]float32
  }

  const Sides = 2

kernels:
  - name: move
    op: map
    args:
      gravity: space.Vec
      dt: float32
      p: inout []Particle
    body: p.Advance(gravity, dt)
    test:
      ranges:
        p.Position: {min: 1, max: 2}
      examples:
        - in: {gravity: [0, -2, 0], dt: 1, p: [[0, true, 2.5, [0, 1, 0], [1, 0, 0], 7]]}
          out: {p: [[0, true, 2.5, [1, -1, 0], [1, 2, 0], 8]]}

  - name: settle
    op: map
    args:
      a: inout batch []Account
      c: in batch []Colour
      shade: out batch []Colour
      funds: out batch []int64
    body: |
      funds, shade = a.Available(), Colour{c[2], c[1], c[0] + uint8(page())}
      a.Balance -= int64(c[0])

  - name: tint
    op: map
    args:
      by: Celsius
      p: inout []Pixel
      heat: out []Celsius
    body: p.R, p.B, heat = p.B, p.R, by*Celsius(p.A)

  - name: follow
    op: map
    args:
      to: in []space.Vec
      slot: in []int32
      all: lookup []Particle
      chosen: scatter []Particle
    body: chosen[slot] = all[nearest(to, all)]
    test:
      ranges:
        slot: {min: 0, max: 0}
    shape: [5]

  - name: heaviest_first
    op: sort
    args:
      p: in []Particle
      sorted: out []Particle
    body: |
      order(descending(p.Mass))
      sorted = p

  - name: centre
    op: reduce
    args:
      p: in []Particle
      middle: out space.Vec
      totals: out Totals
    body: |
      middle = reduce(p.Position, space.Vec{}, space.Vec.Add)
      totals.Count = sum(int32(p.Kind))
      totals.Peak[1] = maximum(p.Velocity.Y)
