package attention_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

const arrays = `op: attention, args: {q: "in [][3][4][8]float32", k: &k "in [][5][2][8]float32", v: *k, `

const usual = arrays + `y: "out [][3][4][8]float32"}, body: `

func TestRefusals(t *testing.T) {
	plantest.Refuses(t, usual+`"@y = attend(1, true, v)"
			the body of an attention must call attend with a score from dot, as in attend(dot(queries, keys), true, values)
		`+usual+`"y = attend(dot(q, k)+@dot(q, v), true, v)"
			the body of an attention calls dot once; keep its result in a variable
		`+usual+`"s := dot(q, k); y = @attend(s, s > 0, v)"
			of the operands of attend, the score must use dot, and the others cannot; what one if or for sets counts as one value
		`+usual+`"s := dot(q, k); y = s * @attend(s, true, v)"
			dot and coord(3) differ between keys, so only the operands of attend can use them; a variable that has held them counts as them
		`+usual+`"y = @attend(dot(q, k), true, v*float32(coord(2)))"
			the value serves many queries and heads, so it cannot use coord(2)
		`+usual+`"y = @attend(dot(q, k), index() > 0, v)"
			the operands of attend serve many elements of the output, so they cannot use index()
		`+usual+`"@y = attend(dot(q, k), true, 1)"
			both operands of dot, and the value of attend, must each use an element of an array
		`+arrays+`y: @"out [][3][2][8]float32"}, body: "y = attend(dot(q, k), true, v)"
			y is [3][2][8], but in this attention outputs, and the arrays used beside attend, are [3][4][8]
		`+arrays+`b: @"in [][3][4][5]float32", y: "out [][3][4][8]float32"}, body: "y = attend(dot(q, k)+b, true, v)"
			b has many elements for one query and key, so the score can use it only through dot, and the visibility not at all
		`+arrays+`y: @"inout [][3][4][8]float32"}, body: "y = attend(dot(q+y, k), true, v)"
			y is an operand, which serves many elements, so it cannot be an output
		`+arrays+`b: @"in [4]float32", y: "out [][3][4][8]float32"}, body: "y = attend(dot(q, k), true, v)"
			in an attention, an array that all items share is a lookup, as in lookup []T
		op: attention, args: {q: &q "in [][1][3][1]float32", k: @"in [][1][2][1]float32", y: "out [][1][3][1]float32"}, body: "y = attend(dot(q, k), true, k)"
			the groups, 2, must divide the heads, 3
		op: map, args: {x: "inout []float32"}, body: "x = @attend(x, true, x)"
			attend needs op: attention`)
}

func TestPlans(t *testing.T) {
	const kernel = `op: attention, type: bfloat16, sizes: {D: {min: 1, max: 1000}}, args: {m: int, n: int, q: "in [][m][32][D]T", k: &k "in [][n][8][D]T", ` +
		`v: *k, y: "out [][m][32][D]T"}, body: "y = attend(dot(q, k), coord(3) <= coord(1), v)"`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 m=4096 n=4096 D=64,128 $items=4":  "clear attend BLOCK=384 TILE=128 parts=1",
		"sm_90 m=4096 n=4096 D=192,256 $items=4": "clear attend BLOCK=384 TILE=64 STAGES=2",
		"sm_90 m=64 n=4096 D=128 $items=1":       "attend join BLOCK=384 parts=8",
		"sm_80 m=4096 n=4096 D=128 $items=4":     "attend BLOCK=128 TILE=64 parts=1",
		"sm_90 m=1 n=8192 D=128 $items=16":       "attend join BLOCK=32 TILE=32 parts=4",
		"sm_90 m=4096 n=4096 D=20 $items=4":      "attend TALL=64",
		"sm_90 m=4096 n=4096 D=512 $items=4":     "attend TALL=8",
		"opencl m=1 n=8192 D=128 $items=1":       "attend join TALL=8",
		"cpu m=100 n=100 D=128 $items=1":         "attend BLOCK=1",
	})
}

func TestScoresThatScaleTheDot(t *testing.T) {
	for score, want := range map[string]bool{
		"s": true, "2 * s / float32(coord(3)+1)": true, "half * 3": true,
		"s + 1": false, "s * s": false, "1 / s": false, "tanh(s) * 2": false, "half * s": false, "capped * s": false, "capped": false,
	} {
		body := "s := dot(q, k); half, capped := s/2, float32(1); if s > 9 { capped = 0 }; _, _ = half, capped; y = attend(" + score + ", true, v)"
		if got := plantest.Plan(t, usual+`"`+body+`"`).Variants[0].Program.Attention.ScalesDot(); got != want {
			t.Errorf("%s scales the dot: %v, want %v", score, got, want)
		}
	}
}
