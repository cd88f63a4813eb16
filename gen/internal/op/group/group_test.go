package group_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

const row = `op: group, args: {n: int, x: "in [][64]int32", y: "out [][64]int32"}, body: `

func TestRefusals(t *testing.T) {
	const writeOnce = "give each round its own element, let one round write, or use only += or the like on a variable that the loop does not read"
	plantest.Refuses(t, strings.ReplaceAll(`
		op: map, args: {y: "out [][4]int32"}, body: "for t := range @threads(4) { y[t] = 1 }"
			threads needs op: group
		ROW "@y = x"
			the body has no loop such as for t := range threads(n); use op: map
		ROW "y[0] = int32(@threads(4))"
			threads can only be ranged over, as in for t := range threads(n)
		ROW "for t := range threads(@n) { y[t] = 1 }"
			the count of threads must be a constant; give the most, and use an if in the loop
		ROW "for t := range threads(8) { for u := range @threads(8) { y[t*8+u] = 1 } }"
			loops over threads do not nest; use one loop over the product, and split its counter with / and %
		ROW "for t := range threads(8) { if x[t] > 0 { @break } }"
			break cannot leave a loop over threads, whose rounds run side by side; continue ends one round
		ROW "all: for range 2 { for t := range threads(8) { for range x[t] { @continue all } } }"
			continue cannot leave a loop over threads, whose rounds run side by side; continue ends one round
		ROW "for t := range threads(8) { if x[t] > 0 { @return } }"
			return cannot leave a loop over threads, whose rounds run side by side; continue ends one round
		ROW "for t := range threads(8) { @y[n] = x[t] }"
			rounds run side by side, but round 0 writes the same part of y here that round 1 writes on line 1; `+writeOnce+`
		ROW "for t := range threads(8) { @y[t/4]++ }"
			rounds run side by side, but round 0 writes the same part of y here that round 1 writes on line 1; `+writeOnce+`
		ROW "var s int32; for t := range threads(8) { @s += x[t]; y[t] = s }"
			rounds run side by side, but round 0 writes s here that round 1 writes on line 1; `+writeOnce+`
		ROW "for t := range threads(64) { if t > 0 { @y[t] += y[t-1] } }"
			rounds run side by side, but round 1 writes the same part of y here that round 2 reads on line 1; read it in a loop before this one, or write it in one after
		ROW "@for t := range threads(64) { var own [2000]int32; own[n] = x[t]; y[t] = own[t] }"
			a thread's own arrays and structs take 8000 bytes, and the limit for op: group is 4096; those of rounds, of functions with no loop over threads and of sorted count, so declare large ones in the body and pass pointers`, "ROW ", row))
}

// Each word is a statement of the outermost list or of a loop there: | for a barrier, and T for a loop over threads.
func outline(stmts []ir.Stmt) (text string) {
	for _, s := range stmts {
		if _, ok := s.(*ir.Barrier); ok {
			text += "|"
		} else if ir.RoundsOf(s) != nil {
			text += "T"
		} else if inner := outline(ir.Inner(s)); inner != "" {
			text += "(" + inner + ")"
		}
	}
	return text
}

// The first loop copies or zeroes an array in shared memory, and the last writes y back.
func TestBarriersAndPlaces(t *testing.T) {
	const each = "for t := range threads(64) "
	for body, want := range map[string]string{
		each + "{ y[t] = x[t] }; " + each + "{ y[t]++ }":                                                "TT|T shared:",
		each + "{ y[t] = x[63-t] }; " + each + "{ y[63-t]++ }":                                          "TT|T|T shared: y",
		each + "{ y[t] = x[t*3%64] }":                                                                   "T|TT shared: x_staged",
		"var s int32; " + each + "{ s += x[t] }; " + each + "{ y[t] = s }":                              "TTT shared: partials",
		"var a [64]int32; for range n { " + each + "{ a[t] += y[t] }; " + each + "{ y[t]-- } }":         "(TT)T shared:",
		"var a [64]int32; for range n { " + each + "{ a[t] += y[63-t] }; " + each + "{ y[t] = a[t] } }": "T(|T|T)T shared: y",
		"if n > 0 { " + each + "{ y[t] = 1 } }; n = int(y[3]); " + each + "{ y[t] += int32(n) }":        "T(T)||TT shared: y",
		"s := 0; " + each + "{ if t == n { s = t } }; " + each + "{ y[t] = int32(s) }":                  "|T|TT shared: s_cell",
	} {
		item := plantest.Plan(t, fmt.Sprintf("%s%q", row, body)).Variants[0].Plans[0].Program.Item
		got := outline(item.Body) + " shared:"
		for _, param := range item.Params {
			if param.Role == ir.Grouped {
				got += " " + param.Name
			}
		}
		if got != want {
			t.Errorf("%s\ngot %s, want %s", body, got, want)
		}
	}
}

func TestPlans(t *testing.T) {
	const kernel = `op: group, type: [float32, float64], sizes: {N: {min: 1, max: 4096}}, args: {a: "inout [][N][N]T"},
		body: "for i := range threads(N) { a[i][0]++ }; for t := range threads(N * N) { a[t/N][t%N] *= 2 }"`
	plantest.Chooses(t, kernel, map[string]string{
		"sm_90 N=4 $items=9":   "teams TEAM=4 TEAMS=32",
		"sm_90 N=32 $items=9":  "teams TEAM=32 TEAMS=4 ROOM_0=1056",
		"sm_90 N=200 $items=9": "teams TEAM=256 TEAMS=1 blocks=0",
		"sm_75 N=200 $items=9": "teams TEAM=256 TEAMS=1 blocks=9",
		"opencl N=4 $items=9":  "teams TEAM=1 TEAMS=128",
		"opencl N=8 $items=9":  "teams TEAM=8 TEAMS=1",
		"cpu N=32 $items=9":    "teams TEAM=1 BLOCK=1 ROOM_0=1025",
	})
	plantest.Holds(t, kernel, "N=1,3,32,65,1000,4096 $items=1,1000,10000000",
		"$BLOCK == $TEAM * $TEAMS && ($TEAMS == 1 || $TEAM <= 32)", "$BYTES >= $TEAMS * N * N * bytes", "scratch >= teams * $BYTES")
}
