kernels:
  - name: rounded_to
    op: map
    args:
      x: in []float32
      half: out []float32
      brain: out []float32
      tensor: out []float32
    body: half, brain, tensor = toFloat16(x), toBFloat16(x), toTFloat32(x)
