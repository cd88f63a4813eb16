funcs: |
  // estimate is a price and its standard error. The sums are of how far n payoffs lie from sure, and of the squares.
  func estimate(sure, unit, total, squares, n float32) [2]float32 {
      mean := total / n
      return [2]float32{sure + mean*unit, sqrt(max(squares/n-mean*mean, 0)/(n-1)) * unit}
  }

  // growth is exp(x) - 1, which would cancel near 0.
  func growth(x float32) float32 { return where(abs(x) < 0.02, x*(1+x*(0.5+x*(1.0/6))), exp(x)-1) }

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
      spread := max(volatility*sqrt(years), 1e-30)
      // A path gains sure, which is discounted to today, and its own move. Leaving sure out of the sums keeps their digits.
      sure, unit := spot-strike-strike*growth(-rate*years), spot*min(spread, 1)
      move := growth(spread*(normal[float32](seed, index())-spread/2)) * max(1/spread, 1)
      above, below := max(sure, 0)/unit, max(-sure, 0)/unit
      up, down := max(move-below, -above), max(-move-above, -below)
      call = estimate(max(sure, 0), unit, sum(up), sum(up*up), float32(paths))
      put = estimate(max(-sure, 0), unit, sum(down), sum(down*down), float32(paths))
