package suite

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func uploadAs[T gpu.Element](t *testing.T, dev *gpu.Device, values []float64) *gpu.Buffer[T] {
	return gputest.Upload(t, dev, gputest.Make(len(values), func(i int) T { return gputest.FromFloat[T](values[i]) }))
}

type sequences struct{ m, n int }

func TestAttendWithinDocuments(t *testing.T) {
	eachExtent(t, 2, []sequences{{3, 600}, {20, 50}, {200, 900}}, func(t *testing.T, dev *gpu.Device, s sequences) {
		a := gputest.Attention{Count: 2, M: s.m, N: s.n, H: 4, G: 2, D: 32, Wide: 128}
		queries, keys, values, output := a.Lengths()
		q, k, v, y := gputest.Eighths(1, queries), gputest.Eighths(2, keys), gputest.Eighths(3, values), gputest.Eighths(4, output)
		document, slope, gain := gputest.Make(s.n, func(i int) int32 { return int32(i / 150 % 3) }), []float64{0, 0.5, -1, 2}, []float64{1, -0.5}
		want := a.Attend(q, k, v, func(p gputest.Pair) bool { return document[p.Key] == document[p.Query] && p.Key%4 != p.Head },
			func(p gputest.Pair, dot float64) float64 { return 3*math.Tanh(dot/8) - slope[p.Head]*float64(p.Key%5) })
		for i := range want {
			want[i] = y[i] + gain[i/(output/2)]*want[i] + float64(i%3+i/512%s.m-i/128%4)
		}
		got := uploadAs[float32](t, dev, y)
		gputest.Must(t, Documents(dev, s.m, s.n, gputest.Upload(t, dev, document), uploadAs[float32](t, dev, slope), uploadAs[float32](t, dev, gain),
			uploadAs[gpu.BFloat16](t, dev, q), uploadAs[gpu.BFloat16](t, dev, k), uploadAs[gpu.BFloat16](t, dev, v), got, counted(t, dev, output)))
		gputest.Near(t, got, want, gputest.Tolerance{Abs: 0x1p-7})
	})
}

// counted is a bin that starts at 0, and must end at n.
func counted(t *testing.T, dev *gpu.Device, n int) *gpu.Buffer[int32] {
	count := []int32{0}
	bin := gputest.Mirror(t, dev, count, 0)
	count[0] = int32(n)
	return bin
}

func TestAttendInBands(t *testing.T) {
	eachExtent(t, 0, []sequences{{2, 2500}, {70, 700}}, func(t *testing.T, dev *gpu.Device, s sequences) {
		a := gputest.Attention{Count: 1, M: s.m, N: s.n, H: 6, G: 2, D: 64, Wide: 64}
		queries, keys, _, output := a.Lengths()
		q, cache := gputest.Eighths(1, queries), gputest.Eighths(2, keys)
		for _, band := range [][2]int{{0, 500}, {math.MaxInt - 350, math.MaxInt - 40}, {math.MaxInt - 350, 0}, {0, math.MinInt}} {
			y := gputest.Output[float32](t, dev, output, 0)
			gputest.Must(t, Banded(dev, s.m, s.n, band[0], band[1], uploadAs[gpu.Float16](t, dev, q), uploadAs[gpu.Float16](t, dev, cache), y))
			gputest.Near(t, y, a.Attend(q, cache, cache, func(p gputest.Pair) bool {
				return (2*p.Key-p.Query+band[0] < band[1] || p.Key == 9*p.Query) && p.Head-p.Key < 3
			}, func(_ gputest.Pair, dot float64) float64 { return dot / 16 }), gputest.Tolerance{Abs: 0x1p-10})
		}
	})
}

// The second group has an infinite key, which its own head does not see. Then the first tile has a huge additive mask.
func TestAttendBesideInfinities(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		a := gputest.Attention{Count: 1, M: 70, N: 256, H: 2, G: 2, D: 8, Wide: 8}
		queries, keys, values, output := a.Lengths()
		q, k, v := gputest.Eighths(1, queries), gputest.Eighths(2, keys), gputest.Eighths(3, values)
		for i := range v {
			v[i] /= 128
		}
		for _, c := range []struct{ key, floor float64 }{{math.Inf(1), 0}, {0, -2.68e9}} {
			k[a.D] = c.key
			y := gputest.Output[float32](t, dev, output, 0)
			gputest.Must(t, Rectified(dev, uploadAs[gpu.BFloat16](t, dev, q), uploadAs[gpu.BFloat16](t, dev, k), uploadAs[gpu.BFloat16](t, dev, v), y, float32(c.floor)))
			gputest.Near(t, y, a.Attend(q, k, v, func(p gputest.Pair) bool { return (p.Key > 0 || p.Head == 0) && (c.floor == 0 || p.Key >= 128) },
				func(_ gputest.Pair, dot float64) float64 { return max(dot, 0) }), gputest.Tolerance{Abs: 0x1p-15})
		}
	})
}

// The value of key 0 would fault, but no query sees it.
func TestAttendToComputedOperands(t *testing.T) {
	gputest.Private(t, func(t *testing.T, dev *gpu.Device) {
		a := gputest.Attention{Count: 3, M: 2, N: 601, H: 5, G: 1, D: 37, Wide: 3}
		queries, keys, values, output := a.Lengths()
		whole := func(seed uint64, n int) ([]float64, *gpu.Buffer[int8]) {
			bytes := gputest.Random[int8](seed, n)
			return gputest.Make(n, func(i int) float64 { return float64(bytes[i]) }), gputest.Upload(t, dev, bytes)
		}
		q, queryBytes := whole(1, queries)
		k, keyBytes := whole(2, keys)
		v, valueBytes := whole(3, values)
		scale := gputest.Random[float64](4, a.N-1)
		y := gputest.Output[float64](t, dev, output, 0)
		run := func(scale []float64) error {
			return cmp.Or(PackedCache(dev, a.N, a.H, a.D, gputest.Upload(t, dev, scale), queryBytes, keyBytes, valueBytes, y), dev.Sync())
		}
		gputest.Fails(t, run(scale[1:]), gpu.ErrFault, "index out of range")
		gputest.Must(t, run(scale))
		scaled := gputest.Make(values, func(i int) float64 { return v[i] * scale[max(i/3%a.N-1, 0)] })
		gputest.Near(t, y, a.Attend(q, k, scaled, func(p gputest.Pair) bool { return p.Key%7 > 0 },
			func(_ gputest.Pair, dot float64) float64 { return dot / 10000 }), gputest.Tolerance{Abs: 1e-12})

		// Each term of these means is far below the least float64.
		const least = math.SmallestNonzeroFloat64
		gputest.Must(t, PackedCache(dev, a.N, a.H, a.D, gputest.Upload(t, dev, slices.Repeat([]float64{least}, a.N)), queryBytes,
			gputest.Upload(t, dev, make([]int8, keys)), gputest.Upload(t, dev, slices.Repeat([]int8{20}, values)),
			gputest.Expect(t, dev, slices.Repeat([]float64{20 * least}, output), 0)))

		gputest.Must(t, PackedCache(dev, a.N, a.H, a.D, gputest.Upload(t, dev, slices.Repeat([]float64{math.MaxFloat64}, a.N)), queryBytes,
			keyBytes, gputest.Upload(t, dev, slices.Repeat([]int8{1}, values)), y))
		gputest.Near(t, y, slices.Repeat([]float64{math.MaxFloat64}, output), gputest.Tolerance{Rel: 1e-14})
	})
}

func TestChecksStayWithTheirOperands(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		q := gputest.Stream(t, dev)
		zeros, values := gputest.Alloc[float32](t, q, 3), gputest.Upload(t, q, []float32{1, 2, 6})
		run := func(shown int, y *gpu.Buffer[float32]) error {
			return cmp.Or(PairedChecks(q, shown, zeros.Slice(0, 2), zeros.Slice(0, 1), zeros, values, y), q.Sync())
		}
		gputest.Must(t, run(2, gputest.Expect(t, q, []float32{1.5}, 0)))
		gputest.Fails(t, run(3, gputest.Alloc[float32](t, q, 1)), gpu.ErrFault, "index out of range [2] with length 2")
	})
}

func TestAttendWithHugeFactors(t *testing.T) {
	inf := float32(math.Inf(1))
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, c := range []struct {
			factor, keys []float32
			query, want  float32
		}{
			{[]float32{1e37, 1e37, 1e37}, []float32{-1, -10, -2}, 10, 1},
			{[]float32{1e30, 1e30, 1e30}, []float32{1, 1e5, 2}, 1e5, 2},
			{[]float32{1e30, 1e9, 1e-3}, []float32{1e5, 1e25, 3e38}, 1e38, 3},
			{[]float32{1, -inf, 1}, []float32{1, 1, 1}, 1, 2},
			{[]float32{inf, inf, inf}, []float32{-1, -10, -2}, 10, 0},
		} {
			upload := func(values ...float32) *gpu.Buffer[float32] { return gputest.Upload(t, dev, values) }
			y := gputest.Expect(t, dev, []float32{c.want}, 0)
			gputest.Must(t, Weighted(dev, upload(c.factor...), upload(c.query), upload(c.keys...), upload(1, 2, 3), y))
		}
	})
}

// One key has all the weight and no value. The others' weights are far too small for a float64.
func TestAttendWithFaintWeights(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		const n, heads, d, sink, scale = 601, 5, 870, 299, 0x1p1016
		bytes := func(n int, at func(i int) bool) *gpu.Buffer[int8] {
			return gputest.Upload(t, dev, gputest.Make(n, func(i int) int8 { return map[bool]int8{true: 127}[at(i)] }))
		}
		y := gputest.Output[float64](t, dev, 2*heads*3, 0)
		gputest.Must(t, PackedCache(dev, n, heads, d, gputest.Upload(t, dev, slices.Repeat([]float64{scale}, n)), bytes(2*heads*d, func(int) bool { return true }),
			bytes(n*d, func(i int) bool { return i/d == sink }), bytes(n*3, func(i int) bool { return i/3 != sink }), y))
		root := math.Exp(-127 * 127 * d / 10000.0 / 2)
		gputest.Near(t, y, slices.Repeat([]float64{root * scale * 127 * (n - (n+6)/7 - 1) * root}, y.Len()), gputest.Tolerance{Rel: 1e-12})
	})
}
