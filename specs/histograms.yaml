version: 1

funcs: |
  const (
      wide  = float64((T(1) + 0x1p-30 - 1) * 0x1p30) // 1 for float64, 0 for float32
      huge  = T(0x1p100 + wide*0x1p996)              // times Bins, no smaller value overflows
      down  = 0x1p-28                                // which takes any value below that
      slack = T(0x1p-21*(1-wide) + 0x1p-50*wide)     // more than a few roundings can lose
      whole = T(0x1.8p23*(1-wide) + 0x1.8p52*wide)   // near this, T holds whole numbers only
  )

  // scaleFor returns a power of two that keeps the limits, and Bins over their distance, in range.
  func scaleFor(lo, hi T) T {
      return where(max(-lo, hi) > huge, down, where[T](hi-lo < 1/huge, 0x1p80, 1))
  }

  // above returns how far x is above whole, with no conversion.
  func above(x T) uint32 {
      if wide == 1 {
          return uint32(float64bits(float64(x)))
      }
      return float32bits(float32(x)) - 0x4b400000
  }

  // add returns a sum, and what its rounding lost.
  func add(a, b T) (T, T) {
      sum := a + b
      part := sum - a
      return sum, (a - (sum - part)) + (b - part)
  }

  // reaches reports, with no rounding, whether x·Bins >= lo·(Bins-k) + hi·k.
  func reaches(x, lo, hi, k T) bool {
      values, weights := [3]T{x, lo, hi}, [3]T{Bins, k - Bins, -k}
      var terms [6]T
      for i, v := range values {
          // Beside a huge limit, only the sign of a small value can matter.
          v = where(max(-lo, hi) > huge && abs(v) > 1, v*down, v)
          terms[2*i] = T(v * weights[i])
          terms[2*i+1] = fma(v, weights[i], -terms[2*i])
      }
      edge, lost := add(terms[2], terms[4])
      if lost == 0 && terms[1] == 0 && terms[3] == 0 && terms[5] == 0 {
          return terms[0] >= -edge
      }
      // Shewchuk's expansion: the same sum in terms that do not overlap, the largest last.
      for i := 1; i < 6; i++ {
          for j := range i {
              terms[i], terms[j] = add(terms[i], terms[j])
          }
      }
      var lead T
      for _, term := range terms {
          lead = where(term != 0, term, lead)
      }
      return lead >= 0
  }

  // exactBin tests each edge that rounding leaves in doubt.
  func exactBin(x, lo, hi T) uint32 {
      scale := scaleFor(lo, hi)
      place := (x*scale - lo*scale) * (Bins / (hi*scale - lo*scale))
      bin := uint32(place * (1 - slack))
      for bin < min(uint32(place*(1+slack)), Bins-1) && reaches(x, lo, hi, T(bin+1)) {
          bin++
      }
      return bin
  }

kernels:
  - name: histogram
    doc: adds to counts how many of x fall in each of Bins equal parts of [lo, hi). A value on an edge is in the part above it.
    op: histogram
    type: [float32, float64]
    sizes:
      Bins: {min: 1, max: 16777216, prebuilt: [256]}
    args:
      lo: T
      hi: T
      x: in []T
      counts: accum [Bins]uint32
    body: |
      // Limits within a factor of 2 of each other can be moved to 0 with no rounding.
      scale := scaleFor(lo, hi)
      origin := where(hi-lo <= min(abs(lo), abs(hi)), lo*scale, 0)
      start, end := lo*scale-origin, hi*scale-origin
      // Limits with few digits have edges that are exact once they are multiplied by Bins.
      reach := max(-start, end) * Bins
      exact := start+4*reach-4*reach == start && end+4*reach-4*reach == end && scale >= 1
      doubt := where(Bins*slack >= 0.5, inf[T](), where(exact, 0, reach*slack))
      width, perUnit, first := end-start, Bins/(end-start), start*Bins

      // x is in the bin above the nearest edge, or in the one below.
      at := x*scale - origin
      nearest := (at-start)*perUnit + whole
      past := fma(at, Bins, -((nearest-whole)*width + first))
      bin := above(nearest) - where[uint32](past < 0, 1, 0)
      inside := x >= lo && x < hi
      if unlikely(inside && !(abs(past) >= doubt)) {
          bin = exactBin(x, lo, hi)
      }
      if inside {
          counts[min(bin, Bins-1)]++
      }
