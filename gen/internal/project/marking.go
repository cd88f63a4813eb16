package project

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Marking plans a kernel afresh, in the form that marks the elements of a scatter which hold a value written to them.
func (s *Spec) Marking(k *plan.Kernel) (*plan.Kernel, error) {
	extended := *k.Kernel
	for _, name := range sample.MarkerArgs {
		for extended.Arg(name) != nil {
			name += "_"
		}
		added := spec.Arg{Name: spec.Word{Text: name, Pos: k.Name.Pos}, Form: "float32", Pos: k.Name.Pos, Elem: "float32"}
		extended.Args = append(slices.Clip(extended.Args), added)
	}
	fresh, errs := s.Plan(&extended)
	if fresh == nil {
		return nil, errs.Err()
	}
	fresh.MarkMatches()
	return fresh, nil
}
