version: 1

funcs: |
  // moments is a count, a mean, and a sum of squared distances from it.
  type moments struct {
      count         int64
      mean, squares T
  }

  // merge is Chan's update, which stays accurate where the mean is far from 0.
  func merge(a, b moments) moments {
      count := a.count + b.count
      gap := b.mean - a.mean
      weight := T(b.count) / T(max(count, 1))
      return moments{count, a.mean + gap*weight, a.squares + b.squares + gap*(gap*(weight*T(a.count)))}
  }

kernels:
  - name: sum
    doc: adds up x.
    op: reduce
    type: [float32, float64, int32, int64]
    args:
      x: in []T
      total: out T
    body: total = sum(x)

  - name: dot
    doc: adds up the products of x and y.
    op: reduce
    type: [float32, float64]
    args:
      x: in []T
      y: in []T
      total: out T
    body: total = sum(x * y)

  - name: squared_distance
    doc: adds up the squares of x - y.
    op: reduce
    type: [float32, float64]
    args:
      x: in []T
      y: in []T
      total: out T
    body: total = sum((x - y) * (x - y))

  - name: norm
    doc: gives a norm of x.
    op: reduce
    type: [float32, float64]
    args:
      x: in []T
      norm: out T
    body:
      l1: norm = sum(abs(x))
      l2: norm = sqrt(sum(x * x))
      inf: norm = max(maximum(abs(x)), 0)

  - name: extremes
    doc: finds the least and the greatest of x, or NaN if x has one.
    op: reduce
    type: [float32, float64, int32]
    args:
      x: in []T
      least: out T
      greatest: out T
    body: least, greatest = minimum(x), maximum(x)

  - name: arg
    doc: finds the first index of the best value of x, or of a NaN; -1 if x is empty.
    op: reduce
    type: [float32, float64, int32]
    args:
      x: in []T
      at: out int64
    body:
      min: at = int64(argmin(x))
      max: at = int64(argmax(x))

  - name: mean_variance
    doc: gives the mean of x, and its mean squared distance from that.
    op: reduce
    type: [float32, float64]
    args:
      x: in []T
      mean: out T
      variance: out T
    body: |
      all := fold(moments{1, x, 0}, moments{}, merge)
      mean, variance = all.mean, all.squares/T(all.count)

  - name: cumsum
    doc: sets each y to the sum of x up to and including its place.
    op: scan
    type: [float32, float64, int32, int64]
    args:
      x: in []T
      y: out []T
    body: y = cumsum(x)

  - name: histogram
    doc: adds to counts how many of x fall in each of Bins equal parts of [lo, hi).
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
      if x >= lo && x < hi {
          counts[min(uint32((x-lo)*(Bins/(hi-lo))), Bins-1)]++
      }

  - name: compact
    doc: copies the values of x that exceed limit to the start of kept, in order, and counts them.
    op: scan
    type: [float32, int32]
    args:
      limit: T
      x: in []T
      kept: scatter []T
      count: out int64
    body: |
      keep := where(x > limit, int64(1), 0)
      through := cumsum(keep)
      if keep != 0 {
          kept[through-1] = x
      }
      count = sum(keep)
