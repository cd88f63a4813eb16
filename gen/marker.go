package gen

import (
	"context"
	"slices"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// marking plans a kernel afresh, in the form that marks the elements of a scatter which hold a value written to them.
func (s *loadedSpec) marking(k *plan.Kernel) (*plan.Kernel, error) {
	extended := *k.Kernel
	for _, name := range sample.MarkerArgs {
		for extended.Arg(name) != nil {
			name += "_"
		}
		added := spec.Arg{Name: spec.Word{Text: name, Pos: k.Name.Pos}, Form: "float32", Pos: k.Name.Pos, Elem: "float32"}
		extended.Args = append(slices.Clip(extended.Args), added)
	}
	fresh, errs := s.plan(&extended)
	if fresh == nil {
		return nil, errs.Err()
	}
	fresh.MarkMatches()
	return fresh, nil
}

func (s *loadedSpec) twinMarker(ctx context.Context, in *recipe.Inputs) sample.Marker {
	return func(job trial.Job) ([][]byte, error) {
		k, err := s.marking(in.Kernel)
		if err != nil {
			return nil, err
		}
		k.Variants = k.Variants[slices.Index(in.Kernel.Variants, in.Variant):][:1]
		result, err := runTwin(ctx, k, job)
		return result.Outputs, err
	}
}

func (s *loadedSpec) deviceMarker(dev *gpu.Device, original *plan.Kernel) sample.Marker {
	build := sync.OnceValues(func() (trial.Kernel, error) {
		k, err := s.marking(original)
		if err != nil {
			return nil, err
		}
		return launchable(k)
	})
	return func(job trial.Job) ([][]byte, error) {
		kernel, err := build()
		if err != nil {
			return nil, err
		}
		return trial.Outputs(dev, kernel, job)
	}
}
