go: [crypto.go]

kernels:
  - name: hash
    op: map
    args:
      text: lookup []uint8
      span: in [][2]int32
      digest: out []crypto.Digest
    body: digest = crypto.Sum(text, int(span[0]), int(span[1]))

  - name: montgomery
    op: map
    args:
      field: crypto.Field
      x: in []crypto.Number
      y: in []crypto.Number
      z: out []crypto.Number
    body: z = squaredProduct(field, x, y)
