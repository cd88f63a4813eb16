package suite

import (
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// binCounts fit shared memory 32 times, a few times, and not at all.
var binCounts = []int{7, 1500, 70001}

// runsOfKeys has keys in short runs, and leaves the last bin alone.
func runsOfKeys(n, bins int) []int32 {
	return gputest.Make(n, func(i int) int32 { return int32(i / 3 * 7919 % (bins - 1)) })
}

type binType interface {
	float32 | float64 | int32 | uint32 | int64 | uint64
}

func checkBinExtremes[T binType](t *testing.T, q gpu.Queue, key []int32, x, start []T) {
	t.Helper()
	low, high := slices.Clone(start), slices.Clone(start)
	lowBuf, highBuf := gputest.View(t, q, low, 1), gputest.Upload(t, q, high)
	gputest.Must(t, BinExtremes(q, gputest.Upload(t, q, key), gputest.Upload(t, q, x), lowBuf, highBuf))
	for i, k := range key {
		low[k], high[k] = min(low[k], x[i]), max(high[k], x[i])
	}
	gputest.Equal(t, lowBuf, low)
	gputest.Equal(t, highBuf, high)
}

func binExtremes[T binType](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 300007
		q := gputest.Stream(t, dev)
		for _, bins := range binCounts {
			checkBinExtremes(t, q, runsOfKeys(n, bins), gputest.Random[T](1, n), gputest.Random[T](2, bins))
		}
		checkBinExtremes[T](t, q, nil, nil, nil)
		one, bin := gputest.Upload(t, q, []int32{1}), func() *gpu.Buffer[T] { return gputest.Upload(t, q, []T{0}) }
		gputest.Must(t, BinExtremes(q, one, bin(), bin(), bin()))
		gputest.Fails(t, q.Sync(), gpu.ErrFault, faultAt("atomics.yaml", "extremes", badIndex))
	})
}

func TestBinExtremes(t *testing.T) {
	gputest.BothFloats(t, binExtremes[float32], binExtremes[float64])
	t.Run("int32", binExtremes[int32])
	t.Run("uint32", binExtremes[uint32])
	t.Run("int64", binExtremes[int64])
	t.Run("uint64", binExtremes[uint64])
}

// binsOfSpecialFloats has a bin for each start and each two values that may follow it.
func binsOfSpecialFloats[T float32 | float64](t *testing.T) {
	_, least, _ := gputest.Limits[T]()
	var special []T
	for _, v := range []float64{0, least, 1.5, 2, math.Inf(1), math.NaN()} {
		special = append(special, T(v), T(math.Copysign(v, -1)))
	}
	count := len(special)
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		bins := count * count * count
		for _, size := range []struct{ rounds, unused int }{{2, 0}, {80, 0}, {2, 70001}} {
			key := gputest.Make(size.rounds*bins, func(i int) int32 { return int32(i % bins) })
			x := gputest.Make(len(key), func(i int) T { return special[i%bins/[]int{count, count * count}[i/bins%2]%count] })
			checkBinExtremes(t, dev, key, x, gputest.Make(bins+size.unused, func(i int) T { return special[i%count] }))
		}
	})
}

func TestBinsOfSpecialFloats(t *testing.T) {
	gputest.BothFloats(t, binsOfSpecialFloats[float32], binsOfSpecialFloats[float64])
}

func binBits[T int32 | uint64](t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 300007
		for _, bins := range binCounts {
			key, x := runsOfKeys(n, bins), gputest.Random[T](1, n)
			some, every, odd := make([]T, bins), gputest.Random[T](2, 2*bins), gputest.Random[T](3, bins)
			for i := range x { // few enough bits that no bin fills up
				if x[i] &= x[i] >> 1 & (x[i] >> 2); i%(n/bins/4) != 0 {
					x[i] &= 1
				}
			}
			someBuf, everyBuf, oddBuf := gputest.Upload(t, dev, some), gputest.Upload(t, dev, every), gputest.View(t, dev, odd, 1)
			gputest.Must(t, BinBits(dev, gputest.Upload(t, dev, key), gputest.Upload(t, dev, x), someBuf, everyBuf, oddBuf))
			for i, k := range key {
				some[k], every[2*k+1], odd[k] = some[k]|x[i], every[2*k+1]&^x[i], odd[k]^x[i]
			}
			gputest.Equal(t, someBuf, some)
			gputest.Equal(t, everyBuf, every)
			gputest.Equal(t, oddBuf, odd)
		}
	})
}

func TestBinBits(t *testing.T) {
	t.Run("int32", binBits[int32])
	t.Run("uint64", binBits[uint64])
}

func TestBinExtremesOfRows(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const rows, n = 1031, 5
		x, low, high, odd := gputest.Random[float32](1, rows*n), []float32{9, 9, 9, -9, 9}, []float64{-9, -9, -9, 9, -9}, []int64{5}
		for i := range rows {
			x[i*n], x[i*n+1] = x[i*n]-3, x[i*n+1]+2
		}
		lowBuf, highBuf, oddBuf := gputest.Upload(t, dev, low), gputest.Upload(t, dev, high), gputest.Upload(t, dev, odd)
		gputest.Must(t, RowExtremes(dev, gputest.Upload(t, dev, x), lowBuf, highBuf, oddBuf, gputest.Output[float32](t, dev, rows, 0)))
		for i, v := range x {
			top := slices.Max(x[i/n*n:][:n])
			low[i%n], high[i%n], odd[0] = min(low[i%n], v, 0.5), max(high[i%n], float64(v)-float64(top)), odd[0]^int64(i*i)
		}
		gputest.Equal(t, lowBuf, low)
		gputest.Equal(t, highBuf, high)
		gputest.Equal(t, oddBuf, odd)
	})
}

// An atomicWord is one of the types of sync/atomic.
type atomicWord[T any] interface {
	Load() T
	Store(T)
	Add(T) T
	Swap(T) T
	And(T) T
	Or(T) T
	CompareAndSwap(T, T) bool
}

func atomicCallsInGo[T int32 | uint64](x T, a, b atomicWord[T]) (seen [8]T) {
	b.Add(3)
	seen = [8]T{a.Add(x) - 3*b.Load(), a.Or(x >> 3), a.And(^(x << 2))}
	if x&1 == 0 && a.CompareAndSwap(a.Load()+x&2, 77) {
		seen[3] = 1
	}
	seen[4], seen[5] = b.Swap(x), b.Swap(seen[2])
	for b.Store(x & 3); b.Load() < 5; b.Add(2) {
		seen[6]++
	}
	switch b.Add(1) {
	case 6:
		seen[7] = 1
	case b.Add(10) - 10:
		seen[7] = 2
	}
	return seen
}

func atomicCalls[T int32 | uint64](t *testing.T, a, b atomicWord[T]) {
	const n = 1031
	x, start := gputest.Random[T](1, n), gputest.Random[T](2, 2*n)
	var seen, end []T
	for i, v := range x {
		a.Store(start[2*i])
		b.Store(start[2*i+1])
		own := atomicCallsInGo(v, a, b)
		seen, end = append(seen, own[:]...), append(end, a.Load(), b.Load())
	}
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		in, table, seenBuf := gputest.Upload(t, dev, x), gputest.View(t, dev, start, 1), gputest.Output[T](t, dev, 8*n, 0)
		gputest.Must(t, AtomicCalls(dev, in, table, seenBuf))
		gputest.Equal(t, seenBuf, seen)
		gputest.Equal(t, table, end)
		gputest.Must(t, AtomicCalls(dev, in, gputest.Upload(t, dev, start[2:]), seenBuf))
		gputest.Fails(t, dev.Sync(), gpu.ErrFault, faultAt("atomics.yaml", "calls", badIndex))
	})
}

func TestAtomicCalls(t *testing.T) {
	atomicCalls[int32](t, new(atomic.Int32), new(atomic.Int32))
	atomicCalls[uint64](t, new(atomic.Uint64), new(atomic.Uint64))
}

func TestAtomicHashTable(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, kinds := range []int{1, 1000, 50021} {
			pool := gputest.Random[uint64](1, kinds)
			key := gputest.Make(200003, func(i int) uint64 { return pool[i*31%kinds] | 1<<63 })
			want := slices.Compact(slices.Sorted(slices.Values(key)))
			table, count := gputest.Upload(t, dev, make([]uint64, kinds+kinds/4)), gputest.Upload(t, dev, []int32{0})
			fresh := gputest.Output[uint64](t, dev, len(want), 0)
			gputest.Must(t, NewKeys(dev, gputest.Upload(t, dev, key), table, count, fresh))
			gputest.Equal(t, count, []int32{int32(len(want))})
			for _, found := range []*gpu.Buffer[uint64]{table, fresh} {
				if got := slices.Sorted(slices.Values(gputest.Download(t, found))); !slices.Equal(got[len(got)-len(want):], want) {
					t.Errorf("of %d keys, some are missing or repeated", len(want))
				}
			}
		}
	})
}

// In any sequence of the calls, one of two partners comes second, and sees the other's flag.
func TestAtomicCallsAreSequentiallyConsistent(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n = 1 << 19
		for _, distance := range []int{1, 32, 2048, 1 << 15, n / 2} {
			partner, saw := gputest.Make(n, func(i int) int32 { return int32(i ^ distance) }), gputest.Output[int32](t, dev, n, 0)
			gputest.Must(t, FlagsInTurn(dev, gputest.Upload(t, dev, partner), gputest.Upload(t, dev, make([]int32, n)), saw))
			got := gputest.Download(t, saw)
			for i, other := range partner {
				if got[i]|got[other] != 1 {
					t.Fatalf("items %d and %d saw %d and %d", i, other, got[i], got[other])
				}
			}
		}
	})
}

func TestAtomicCallsHappenOnce(t *testing.T) {
	type (
		words  = *gpu.Buffer[uint32]
		places = *gpu.Buffer[int32]
	)
	const n = 3 * 23339
	x := gputest.Random[uint32](1, n)
	sums, byKey := make([]uint32, n+1), gputest.Make(n, func(i int) int { return i })
	for i, v := range x {
		sums[i+1] = sums[i] + v
	}
	slices.SortStableFunc(byKey, func(i, j int) int { return int(x[i]) - int(x[j]) })
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		product := func(q gpu.Queue, x words, next, holder places, y words) error {
			return ProductTickets(q, x, gputest.Upload(t, q, []uint32{5}), next, holder, y)
		}
		for name, c := range map[string]struct {
			kernel  func(gpu.Queue, words, places, places, words) error
			outputs int
			want    func(i int, tickets []uint32) uint32
		}{
			"scan":   {ScanTickets, n, func(i int, tickets []uint32) uint32 { return sums[i+1] + tickets[i] }},
			"sort":   {SortTickets, n, func(i int, tickets []uint32) uint32 { return tickets[byKey[i]] }},
			"select": {SelectTickets, 1, func(int, []uint32) uint32 { return x[byKey[0]] }},
			"reduce": {ReduceTickets, 1, func(int, []uint32) uint32 { return sums[n] + n*(n+1)/2 }},
			"rows":   {RowTickets, n, func(i int, tickets []uint32) uint32 { return sums[i/3*3+3] - sums[i/3*3] + tickets[i] }},
			"matmul": {product, n, func(i int, tickets []uint32) uint32 { return 5*x[i] + tickets[i] }},
		} {
			t.Run(name, func(t *testing.T) {
				next, holder := gputest.Upload(t, dev, []int32{0}), gputest.Upload(t, dev, make([]int32, n))
				y, tickets := gputest.Output[uint32](t, dev, c.outputs, 0), make([]uint32, n)
				gputest.Must(t, c.kernel(dev, gputest.Upload(t, dev, x), next, holder, y))
				gputest.Equal(t, next, []int32{n})
				holders := gputest.Download(t, holder)
				for ticket, item := range holders {
					tickets[item] = uint32(ticket)
				}
				if slices.Sort(holders); len(slices.Compact(holders)) != n {
					t.Fatal("some item has no ticket")
				}
				gputest.Equal(t, y, gputest.Make(c.outputs, func(i int) uint32 { return c.want(i, tickets) }))
			})
		}
	})
}
