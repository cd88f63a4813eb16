kernels:
  - name: assign
    doc: labels each point with its nearest centre, and adds it to that centre's sum.
    op: histogram
    sizes:
      K: {min: 1, max: 4096}
      D: &dimensions {min: 1, max: 256}
    args:
      centres: in [K][D]float32
      point: in [][D]float32
      label: inout []int32
      sums: accum [K][D]float32
      counts: accum [K]uint32
      changes: accum [1]uint32
    body: |
      nearest, least := 0, inf[float32]()
      for k := range K {
          var distance float32
          for d, v := range point {
              distance += (v - centres[k][d]) * (v - centres[k][d])
          }
          if distance < least {
              nearest, least = k, distance
          }
      }
      for d, v := range point {
          sums[nearest][d] += v
      }
      counts[nearest]++
      if label != int32(nearest) {
          label = int32(nearest)
          changes[0]++
      }

  - name: recentre
    doc: moves each centre that has points to their mean, and clears its sum and count.
    op: map
    sizes:
      D: *dimensions
    args:
      total: inout [][D]float32
      count: inout []uint32
      centre: inout [][D]float32
    body: |
      for d := range D {
          if count > 0 {
              centre[d] = total[d] / float32(count)
          }
          total[d] = 0
      }
      count = 0
