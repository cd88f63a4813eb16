package matmul_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func productOf(left, right, more, body string) string {
	return fmt.Sprintf(`op: matmul, %sargs: {m: int, k: int, n: int, a: "in [][m][k]%s", b: "in [][k][n]%s", c: "out [][m][n]float32"}, body: %q`,
		more, left, right, body)
}

func TestTensorCoresKeepTheMeaning(t *testing.T) {
	const plain = "tiles"
	for _, c := range []struct{ left, right, more, body, want string }{
		{"float16", "float16", "", "c = dot(a, b)", "warps CHUNK=8"},
		{"float16", "float16", "math: exact, ", "c = dot(a, b)", plain},
		{"float16", "bfloat16", "", "c = dot(a, b)", "warps CHUNK=4"},
		{"bfloat16", "uint8", "", "c = dot(max(-a, 0), float32(b))", "warps CHUNK=8"},
		{"bfloat16", "int16", "", "c = dot(a, float32(b))", plain},
		{"float16", "float16", "", "c = dot(a*3, b)", plain},
		{"float16", "float16", "", "x := a; x *= 3; c = dot(x, b)", plain},
		{"float16", "float16", "", "c = dot(max(a, 0.1), b)", plain},
		{"float32", "float32", "", "c = dot(a, b)", plain},
		{"float32", "float32", "", "c = dot(toTFloat32(a), b)", plain},
		{"float32", "float16", "", "x := toFloat16(a); c = dot(x, b)", "warps CHUNK=8"},
		{"int8", "uint8", "math: exact, ", "c = float32(dot(int32(a), int32(b)))", "warps CHUNK=16"},
		{"int8", "int8", "", "c = float32(dot(-int32(a), int32(b)))", plain},
		{"int8", "int8", "", "c = float32(dot(int16(a), int16(b)))", plain},
		{"float32", "float32", "", "c = float32(dot(float64(a), float64(b)))", "warps CHUNK=2"},
	} {
		t.Run(c.body, func(t *testing.T) {
			plantest.Chooses(t, productOf(c.left, c.right, c.more, c.body), map[string]string{
				"sm_80 m=16896 k=128 n=4096 $items=1": c.want, "sm_75 m=16896 k=128 n=4096 $items=1": plain,
			})
		})
	}
}

func TestTensorPlans(t *testing.T) {
	kernel := productOf("T", "T", "type: [bfloat16, float64], ", "c = float32(dot(a, b))")
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 m=4096 k=4096 n=4096 $items=1":   "groups WIDE=256 CLUSTER=2",
		"sm_90 m=3001 k=1537 n=2049 $items=1":   "pack_left pack_right groups",
		"sm_90 m=128 k=65536 n=128 $items=1":    "groups finish WIDE=128",
		"sm_90 m=3000 k=3000 n=3000 $items=1":   "groups WIDE=192 CLUSTER=2",
		"sm_90 m=6320 k=8088 n=328 $items=1":    "groups WIDE=192",
		"sm_90 m=250 k=2112 n=376 $items=35":    "groups finish WIDE=192",
		"sm_90 m=250 k=2112 n=248 $items=70":    "groups finish WIDE=256",
		"sm_90 m=300 k=5000 n=333 $items=1":     "pack_right groups finish",
		"sm_90 m=131072 k=1024 n=9 $items=1":    "pack_right groups",
		"sm_90 m=256 k=256 n=256 $items=1":      "warps TALL=64",
		"sm_90 m=1,32,63 k=63 n=31 $items=1000": "fragments STRIPS=2",
		"sm_90 m=47 k=47 n=47 $items=1000":      "fragments STRIPS=3",
		"sm_90 m=16 k=8192 n=28672 $items=1":    "warps TALL=16",
		"sm_90 m=65537 k=8191 n=8192 $items=1":  "warps TALL=128", // the packed operand would pass the scratch limit
	})
	plantest.Holds(t, kernel, "m=9,64,65,4097 k=1,64,40000 n=9,63,4096 $items=1,100",
		"warps == $works && $count == $items * ceildiv(m, $TALL) * ceildiv(n, $WIDE) && $TALL * $WIDE == $BLOCK / 32 * $STRIPS * 16 * $WIDTH",
		"groups <= $units && groups % $CLUSTER == 0 && $count * $CLUSTER >= $items * ceildiv(m, $TALL) * ceildiv(n, $WIDE)",
		"$span % $STEP == 0 || $STAGES == 0", coversTiles, "scratch >= $pending * 4",
		"fragments * $TILE >= $items && $TILE * $DOWN * $ACROSS * 32 <= $BLOCK && $DOWN * $STRIPS * 16 >= m && $ACROSS * $PAIRS * 16 >= n",
		"$rightStart % 128 == 0 && scratch >= $rightStart + $rightPacked * $items * k * n * 2")
}

func TestOnlyLongProductsAreLifted(t *testing.T) {
	plantest.Chooses(t, productOf("bfloat16", "bfloat16", "", "c = dot(a, b)"), map[string]string{
		"sm_80 m=8192 k=4096,4097,1048576 n=8192 $items=1": "warps LIFTS=0",
		"sm_80 m=8192 k=1048577,1048584 n=8192 $items=1":   "warps LIFTS=1",
		"sm_90 m=8192 k=1048576 n=8192 $items=1":           "groups finish LIFTS=0",
		"sm_90 m=8192 k=1048584 n=8192 $items=1":           "warps LIFTS=1",
	})
}

func TestBandsGrowWithTheDots(t *testing.T) {
	for body, want := range map[string]string{"c = dot(a, b)": "groups BAND=8", "c = dot(a, b) * dot(a, d)": "groups BAND=16"} {
		plantest.Chooses(t, `op: matmul, sizes: {K: 4096, N: 4096}, args: {a: "in [][1][K]bfloat16", b: "in [K][N]bfloat16",
			d: "in [K][N]bfloat16", c: "out [][1][N]float32"}, body: "_ = d; `+body+`"`, map[string]string{"sm_90 $items=4096": want})
	}
}

func TestComputedOperands(t *testing.T) {
	plantest.Chooses(t, productOf("float32", "float32", "", "c = dot(toTFloat32(a), toTFloat32(b))"), map[string]string{
		"sm_90 m=4096 k=4096 n=4096 $items=1": "pack_right groups",
	})
	const weights = `op: matmul, args: {k: int, n: int, g: int, x: "in [][1][k]bfloat16", w: "in [n][k]int4",
		scale: "in [n][k/g]bfloat16", y: "out [][1][n]float32"}, body: "y = dot(x, transposed(toBFloat16(float32(w)*scale)))"`
	plantest.Chooses(t, weights, map[string]string{
		"sm_80 k=8192 n=28672 g=128 $items=8": "streamed PIECE=32",
		"sm_80 k=8192 n=64 g=128 $items=1":    "streamed finish",
		"sm_80 k=8192 n=27648 g=16 $items=8":  "warps",
		"sm_80 k=8160 n=27648 g=32 $items=8":  "warps",
		"sm_80 k=8192 n=27648 g=128 $items=9": "warps",
		"sm_75 k=8192 n=28672 g=128 $items=1": "narrow",
	})
}

func TestFusedOperands(t *testing.T) {
	const square, tall, flat = "sm_90 m=4096 k=4096 n=4096 $items=1", "sm_90 m=32768 k=4096 n=256 $items=1", "sm_90 m=128 k=4096 n=16384 $items=1"
	const huge, odd = "sm_90 m=67584 k=8192 n=4096 $items=1", "sm_90 m=16896 k=4097 n=512 $items=1"
	const alone, byProducers = "groups PRODUCERS=1", "groups PRODUCERS=2"
	for _, c := range []struct {
		left, more, body string
		want             map[string]string
	}{
		{"bfloat16", "", "c = dot(max(a, 0), b)", map[string]string{square: alone, huge: alone, odd: "pack_left groups"}},
		{"bfloat16", "", "c = dot(toBFloat16(exp(a)), b)", map[string]string{square: "pack_left groups", tall: alone, huge: byProducers}},
		{"bfloat16", "", "c = dot(a, max(b, 0))", map[string]string{square: "pack_right groups", flat: "groups PRODUCERS=3"}},
		{"float32", "", "c = dot(toBFloat16(a), b)", map[string]string{square: "pack_left groups", tall: byProducers, huge: byProducers}},
		{"float32", "", "c = dot(toBFloat16(a), max(b, 0))", map[string]string{square: "pack_left pack_right groups", tall: "pack_right " + byProducers}},
		// The consumers would work these out from zeros.
		{"bfloat16", "", "c = dot(toBFloat16(float32(9/int32(a))), b)", map[string]string{tall: byProducers}},
		{"bfloat16", "checks: off, ", "c = dot(toBFloat16(float32(9/int32(a))), b)", map[string]string{tall: byProducers}},
		{"bfloat16", "", "x := a; for x < 1 { x *= 2 }; c = dot(toBFloat16(x), b)", map[string]string{tall: byProducers}},
	} {
		t.Run(c.body, func(t *testing.T) { plantest.Chooses(t, productOf(c.left, "bfloat16", c.more, c.body), c.want) })
	}
}

func TestQuantizedOperands(t *testing.T) {
	const kernel = `op: matmul, sizes: {K: 256, N: 64}, args: {x: "in [][1][K]bfloat16", w: "in [N][K]uint4", z: "in [N][K/64]uint4",
		s: "in [N][K/64]bfloat16", f: "in [N][K/64]float32", e: "in [N][K]bfloat16", y: "out [][1][N]float32"}, body: `
	for operand, want := range map[string]bool{
		"float32(w) * s": true, "-s * (float32(w) - 8)": true, "(float32(w) - float32(z)) * toBFloat16(f)": true,
		"float32(w) * f": false, "float32(w) * e": false, "(float32(w) - 7.5) * s": false, "(float32(w) - 200) * s": false,
		"(float32(w) - s) * s": false, "(float32(w) - float32(w)) * s": false, "float32(w) * float32(w)": false, "float32(w) + s": false,
	} {
		streamed := plantest.Plan(t, kernel+`"y = dot(x, transposed(toBFloat16(`+operand+`)))"`).Variants[0].Plans[0]
		got := slices.ContainsFunc(streamed.Program.Stages(), func(f *ir.Func) bool { return strings.HasSuffix(f.Name, "Scale") })
		if got != want {
			t.Errorf("%s is worked out in 16 bits: %v, want %v", operand, got, want)
		}
	}
}
