package render

import (
	"github.com/kerngen/kerngen/gen/internal/sample"
)

// A Suite is what one kernel's generated tests hold.
type Suite struct {
	GoName, Variable string
	sample.Signature
	Examples, Cases, Benchmarks []sample.Case
}

// Tests returns the Go test file for a spec's kernels.
func Tests(pkg string, suites []Suite, header string) ([]byte, error) {
	e := &executor{set: goTemplates()}
	return e.goFile("tests", map[string]any{"Header": header, "Package": pkg, "Suites": suites})
}
