package library

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

type attended interface {
	gpu.Float16 | gpu.BFloat16 | float32
}

// An attentionCase holds random arrays, which a test may change.
type attentionCase[T attended] struct {
	gputest.Attention
	t       *testing.T
	dev     *gpu.Device
	q, k, v []float64
}

// check allows for the rounding of the weights and of the result, at the values' scale.
func (c attentionCase[T]) check(scale float64, visible func(gputest.Pair) bool, run func(q, k, v, y *gpu.Buffer[T]) error) {
	c.t.Helper()
	amidNaN := func(values []float64) *gpu.Buffer[T] {
		guard := slices.Repeat([]float64{math.NaN()}, 256)
		return gputest.Upload(c.t, c.dev, rounded[T](slices.Concat(guard, values, guard))).Slice(len(guard), len(guard)+len(values))
	}
	want := c.Attend(c.q, c.k, c.v, visible, func(_ gputest.Pair, dot float64) float64 { return dot / math.Sqrt(float64(c.D)) })
	y := gputest.Output[T](c.t, c.dev, len(want), 1)
	gputest.Must(c.t, run(amidNaN(c.q), amidNaN(c.k), amidNaN(c.v), y))
	unit := map[string]float64{"gpu.Float16": 0x1p-10, "gpu.BFloat16": 0x1p-7, "float32": 0x1p-18}[fmt.Sprintf("%T", *new(T))]
	for i, element := range gputest.Download(c.t, y) {
		if got := gputest.ToFloat(element); !(math.Abs(got-want[i]) <= 2*scale*unit) && (!math.IsNaN(got) || !math.IsNaN(want[i])) {
			c.t.Fatalf("element %d is %v, want %v", i, got, want[i])
		}
	}
}

func (c attentionCase[T]) causal(scale float64, span int) {
	c.t.Helper()
	c.check(scale, func(p gputest.Pair) bool { return p.Key <= p.Query+c.N-c.M && p.Query+c.N-c.M-p.Key < span }, func(q, k, v, y *gpu.Buffer[T]) error {
		return generated.CausalAttention(c.dev, c.H, c.G, c.D, c.M, c.N, span, q, k, v, y)
	})
}

// eachAttention takes m, n, H, G and D. An OpenCL CPU, which is slow to compile, gets those of the first heads, and Go those that are small.
func eachAttention[T attended](t *testing.T, onOpenCL bool, shapes [][5]int, test func(c attentionCase[T])) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		for _, s := range shapes {
			slow := dev.Info().ID != "go" && (!onOpenCL || !slices.Equal(s[2:], shapes[0][2:])) || s[0]*s[1]*s[2]*s[4] > 1<<24
			if !strings.HasPrefix(dev.Info().ID, "cuda") && slow {
				continue
			}
			t.Run(fmt.Sprint(s), func(t *testing.T) {
				a := gputest.Attention{Count: 2, M: s[0], N: s[1], H: s[2], G: s[3], D: s[4], Wide: s[4]}
				q, k, v, _ := a.Lengths()
				test(attentionCase[T]{a, t, dev, gputest.Eighths(1, q), gputest.Eighths(2, k), gputest.Eighths(3, v)})
			})
		}
	})
}

var attentionShapes = [][5]int{
	{5, 300, 4, 2, 20}, {1, 1100, 4, 2, 20}, {40, 7, 4, 2, 20}, {3, 0, 4, 2, 20}, {0, 3, 4, 2, 20}, {9, 70, 1, 1, 300},
	{1, 5000, 8, 2, 128}, {9, 1000, 8, 2, 128}, {150, 700, 8, 2, 128}, {2, 200, 3, 1, 72}, {131, 131, 3, 1, 72}, {30, 600, 2, 2, 256},
	{140, 200, 2, 2, 256}, {1, 300, 2, 1, 256}, {140, 140, 2, 1, 192}, {700, 300, 32, 8, 16}, // the last has more tiles than a GPU has units
}

func TestAttention(t *testing.T) {
	eachAttention(t, false, attentionShapes[5:9], func(c attentionCase[gpu.Float16]) {
		c.check(1, func(gputest.Pair) bool { return true }, func(q, k, v, y *gpu.Buffer[gpu.Float16]) error {
			return generated.Attention(c.dev, c.H, c.G, c.D, c.M, c.N, q, k, v, y)
		})
		x, y := gputest.Alloc[gpu.Float16](c.t, c.dev, 12), gputest.Alloc[gpu.Float16](c.t, c.dev, 12)
		gputest.Fails(c.t, generated.Attention(c.dev, 4, 3, 1, 3, 4, x, x, x, y), gpu.ErrArgument, "G, must divide the heads, H")
	})
}

func TestCausalAttention(t *testing.T) {
	eachAttention(t, true, attentionShapes, func(c attentionCase[gpu.BFloat16]) {
		for _, span := range []int{math.MaxInt, 200, 1, 0} {
			c.causal(1, span)
		}
		// Only the last query may see these.
		for i := len(c.v) - min(len(c.v), c.D); i < len(c.v); i++ {
			c.k[i-min(i, c.D*(c.G-1))], c.v[i] = math.NaN(), math.NaN()
		}
		c.causal(1, c.N)
	})
}

// The products lie around the end of float32, and then far beyond it. Every other line has only negative ones.
func auditHugeScores[T attended](c attentionCase[T]) {
	for _, scale := range []float64{0x1p64, 0x1p120} {
		q, k := c.q, c.k
		c.q = gputest.Make(len(q), func(i int) float64 { return math.Abs(q[i]) / 4096 * scale * float64(1-i/c.D%2*2) })
		c.k = gputest.Make(len(k), func(i int) float64 { return math.Abs(k[i]) * scale })
		c.causal(1, c.N)
		for i := range c.q { // so that no positive score sends a whole tile the plain way
			c.q[i] = -math.Abs(c.q[i])
		}
		c.causal(1, c.N)
		c.q, c.k = q, k
	}
}

// Scores are near ±10⁴, then huge, and then any two values together overflow.
func auditAttention[T attended](c attentionCase[T]) {
	for i := range c.q {
		c.q[i] *= 4096
	}
	c.causal(1, c.N)
	auditHugeScores(c)
	for i := range c.v {
		c.v[i] = (1 + math.Abs(c.v[i])/4) * 0x1p127
	}
	clear(c.q)
	c.causal(0x1p127, c.N)
}

func TestAuditAttention(t *testing.T) {
	shapes := [][5]int{{5, 300, 4, 2, 16}, {1, 600, 4, 2, 16}, {40, 300, 8, 2, 128}, {700, 300, 32, 8, 16}}
	eachAttention(t, false, shapes, auditAttention[gpu.BFloat16])
}

func TestAuditAttentionFloat32(t *testing.T) {
	eachAttention(t, true, [][5]int{{5, 300, 4, 2, 16}, {40, 70, 4, 2, 16}}, auditAttention[float32])
}

func testCachedAttention[T attended](c attentionCase[T]) {
	lengths := []int32{int32(c.N * 2 / 3), int32(min(c.N, 2))}
	for i := range c.k {
		if item, key := i/(c.N*c.G*c.D), i/(c.G*c.D)%c.N; key >= int(lengths[item]) {
			c.k[i], c.v[i] = math.NaN(), math.NaN()
		}
	}
	c.check(1, func(p gputest.Pair) bool { return p.Key <= p.Query+int(lengths[p.Item])-c.M }, func(q, k, v, y *gpu.Buffer[T]) error {
		return generated.CachedAttention(c.dev, c.H, c.G, c.D, c.M, c.N, gputest.Upload(c.t, c.dev, lengths), q, k, v, y)
	})
}

func TestCachedAttention(t *testing.T) {
	eachAttention(t, true, attentionShapes, testCachedAttention[float32])
}

func TestCachedAttentionBFloat16(t *testing.T) {
	eachAttention(t, false, attentionShapes[6:9], testCachedAttention[gpu.BFloat16])
}

// faintWeights gives one key all the weight and no value, at the start, amid a tile and at the end. The others lie some
// gap below it, or a little more. In the second item they have values that make up for that. D must be a power of four.
func faintWeights[T attended](c attentionCase[T], gap, value, leastNormal float64) {
	c.t.Helper()
	c.q = slices.Repeat([]float64{1}, len(c.q))
	for _, sink := range []int{0, c.N/2 + 3, c.N - 1} {
		for i := range c.k {
			key, d := i/(c.G*c.D)%c.N, i%c.D
			c.k[i], c.v[i] = 0, value/float64(1+d%2)*float64(i/(c.N*c.G*c.D))
			if key == sink {
				c.k[i], c.v[i] = gap/math.Sqrt(float64(c.D)), 0
			} else if d == 0 {
				c.k[i] = -float64(key % 4)
			}
		}
		scale := max(float64(c.N)*math.Exp(-gap)*value, leastNormal)
		c.check(scale, func(gputest.Pair) bool { return true }, func(q, k, v, y *gpu.Buffer[T]) error {
			return generated.Attention(c.dev, c.H, c.G, c.D, c.M, c.N, q, k, v, y)
		})
	}
}

// The fast plans keep the weights of the first gap. The last is about the widest that can show.
func TestAuditFaintWeights(t *testing.T) {
	t.Parallel()
	shapes := [][5]int{{5, 3000, 4, 2, 16}, {1, 200, 4, 2, 16}, {40, 300, 4, 2, 16}, {12, 700, 8, 2, 64}, {300, 700, 8, 2, 64},
		{70, 300, 2, 1, 256}, {300, 260, 32, 8, 16}}
	t.Run("float32", func(t *testing.T) { eachAttention(t, true, shapes, faintWeightsOfWideRange[float32]) })
	t.Run("bfloat16", func(t *testing.T) { eachAttention(t, false, shapes, faintWeightsOfWideRange[gpu.BFloat16]) })
	t.Run("float16", func(t *testing.T) {
		eachAttention(t, false, shapes, func(c attentionCase[gpu.Float16]) {
			faintWeights(c, 23, 0x1p9, 0x1p-14)
			faintWeights(c, 25, 0x1p15, 0x1p-14)
			faintWeights(c, 28, 0x1p15, 0x1p-14)
		})
	})
}

func faintWeightsOfWideRange[T attended](c attentionCase[T]) {
	faintWeights(c, 110, 0x1p39, 0x1p-126)
	faintWeights(c, 140, 0x1p100, 0x1p-126)
	faintWeights(c, 178, 0x1p127, 0x1p-126)
}

// meanOfGreatest has weights that round up in a float16, and whose shares add up to more than 1.
func meanOfGreatest[T attended](c attentionCase[T], greatest float64) {
	c.q, c.v = slices.Repeat([]float64{1}, len(c.q)), slices.Repeat([]float64{greatest}, len(c.v))
	for i := range c.k {
		c.k[i] = map[int]float64{0: 2.76953125, 1: 0x1p-10}[i%c.D+i/(c.G*c.D)%c.N%32*c.D]
	}
	c.causal(greatest, c.N)
}

func TestAuditMeanOfGreatestValues(t *testing.T) {
	t.Parallel()
	shapes := [][5]int{{5, 5000, 4, 2, 16}, {1, 1000, 4, 2, 16}, {40, 100, 4, 2, 16}}
	t.Run("float32", func(t *testing.T) {
		eachAttention(t, true, shapes, func(c attentionCase[float32]) { meanOfGreatest(c, math.MaxFloat32) })
	})
	t.Run("float16", func(t *testing.T) {
		eachAttention(t, false, shapes, func(c attentionCase[gpu.Float16]) { meanOfGreatest(c, 65504) })
	})
}

// However small its weight, an infinite value stays one.
func TestAuditAttentionToInfinity(t *testing.T) {
	eachAttention(t, true, [][5]int{{5, 3000, 4, 2, 16}, {40, 300, 4, 2, 16}}, func(c attentionCase[float32]) {
		q, k, v, y := c.Lengths()
		keys := gputest.Make(k, func(i int) float32 { return float32(i / (c.G * c.D) % c.N) })
		values := gputest.Make(v, func(i int) float32 { return map[bool]float32{true: float32(math.Inf(-1))}[keys[i] == 1] })
		gputest.Must(c.t, generated.Attention(c.dev, c.H, c.G, c.D, c.M, c.N, filled[float32](c.t, c.dev, q, 8),
			gputest.Upload(c.t, c.dev, keys), gputest.Upload(c.t, c.dev, values), expectAll[float32](c.t, c.dev, y, math.Inf(-1))))
	})
}
