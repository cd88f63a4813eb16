package random

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/measure"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

// A mask is a visibility, as a body writes it and as a function.
type mask struct {
	text  string
	holds func(gputest.Pair) bool
}

// randomMask joins comparisons, most of which are linear in the coordinates, so that plans skip tiles by them.
func randomMask(r *rand.Rand, depth int) mask {
	if depth > 0 {
		a, b := randomMask(r, depth-1), randomMask(r, r.IntN(depth))
		return pick(r,
			mask{"(" + a.text + " && " + b.text + ")", func(p gputest.Pair) bool { return a.holds(p) && b.holds(p) }},
			mask{"(" + a.text + " || " + b.text + ")", func(p gputest.Pair) bool { return a.holds(p) || b.holds(p) }},
			mask{"!(" + a.text + ")", func(p gputest.Pair) bool { return !a.holds(p) }})
	}
	item, query, head, key, shift := r.IntN(99), pick(r, 0, 1, 1, 2, -3), pick(r, 0, 0, 0, 1, -40), pick(r, -1, -1, 1, -2, 0), r.IntN(600)-300
	text := fmt.Sprintf("(%d*coord(0) + %d*coord(1) + %d*coord(2) + %d*coord(3) + %d)", item, query, head, key, shift)
	value := func(p gputest.Pair) int { return item*p.Item + query*p.Query + head*p.Head + key*p.Key + shift }
	return pick(r,
		mask{text + " < 0", func(p gputest.Pair) bool { return value(p) < 0 }},
		mask{text + " >= 0", func(p gputest.Pair) bool { return value(p) >= 0 }},
		mask{text + " != 0", func(p gputest.Pair) bool { return value(p) != 0 }},
		mask{"uint32" + text + " <= 130", func(p gputest.Pair) bool { return uint32(value(p)) <= 130 }},
		mask{"int32" + text + " == 1", func(p gputest.Pair) bool { return value(p) == 1 }},
		mask{text + "%5 > 1", func(p gputest.Pair) bool { return value(p)%5 > 1 }})
}

// A softmax is not exact, so these programs are judged apart, against float64. They need no Go to run.
func TestRandomAttention(t *testing.T) {
	for i := range uint64(*kernels+len(operations)-1) / uint64(len(operations)) {
		t.Run(fmt.Sprint(*firstSeed+i), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(*firstSeed+i, 0))
			pick(r, tryMasks[gpu.Float16], tryMasks[gpu.BFloat16], tryMasks[float32])(t, r)
		})
	}
}

func tryMasks[T gpu.Float16 | gpu.BFloat16 | float32](t *testing.T, r *rand.Rand) {
	a := gputest.Attention{Count: 2, G: 1 + r.IntN(3), D: pick(r, 8, 20, 40, 64, 136), Wide: pick(r, 8, 24, 72, 136)}
	a.H = a.G * pick(r, 1, 2, 3)
	masks, cases, shapes := make([]mask, *programs), make([]string, *programs), make([][2]int, *programs)
	for i := range masks {
		masks[i], shapes[i] = randomMask(r, r.IntN(3)), [2]int{1 + r.IntN(pick(r, 5, 20, 200)), r.IntN(700)}
		cases[i] = fmt.Sprintf("program == %d && %s", i, masks[i].text)
	}
	k, err := measure.WithSources(plantest.Plan(t, fmt.Sprintf(`op: attention, type: %s, sizes: {H: %d, G: %d, D: %d, W: %d}, `+
		`args: {program: int, m: int, n: int, q: "in [][m][H][D]T", k: "in [][n][G][D]T", v: "in [][n][G][W]T", y: "out [][m][H][W]float32"}, `+
		`body: "y = attend(dot(q, k)/8 - float32(coord(3)%%3), %s, v)"`, launch.TypeName[T](), a.H, a.G, a.D, a.Wide, strings.Join(cases, " || "))))
	gputest.Must(t, err)
	tolerance := map[string]float64{"float16": 0x1p-9, "bfloat16": 0x1p-6, "float32": 0x1p-17}[launch.TypeName[T]()]
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		if dev.Info().ID == "go" {
			t.Skip("a kernel that was not compiled with the test has no twin")
		}
		for i, visible := range masks {
			a.M, a.N = shapes[i][0], shapes[i][1]
			queries, keys, values, output := a.Lengths()
			q, key, v, y := gputest.Eighths(1, queries), gputest.Eighths(2, keys), gputest.Eighths(3, values), gputest.Output[float32](t, dev, output, 0)
			upload := func(values []float64) launch.Arg {
				return launch.Buffer(gputest.Upload(t, dev, gputest.Make(len(values), func(i int) T { return gputest.FromFloat[T](values[i]) })))
			}
			t.Logf("%+v sees %s", a, visible.text)
			gputest.Must(t, k.Launch(dev, launch.TypeName[T](), launch.Value(i), launch.Value(a.M), launch.Value(a.N), upload(q), upload(key), upload(v), launch.Buffer(y)))
			score := func(p gputest.Pair, dot float64) float64 { return dot/8 - float64(p.Key%3) }
			gputest.Near(t, y, a.Attend(q, key, v, visible.holds, score), gputest.Tolerance{Abs: tolerance})
		}
	})
}
