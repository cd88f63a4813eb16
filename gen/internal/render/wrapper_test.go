package render

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kerngen/kerngen/gen/gpu/launch"
)

func TestVariantsSharePlans(t *testing.T) {
	type plans = []launch.Plan
	k := &launch.Kernel{Variants: []launch.Variant{
		{Plans: plans{{When: "$cpu", Scratch: "$n2 * 4 + 1"}, {Constants: []string{"A = 1"}}}},
		{Plans: plans{{When: "$cpu", Scratch: "$n2 * 8 + 1"}, {Constants: []string{"B = 1"}}}},
		{Plans: plans{{When: "$cpu", Scratch: "$n2 * 4 + 1"}, {Constants: []string{"A = N"}}}},
	}}
	sharePlans(k)
	if diff := cmp.Diff(k.Plans, plans{
		{When: "$cpu", Scratch: "$n2 * {4; 8; 4} + 1"},
		{Variants: []int{1}, Constants: []string{"B = 1"}},
		{Variants: []int{0, 2}, Constants: []string{"A = {1; N}"}},
	}); diff != "" {
		t.Error(diff)
	}
}

func TestLibraryIsTidy(t *testing.T) {
	noise := regexp.MustCompile(`(?m)^.{121,}|^ +(_(, _)* = .*|\{)$|\{\n *\}`)
	paths, _ := filepath.Glob("../../../generated/*_gen.go")
	if len(paths) == 0 {
		t.Fatal("the library has no generated files")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if found := noise.FindAllString(strings.ReplaceAll(string(text), "\t", "    "), 3); found != nil || err != nil {
			t.Errorf("%s: %q %v", path, found, err)
		}
	}
}
