version: 1

funcs: |
  const (
      isFloat  = T(1)/2 != 0
      isDouble = isFloat && T(1<<30)+1 != 1<<30
  )

  // differ tells whether Sort puts one of two keys before the other: all NaNs are equal, and -0 is not 0.
  func differ(a, b T) bool {
      if isDouble {
          return float64bits(float64(a)) != float64bits(float64(b)) && (a == a || b == b)
      }
      if isFloat {
          return float32bits(float32(a)) != float32bits(float32(b)) && (a == a || b == b)
      }
      return a != b
  }

  // A tally counts the runs that end among some items, and adds up the items after the last such end.
  type tally struct{ ended, open int64 }

  func joinTallies(a, b tally) tally {
      return tally{a.ended + b.ended, where(b.ended == 0, a.open, 0) + b.open}
  }

  type float interface{ float32 | float64 }

  // No sum of floats overflows at 1/room of its size.
  const room = 1 << 40

  // A floatTally also has its sum divided by room.
  type floatTally[F float] struct {
      ended        int64
      open, shrunk F
  }

  func floatTallyOf[F float](ends bool, value F) floatTally[F] {
      open := where(ends, 0, value)
      return floatTally[F]{where[int64](ends, 1, 0), open, open * (1.0 / room)}
  }

  func joinFloats[F float](a, b floatTally[F]) floatTally[F] {
      if b.ended == 0 {
          b.open, b.shrunk = a.open+b.open, a.shrunk+b.shrunk
      }
      return floatTally[F]{a.ended + b.ended, b.open, b.shrunk}
  }

  // finish adds a run's last value. It takes the scaled sum if a part of the plain one overflowed.
  func finish[F float](before floatTally[F], last F) F {
      if total := before.open + last; isfinite(total) {
          return total
      }
      return (before.shrunk + last*(1.0/room)) * room
  }

kernels:
  - name: unique
    doc: |
      copies a key of each run of equal neighbours, among the first n keys, to the start of unique, and counts the runs.
      Keys are equal as in Sort: all NaNs are, and -0 and 0 are not. It faults if keys or unique is too short.
    <<: &runs
      op: scan
      type: [uint32, int32, uint64, int64, float32, float64]
      shape: [n]
    args:
      n: int
      keys: lookup []T
      unique: scatter []T
      count: out int64
    body: |
      key := keys[index()]
      starts := index() == 0 || differ(keys[index()-1], key)
      through := cumsum(where(starts, int64(1), 0))
      if starts {
          unique[through-1] = key
      }
      count = through

  - name: run_lengths
    doc: does what Unique does, and gives the length of each run.
    <<: *runs
    args:
      n: int
      keys: lookup []T
      unique: scatter []T
      lengths: scatter []int64
      count: out int64
    body: |
      key := keys[index()]
      ends := index() == n-1 || differ(key, keys[index()+1])
      end := where[int64](ends, 1, 0)
      before := exscan(tally{end, 1 - end}, tally{}, joinTallies)
      if ends {
          unique[before.ended], lengths[before.ended] = key, before.open+1
      }
      count = before.ended

  - name: sum_by_key
    doc: does what Unique does, and adds up the values of each run.
    <<: *runs
    args:
      n: int
      keys: lookup []T
      values: in []float32
      unique: scatter []T
      sums: scatter []float32
      count: out int64
    body: |
      key := keys[index()]
      ends := index() == n-1 || differ(key, keys[index()+1])
      before := exscan(floatTallyOf(ends, values), floatTally[float32]{}, joinFloats)
      if ends {
          unique[before.ended], sums[before.ended] = key, finish(before, values)
      }
      count = before.ended

  - name: sum_by_key_float64
    doc: is SumByKey for float64 values.
    <<: *runs
    args:
      n: int
      keys: lookup []T
      values: in []float64
      unique: scatter []T
      sums: scatter []float64
      count: out int64
    body: |
      key := keys[index()]
      ends := index() == n-1 || differ(key, keys[index()+1])
      before := exscan(floatTallyOf(ends, values), floatTally[float64]{}, joinFloats)
      if ends {
          unique[before.ended], sums[before.ended] = key, finish(before, values)
      }
      count = before.ended

  - name: sum_by_key_int64
    doc: is SumByKey for int64 values, whose sums wrap.
    <<: *runs
    args:
      n: int
      keys: lookup []T
      values: in []int64
      unique: scatter []T
      sums: scatter []int64
      count: out int64
    body: |
      key := keys[index()]
      ends := index() == n-1 || differ(key, keys[index()+1])
      before := exscan(tally{where[int64](ends, 1, 0), where(ends, 0, values)}, tally{}, joinTallies)
      if ends {
          unique[before.ended], sums[before.ended] = key, before.open+values
      }
      count = before.ended
