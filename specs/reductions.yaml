version: 1

funcs: |
  // No sum of floats overflows at 1/room² of its size. For integers, which wrap, that factor is 0.
  const room T = 1 << 20
  const shrink = 1 / room / room

  // whole picks a sum, or its scaled copy if a part of it overflowed.
  func whole(plain, shrunk T) T { return where(isfinite(plain), plain, shrunk*room*room) }

  // Scaled by up or by down, the least and the greatest values of T have squares that fit it.
  const (
      wide = float64((T(1) + 0x1p-30 - 1) * 0x1p30) // 1 for float64, 0 for float32
      up   = T(0x1p84 + wide*0x1p540)
      down = 1 / up
  )

  func square(x T) T { return x * x }

  // moments is a count, a mean, and a sum of squared distances from it. Go keeps at most four fields in registers.
  type moments struct {
      count   T
      mean    precise
      squares scaled
      total   T // the sum of the values, times shrink
  }

  // rest is what value has lost to rounding.
  type precise struct{ value, rest T }

  // shrunk is plain times shrink.
  type scaled struct{ plain, shrunk T }

  // merge is Chan's update. With rest, it stays accurate however far the mean is from 0.
  func merge(a, b moments) moments {
      count := a.count + b.count
      weight := b.count / max(count, 1)
      coarse, fine := b.mean.value-a.mean.value, b.mean.rest-a.mean.rest
      gap := coarse + fine
      mean := a.mean.value + coarse*weight
      rest := a.mean.rest + fine*weight + (a.mean.value - mean + coarse*weight)
      pull := gap * (weight * a.count)
      return moments{
          count, precise{mean, rest},
          scaled{a.squares.plain + b.squares.plain + gap*pull, a.squares.shrunk + b.squares.shrunk + gap*(gap*(weight*a.count*shrink))},
          a.total + b.total,
      }
  }

kernels:
  - name: sum
    doc: adds up x.
    op: reduce
    type: [float32, float64, int32, int64]
    args:
      x: in []T
      total: out T
    body: total = whole(sum(x), sum(x*shrink))

  - name: dot
    doc: adds up the products of x and y.
    op: reduce
    type: [float32, float64]
    args:
      x: in []T
      y: in []T
      total: out T
    body: |
      large, small := x*up*y, T(0) // small is x·y·down², where large could be too large
      if unlikely(!isfinite(large)) {
          large, small = x*y*up, where(abs(x) > abs(y), T(x*down*down*y), T(y*down*down*x))
      }
      grown, plain, shrunk := sum(large), sum(x*y), sum(small)
      total = where(isfinite(grown), grown*down, where(isfinite(plain), plain, shrunk*up*up))

  - name: squared_distance
    doc: adds up the squares of x - y.
    op: reduce
    type: [float32, float64]
    args:
      x: in []T
      y: in []T
      total: out T
    body: |
      grown, plain := sum(square((x-y)*up)), sum(square(x-y))
      total = where(isfinite(grown), grown*down*down, plain)

  - name: norm
    doc: gives a norm of x.
    op: reduce
    type: [float32, float64]
    args:
      x: in []T
      norm: out T
    body:
      l1: norm = sum(abs(x))
      l2: |
        const floor = T(0x1p-62*(1-wide) + 0x1p-510*wide) // keeps squares from being subnormal, which is slow on CPUs
        grown, plain, shrunk := sum(square(x*up)), sum(square(x)), sum(square(abs(x)*down+floor))
        norm = where(isfinite(grown), sqrt(grown)*down, where(isfinite(plain), sqrt(plain), sqrt(shrunk)*up))
      inf: norm = max(maximum(abs(x)), 0)

  - name: extremes
    doc: finds the least and the greatest of x, or NaN if x has one. If x is empty, least is above greatest.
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
    doc: gives the mean of x, and its mean squared distance from that. Both are NaN if x is empty.
    op: reduce
    type: [float32, float64]
    args:
      x: in []T
      mean: out T
      variance: out T
    body: |
      all := reduce(moments{count: 1, mean: precise{value: x}, total: x * shrink}, moments{}, merge)
      mean = all.mean.value + all.mean.rest
      variance = where(isfinite(all.squares.plain), all.squares.plain/all.count, all.squares.shrunk/all.count/shrink)
      if !isfinite(mean) || all.count == 0 { // the values span more than T, or are not all finite
          mean = all.total / all.count / shrink
          variance = mean - mean + inf[T]()
      }

  - name: cumsum
    doc: sets each y to the sum of x up to and including its place.
    op: scan
    type: [float32, float64, int32, int64]
    args:
      x: in []T
      y: out []T
    body: y = cumsum(x)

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
