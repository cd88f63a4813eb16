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

  - name: invert
    doc: flips each bit.
    op: map
    type: [Bytes3, Bytes6, Bytes12, Bytes16, Bytes33, Bytes64, Bytes100, Bytes256]
    args:
      x: in []T
      y: out []T
    body: |
      for i, v := range x {
          y[i] = ^v
      }

  - name: sort_keys
    op: sort
    type: [uint8, uint16, uint32, uint64]
    args:
      x: in []T
      y: out []T
    body: |
      order(x)
      y = x

  - name: sort_payloads
    op: sort
    type: [uint8, uint32, uint64, Bytes16, Bytes64]
    args:
      keys: in []uint32
      payloads: in []T
      sortedKeys: out []uint32
      sortedPayloads: out []T
    body: |
      order(keys)
      sortedKeys, sortedPayloads = keys, payloads
