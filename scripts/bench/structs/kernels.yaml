go: [structs.go]

kernels:
  - name: move
    doc: moves every particle on by a time dt.
    op: map
    args:
      gravity: Vec
      dt: float32
      p: inout []Particle
    body: p.Advance(gravity, dt)

  - name: worth
    doc: gives the value of each order.
    op: map
    args:
      o: in []Order
      value: out []float32
    body: value = o.Price * o.Quantity
