version: 1

kernels:
  - name: sort_rows
    doc: sorts each row of N values, with NaN first.
    op: map
    type: [float32, int32]
    sizes:
      N: {min: 1, max: 4096, prebuilt: [16]}
    args:
      x: in [][N]T
      y: out [][N]T
    body: y = sorted(x)

  - name: batch_saxpy
    doc: adds a[p]*x to y in each page p.
    op: map
    type: float32
    args:
      a: lookup []T
      x: in batch []T
      y: inout batch []T
    body: y = fma(a[page()], x, y)
