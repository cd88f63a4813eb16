funcs: |
  // estimate is the mean of n payoffs and its standard error, from their sum and that of their squares.
  func estimate(total, squares, n float32) [2]float32 {
      mean := total / n
      return [2]float32{mean, sqrt(max(squares/n-mean*mean, 0) / (n - 1))}
  }

kernels:
  - name: simulate
    doc: prices a European call and put from random paths, and gives each price's standard error.
    op: reduce
    shape: [paths]
    args:
      paths: int
      seed: uint64
      spot: float32
      strike: float32
      rate: float32
      volatility: float32
      years: float32
      call: out [2]float32
      put: out [2]float32
    body: |
      spread := volatility * sqrt(years)
      // Both are discounted to today.
      gain := spot*exp(spread*normal[float32](seed, index())-spread*spread/2) - strike*exp(-rate*years)
      up, down := max(gain, 0), max(-gain, 0)
      call = estimate(sum(up), sum(up*up), float32(paths))
      put = estimate(sum(down), sum(down*down), float32(paths))
