package lower_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
)

func TestChecksStandOnlyWhereGoCouldPanic(t *testing.T) {
	for body, want := range map[string][]launch.Cause{
		"y = x[y]":                       {launch.BadIndex},
		"y = x[y&3] / 7":                 nil,
		"for i := range x { y += x[i] }": nil,
		"y = x[0] << y":                  {launch.NegativeShift},
		"y = x[0] << uint32(y)":          nil,
		"y = x[9/y]":                     {launch.ZeroDivisor, launch.BadIndex},
	} {
		var got []launch.Cause
		v := plantest.Plan(t, fmt.Sprintf(`op: map, args: {x: "in [][4]int32", y: "inout []int32"}, body: %q`, body)).Variants[0]
		ir.Walk(v.Program.Item.Body, func(s ir.Stmt) {
			if check, ok := s.(*ir.Check); ok {
				got = append(got, check.Cause)
			}
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s: the checks are %v, want %v", body, got, want)
		}
	}
}

func TestAQuotientOfAProductNeedsNoCheck(t *testing.T) {
	for loop, faults := range map[string]bool{
		"range M*N { y += x[t/N][t%N] }": false, "range N*M { y += x[t/N][0] }": false, "range M*N { y += x[0][t/M] }": false,
		"range M*N { y += x[t/M][0] }": true, "range M*N { y += x[(t+1)/N][0] }": true, "range M*N+1 { y += x[t/N][0] }": true,
	} {
		v := plantest.Plan(t, fmt.Sprintf(`op: map, sizes: {M: &s {min: 1, max: 9}, N: *s}, args: {x: "in [][M][N]int32", y: "out []int32"}, body: %q`,
			"for t := "+loop)).Variants[0]
		if got := ir.MayFault(v.Program.Item.Body); got != faults {
			t.Errorf("%s: has a check: %v", loop, got)
		}
	}
}

func TestCallsShareALevelUnlessOneNeedsAnother(t *testing.T) {
	for body, want := range map[string][]int{ // the scalars in each level's state
		"x = sum(x)":                           {1},
		"x = sum(x) + maximum(x)":              {2},
		"x = sum(x - maximum(x)) + minimum(x)": {2, 1},
	} {
		var got []int
		for _, level := range plantest.Plan(t, `op: rows, args: {x: "inout [][4]int32"}, body: `+body).Variants[0].Program.Levels {
			got = append(got, level.State.Scalars())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}
