package lower_test

import (
	"fmt"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestFootprints(t *testing.T) {
	for body, want := range map[string]string{
		"y = w.B":                           "uses [4-8], writes []",
		"y = w.ends()":                      "uses [0-4 124-128], writes []",
		"copy := w; y = copy.Y":             "uses [120-124], writes []",
		"w.mark(w.A)":                       "uses [0-4 120-124], writes [120-124]",
		"w.Middle[2]++":                     "uses [24-32], writes [24-32]",
		"y = int32(w.Middle[w.A])":          "uses [0-4 8-120], writes []",
		"if w == (Wide{}) { y = 1 }":        "uses [0-4 4-8 8-120 120-124 124-128], writes []",
		"if w.A > 0 { w = Wide{Z: w.B} }":   "uses [0-128], writes [0-128]",
		"var v Wide; v = w; y = v.ends()":   "uses [0-128], writes []",
		"for range w.B { w.Z += w.ends() }": "uses [0-4 4-8 124-128], writes [124-128]",
	} {
		k := plantest.Plan(t, `op: map, args: {w: "inout []Wide", y: "out []int32"}, body: "`+body+`"`)
		ranges := func(parts *ir.Parts) (all []string) {
			for _, piece := range parts.Pieces(k.Records["Wide"].Type) {
				all = append(all, fmt.Sprintf("%d-%d", piece.Offset, piece.Offset+piece.Type.Bytes))
			}
			return all
		}
		touched := k.Variants[0].Program.Footprints()[0]
		if got := fmt.Sprintf("uses %v, writes %v", ranges(touched.Used), ranges(touched.Written)); got != want {
			t.Errorf("%s %s, want that it %s", body, got, want)
		}
	}
}

func TestSinglePrecision(t *testing.T) {
	for call, narrows := range map[string]bool{"Sqrt(float64(x))": true, "Floor(float64(x))": true, "Exp(float64(x))": false, "Sqrt(float64(x) + 1)": false} {
		k := plantest.Plan(t, `op: map, args: {x: "inout []float32"}, body: "x = float32(math.`+call+`)"`)
		if got := len(k.Variants[0].Program.Funcs()) == 0; got != narrows {
			t.Errorf("math.%s runs in float32: %t", call, got)
		}
	}
}
