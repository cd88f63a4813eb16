package gen

import (
	"strings"

	"github.com/kerngen/kerngen/gen/internal/outdir"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/sample/recipe"
)

// testFiles is empty unless the spec asks for tests.
func (s *loaded) testFiles(pkg string, header render.Header) ([]outdir.File, error) {
	if !s.tests || len(s.kernels) == 0 {
		return nil, nil
	}
	suites := make([]render.Suite, len(s.kernels))
	for i, k := range s.kernels {
		cases, err := recipe.Cases(k)
		if err != nil {
			return nil, err
		}
		suites[i] = render.Suite{
			GoName: k.GoName(), Variable: render.Variable(k.Kernel), Signature: recipe.Signature(k),
			Examples: recipe.Examples(k, ""), Cases: cases, Benchmarks: recipe.Benchmarks(k),
		}
	}
	name := strings.TrimSuffix(wrapperName(s.path), ".go") + "_test.go"
	code, err := render.Tests(pkg, suites, header(name))
	return []outdir.File{{Name: name, Data: code}}, err
}
