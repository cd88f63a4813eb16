package matmul_test

import (
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestOrderRefusals(t *testing.T) {
	const operands = `op: matmul, args: {a: "in [][2][3]int32", b: "in [3][5]int32", `
	plantest.Refuses(t, `
		`+operands+`c: @"out [][2][6]int32"}, body: "order(dot(a, b)); c = 1"
			c keeps 6 of each row, which must be at most its 5 columns
		`+operands+`c: @"out [][3][2]int32"}, body: "order(dot(a, b)); c = 1"
			c is [3][2], but in this product an output in order is [2][2]
		`+operands+`c: "out [][2][2]int32", d: @"out [][2][5]int32"}, body: "order(dot(a, b)); c, d = 1, 2"
			d is [2][5], but in this product an output in order is [2][2]
		`+operands+`c: "out [][2][2]int32", d: @"in [][2][2]int32"}, body: "order(dot(a, b) + d); c = 1"
			d is [2][2], but in this product a matrix outside dot is [2][5]
		`+operands+`c: @"inout [][2][5]int32"}, body: "order(dot(a, b)); c++"
			order moves the elements of c while others are still read, so it cannot be inout; use an in and an out
		op: @matmul, args: {a: "in [][2][3]int32", b: "in [3][5]int32", c: "accum []int32"}, body: "order(dot(a, b)); c[0]++"
			order needs an output to put in order, such as out [][M][K]T
		`+operands+`c: "out [][2][2]int32"}, body: "@order(coord(2)); c = 1"
			the body of a matmul must call dot`)
}

const nearest = `op: matmul, type: [float16, float32, float64], sizes: {D: &r {min: 1, max: 1000000}, Top: *r}, ` +
	`args: {m: int, n: int, q: "in [][m][D]T", base: "in [n][D]T", id: "out [][m][Top]int32"}, ` +
	`body: "order(descending(dot(q, transposed(base)))); id = int32(coord(2))"`

func TestOrderedPlans(t *testing.T) {
	const search, sampled = " D=128 Top=10 n=1048576 $items=1", "select merge finish select merge finish select merge finish"
	plantest.Chooses(t, nearest, map[string]string{
		"sm_90 m=1024" + search:                       sampled + " STRIPS=1 WIDTH=128 STAGES=3 parts=33 sample=31",
		"sm_80 m=1024" + search:                       sampled + " STRIPS=2 WIDTH=64 STAGES=3",
		"sm_75 m=1024" + search:                       sampled + " TALL=64 HEIGHT=8",
		"sm_90 m=1,16" + search:                       "select merge merge finish TALL=16 parts=396",
		"opencl m=1" + search:                         "select merge finish TALL=4",
		"cpu m=1000" + search:                         "select finish BLOCK=1 parts=1",
		"sm_90 m=100 D=8 Top=1000 n=1000 $items=1":    "select finish parts=8 length=128",
		"sm_90 m=1 D=1 Top=1 n=5000000000 $items=1":   "select merge merge merge finish COLUMN_BYTES=8",
		"sm_90 m=1000000 D=128 Top=1 n=1000 $items=1": "select finish parts=1",
		"sm_90 m=1024 $scratchLimit=600000" + search:  "select finish parts=1",
	})
	plantest.Holds(t, nearest, "m=1,33,1000 D=3,128 Top=1,10,300 n=300,100000 $items=1,3",
		"$parts >= 1 && $parts <= $breadth && $breadth * $WIDE >= n && select == $items * ceildiv(m, $TALL) * $parts || select == ceildiv($items * m, $TALL) * $parts",
		"$length == Top || $length >= ceildiv($breadth, $parts) * $WIDE", "$cycle * $parts >= $breadth",
		"finish * $BLOCK * $GRAIN >= $items * m * Top", "$sample == 0 || $sample < $breadth / $parts", "$EACH * $HEIGHT <= 64")
}

func TestSelectionsNeverStoreTheScores(t *testing.T) {
	plantest.Holds(t, nearest, "m=1024 D=128 Top=10,100 n=1048576,100000000 $items=1", "scratch < 1024 * 1048576 / 8")
}

// A GPU compares a first key that is a float32 as it is, and any other by its rank.
func TestOnlyFloatsLead(t *testing.T) {
	for keys, want := range map[string]bool{
		"s": true, "descending(2*s - cost)": true, "descending(s), coord(2) > 3": true, "s, int32(s)": true,
		"cost, s": false, "s > 0, s": false, "int32(s)": false, "float64(s)": false, "where(isnan(s), 0, uint32(s))": false, "table[int(s)]": false,
	} {
		v := plantest.Plan(t, `op: matmul, args: {a: &m "in [][2][2]float32", b: *m, cost: "in [][2]float16", table: "lookup []float32", `+
			`c: "out [][2][1]float32"}, body: "s := dot(a, b); order(`+keys+`); c = s"`).Variants[0]
		if got := slices.ContainsFunc(v.Plans[0].Program.Stages(), func(stage *ir.Func) bool { return stage.Name == "lead" }); got != want {
			t.Errorf("order(%s) has a lead: %v, want %v", keys, got, want)
		}
	}
}
