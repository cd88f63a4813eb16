package library

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

type key interface {
	uint32 | int32 | uint64 | int64 | float32 | float64
}

// plainRuns returns the key of each run, and the sum of its values.
func plainRuns[K key, V int64 | float32 | float64](keys []K, values []V) (unique []K, sums []V) {
	for i, k := range keys {
		if i == 0 || !gputest.Same(k, keys[i-1]) {
			unique, sums = append(unique, k), append(sums, 0)
		}
		sums[len(sums)-1] += values[i]
	}
	return unique, sums
}

// runsOf returns n keys in runs of about a length. They are drawn from a few values, so a key comes back in later runs.
func runsOf[K key](n, length int) []K {
	few, noise, k := gputest.Random[K](1, 5), gputest.Random[uint32](2, n), 0
	return gputest.Make(n, func(i int) K {
		if int(noise[i])%length == 0 {
			k++
		}
		return few[k%len(few)]
	})
}

// checkSums gives the outputs no room to spare.
func checkSums[K key, V int64 | float32 | float64](t *testing.T, dev *gpu.Device, keys []K, values []V, offset int,
	sum func(gpu.Queue, int, *gpu.Buffer[K], *gpu.Buffer[V], *gpu.Buffer[K], *gpu.Buffer[V], *gpu.Buffer[int64]) error,
) {
	unique, sums := plainRuns(keys[:len(values)], values)
	gputest.Must(t, sum(dev, len(values), gputest.View(t, dev, keys, offset), gputest.View(t, dev, values, offset),
		gputest.Expect(t, dev, unique, offset), gputest.Expect(t, dev, sums, 0), gputest.Expect(t, dev, []int64{int64(len(sums))}, 0)))
}

// checkRuns checks the functions on the first n keys.
func checkRuns[K key](t *testing.T, dev *gpu.Device, keys []K, n, offset int) {
	unique, lengths := plainRuns(keys[:n], slices.Repeat([]int64{1}, n))
	in, count := gputest.View(t, dev, keys, offset), []int64{int64(len(unique))}
	gputest.Must(t, generated.Unique(dev, n, in, gputest.Expect(t, dev, unique, offset), gputest.Expect(t, dev, count, 0)))
	gputest.Must(t, generated.RunLengths(dev, n, in, gputest.Expect(t, dev, unique, 0), gputest.Expect(t, dev, lengths, offset), gputest.Expect(t, dev, count, 0)))
	checkSums(t, dev, keys, wholes[float32](3, n), offset, generated.SumByKey[K])
	if affordsEveryType(dev) {
		checkSums(t, dev, keys, wholes[float64](4, n), offset, generated.SumByKeyFloat64[K])
		checkSums(t, dev, keys, gputest.Random[int64](5, n), offset, generated.SumByKeyInt64[K])
	}
}

// affordsEveryType is false for OpenCL on a CPU, which is slow to compile.
func affordsEveryType(dev *gpu.Device) bool { return gputest.IsGPU(dev) || dev.Info().ID == "go" }

func TestRuns(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		lengths, turn := []int{1, 3, 100, 5000, math.MaxInt}, 0
		gputest.EachTiling(t, dev, func(t *testing.T, n, offset int) {
			turn++
			checkRuns(t, dev, runsOf[float32](n+offset, lengths[turn%len(lengths)]), n, offset)
		})
		for n := range 3 {
			checkRuns(t, dev, []float32{0, 0, 7}, n, 0)
		}
		if affordsEveryType(dev) {
			checkRuns(t, dev, runsOf[uint32](100_001, 7), 100_001, 1)
			checkRuns(t, dev, runsOf[int32](100_001, 700), 100_001, 0)
			checkRuns(t, dev, []uint64{1 << 63, 1<<63 + 1, 1<<63 + 1, 1, 1<<32 + 1}, 5, 0)
			checkRuns(t, dev, runsOf[int64](1_000_001, 100_000), 1_000_001, 1)
			checkRuns(t, dev, []float64{1, 1 + 0x1p-52, 1e300, 1e301, 1e301}, 5, 0)
		}
	})
}

func TestRunsAgreeWithSort(t *testing.T) {
	gputest.BothFloats(t, runsAgreeWithSort[float32], runsAgreeWithSort[float64])
}

func runsAgreeWithSort[T float](t *testing.T) {
	_, least, _ := gputest.Limits[T]()
	nan, minusZero, inf := T(math.NaN()), T(math.Copysign(0, -1)), T(math.Inf(1))
	otherNaN := T(math.Float64frombits(0xfffc << 48))
	keys := []T{0, nan, minusZero, inf, otherNaN, 0, T(least), nan, inf, minusZero, 0}
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		sorted := gputest.Upload(t, dev, gputest.SortedRows(keys, len(keys)))
		if affordsEveryType(dev) {
			gputest.Must(t, generated.Sort(dev, gputest.Upload(t, dev, keys), sorted))
		}
		gputest.Must(t, generated.RunLengths(dev, len(keys), sorted, gputest.Expect(t, dev, []T{nan, minusZero, 0, T(least), inf}, 0),
			gputest.Expect(t, dev, []int64{3, 2, 3, 1, 2}, 0), gputest.Expect(t, dev, []int64{5}, 0)))
	})
}

// The guards around each buffer show a write past its end.
func TestRunsWithShortBuffers(t *testing.T) {
	const n = 70_001
	all := runsOf[float32](n, 3)
	runs, _ := plainRuns(all, make([]int64, n))
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		keys, values := gputest.Upload(t, dev, all), gputest.Upload(t, dev, all)
		floats := func(n int) *gpu.Buffer[float32] { return gputest.Output[float32](t, dev, n, 1) }
		ints := func(n int) *gpu.Buffer[int64] { return gputest.Output[int64](t, dev, n, 1) }
		faults := func(launch func(count *gpu.Buffer[int64]) error) {
			t.Helper()
			count := ints(1)
			gputest.Must(t, launch(count))
			gputest.Fails(t, count.Read(make([]int64, 1)), gpu.ErrFault, "index out of range")
		}
		for _, room := range []int{0, len(runs) - 1} {
			faults(func(count *gpu.Buffer[int64]) error { return generated.Unique(dev, n, keys, floats(room), count) })
			faults(func(count *gpu.Buffer[int64]) error {
				return generated.RunLengths(dev, n, keys, floats(n), ints(room), count)
			})
			faults(func(count *gpu.Buffer[int64]) error {
				return generated.SumByKey(dev, n, keys, values, floats(n), floats(room), count)
			})
		}
		faults(func(count *gpu.Buffer[int64]) error { return generated.Unique(dev, n+1, keys, floats(n+1), count) })
		gputest.Fails(t, generated.Unique(dev, -1, keys, floats(n), ints(1)), gpu.ErrArgument)
		gputest.Fails(t, generated.Unique(dev, n, keys, keys, ints(1)), gpu.ErrArgument, "overlap")
		gputest.Fails(t, generated.SumByKey(dev, n-1, keys, values, floats(n), floats(n), ints(1)), gpu.ErrArgument, "values")
	})
}

func TestAuditSumByKey(t *testing.T) {
	gputest.BothFloats(t, func(t *testing.T) { auditSumByKey(t, generated.SumByKey[float32]) },
		func(t *testing.T) { auditSumByKey(t, generated.SumByKeyFloat64[float32]) })
}

// A run's sum must not depend on the runs beside it, even where those are huge or NaN.
func auditSumByKey[V float](t *testing.T, sum func(gpu.Queue, int, *gpu.Buffer[float32], *gpu.Buffer[V], *gpu.Buffer[float32], *gpu.Buffer[V], *gpu.Buffer[int64]) error) {
	eachDataset(t, []int{1, 700}, func(x []V) func(*testing.T, *gpu.Device, string) {
		keys := gputest.Make(len(x), func(i int) float32 { return float32(cmp.Compare(i/8, 2)) })
		var want []wanted
		for i, v := range x {
			if i == 0 || keys[i] != keys[i-1] {
				want = append(want, zero)
			}
			want[len(want)-1] = want[len(want)-1].add(exactly(v))
		}
		return func(t *testing.T, dev *gpu.Device, name string) {
			unique, sums := gputest.Output[float32](t, dev, len(want), 0), gputest.Output[V](t, dev, len(want), 0)
			gputest.Must(t, sum(dev, len(x), gputest.Upload(t, dev, keys), gputest.Upload(t, dev, x), unique, sums, gputest.Output[int64](t, dev, 1, 0)))
			audit(t, name, sums, 32, want...)
		}
	})
}

// Added one by one in float32, these would be 4% off.
func TestSumByKeyOfLongRun(t *testing.T) {
	const n, value = 1 << 22, float32(0.1)
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		keys, values, sums := gputest.Alloc[float32](t, dev, n), gputest.Alloc[float32](t, dev, n), gputest.Output[float32](t, dev, 1, 0)
		gputest.Must(t, gpu.Fill(dev, values, value))
		gputest.Must(t, generated.SumByKey(dev, n, keys, values, gputest.Expect(t, dev, []float32{0}, 0), sums, gputest.Expect(t, dev, []int64{1}, 0)))
		audit(t, "the sum", sums, 32, itself(exactly(n*value)))
	})
}
