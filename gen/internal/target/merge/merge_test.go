package merge

import (
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kerngen/kerngen/gen/internal/target/clayout"
)

// Go's operators here mean what the preprocessor's do.
func TestConditionsHoldOfJustTheChosen(t *testing.T) {
	choices := []choice{{0, 1}, {0, 2}, {0, 4}, {0, 5}, {1, 0}, {1, 1}, {1, 2}, {2, 2}, {3, 2}, {3, 3}}
	for set := 1; set < 1<<len(choices)-1; set++ {
		var chosen []int
		for i := range choices {
			if set>>i&1 == 1 {
				chosen = append(chosen, i)
			}
		}
		text := condition(choices, chosen)
		for i, c := range choices {
			filled := strings.NewReplacer("KG_VARIANT", strconv.Itoa(c.variant), "KG_PLAN", strconv.Itoa(c.plan)).Replace(text)
			got, err := types.Eval(token.NewFileSet(), nil, token.NoPos, filled)
			if err != nil || constant.BoolVal(got.Value) != (set>>i&1 == 1) {
				t.Fatalf("%q, for choices %v, gives %v, %v at %v", text, chosen, got.Value, err, c)
			}
		}
	}
}

func TestCommonTextStandsOnce(t *testing.T) {
	var file File
	for variant, own := range []map[string]string{
		{"T": "typedef float T;", "N": "#define N 4"},
		{"T": "typedef double T;", "double": "#pragma OPENCL EXTENSION cl_khr_fp64 : enable"},
	} {
		own["kg_twice"], own["kg_width"], own["kg_unused"] = "T kg_twice(T x);", "int kg_width = WIDTH;", "int kg_unused;"
		for plan, kernel := range []string{"void run() { kg_twice(N); }", "void run() { kg_width; }"} {
			file.Add(Unit{
				Variant: variant, Plan: plan, Kernels: [][]string{{kernel}},
				Define: func(word string) []string { return clayout.Lines(own[word], nil) },
			})
		}
	}
	const want = `
#if KG_VARIANT == 0 && KG_PLAN == 0
#define N 4
typedef float T;
#elif KG_VARIANT == 1 && KG_PLAN == 0
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double T;
#endif

#if KG_PLAN == 0
T kg_twice(T x);
#elif KG_PLAN == 1
int kg_width = WIDTH;
#endif

#if KG_PLAN == 0
void run() { kg_twice(N); }
#elif KG_PLAN == 1
void run() { kg_width; }
#endif
`
	if got, err := file.Text(); got != want || err != nil {
		t.Error(cmp.Diff(want, got), err)
	}
}
