package check_test

import (
	"fmt"
	"go/ast"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// Each body ends in an assignment, whose value has a type; or else it has a mistake.
func TestCheck(t *testing.T) {
	const text = `kernels:
- {name: k, op: any, type: float16, sizes: {N: {min: 1, max: 200}}, args: {x: "in [][N]T", k: "in []int8"},
 body: %q}`
	for body, want := range map[string]string{
		"_ = x[0]":         "float32",
		"_ = sqrt(x[N-1])": "float32",
		"_ = k + 1":        "int8",
		"_ = index()":      "int",
		"_ = k + z":        "k.yaml:3:17: undefined: z",
		"_ = x[0] + k":     "k.yaml:3:13: invalid operation: x[0] + k (mismatched types",
		"_ = x[1]":         "k.yaml:3:15: ",
		"_ = int8(N)":      "k.yaml:3:18: ",
		"go index()":       "k.yaml:3:9: ",
	} {
		file, errs := spec.Read("k.yaml", fmt.Appendf(nil, text, body))
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		library, _ := check.NewLibrary(file, nil, nil)
		unit, errs := library.Check(check.Binding{Kernel: file.Kernels[0], Type: "float16", Sizes: map[string]int64{}})
		got := errs.Error()
		if unit != nil {
			got = unit.Info.TypeOf(unit.Body.Body.List[0].(*ast.AssignStmt).Rhs[0]).Underlying().String()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}
