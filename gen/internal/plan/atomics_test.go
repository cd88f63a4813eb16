package plan_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestOutputsThatDependOnTheOrderOfItems(t *testing.T) {
	const args = `x: "in []int32", t: "atomic []int32", u: "atomic []int32", c: "accum []int32", y: "out []int32", z: "out []int32"`
	check := func(op, more, body, want string) {
		k, got := plantest.Plan(t, "op: "+op+", args: {"+args+more+`}, body: "`+body+`"`), ""
		for slot, arg := range k.Args {
			if k.Racy()[slot] {
				got += arg.Name.Text
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
	for body, want := range map[string]string{
		"atomicAdd(&t[x], x); atomicAdd(&t[0], 1); atomicOr(&u[x], x); c[x]++; y = x": "",
		"atomicAdd(&t[x], x); atomicOr(&t[x], 1)":                                     "t",
		"atomicStore(&t[x], 1); atomicStore(&u[0], x)":                                "u",
		"atomicSwap(&t[x], 1); atomicSwap(&t[0], 2)":                                  "t",
		"y = atomicAdd(&t[0], 1); z = x":                                              "y",
		"z = y; y = atomicAdd(&t[0], 1)":                                              "y",
		"for range 2 { z = y; y = atomicAdd(&t[0], 1) }":                              "yz",
		"c[atomicAdd(&t[0], 1)]++":                                                    "c",
		"atomicAdd(&u[0], atomicAdd(&t[x], 1))":                                       "u",
		"y = x; if atomicCompareAndSwap(&t[x], 0, 1) { return }; z = x":               "z",
		"for range 2 { y++; if atomicOr(&t[x], 1) > 0 { continue }; z++ }; c[0]++":    "z",
		"for range 2 { y++; if atomicOr(&t[x], 1) > 0 { break } }; z++":               "ty",
		"for range 2 { y++; for range 2 { if atomicLoad(&t[x]) > 0 { return } } }":    "y",
		"switch { case x > 0: if atomicOr(&t[x], 1) > 0 { break }; y++ }; z++":        "y",
		"for i := atomicAdd(&t[0], 1); i < 9; i++ { y++ }; z++":                       "y",
		"if x > 0 || atomicLoad(&t[0]) > 0 { atomicAdd(&u[0], 1) }":                   "u",
	} {
		check("map", "", body, want)
	}
	check("reduce", ", s: out int32", "s = sum(atomicAdd(&t[0], x)); y = x", "s")
	check("scan", ", s: out int32", "y = atomicAdd(&t[0], 1); v := cumsum(x); z, s = v, v", "y")
}
