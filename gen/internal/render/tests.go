package render

import (
	"fmt"
	"go/format"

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
	text := e.execute("tests", map[string]any{"Header": header, "Package": pkg, "Suites": suites})
	if e.err != nil {
		return nil, e.err
	}
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("internal error, please report it: the tests are not Go: %w", err)
	}
	return formatted, nil
}
