package gen

import (
	"context"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/sample"
	"github.com/kerngen/kerngen/gen/internal/sample/recipe"
	"github.com/kerngen/kerngen/gen/internal/trial"
)

// marking plans a kernel afresh, in the form that marks where its scatter writes collide.
func (s *loadedSpec) marking(k *plan.Kernel) (*plan.Kernel, error) {
	fresh, errs := s.plan(k.Kernel)
	if fresh == nil {
		return nil, errs.Err()
	}
	fresh.MarkCollisions(sample.Mark)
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

// deviceMarker keeps its first answer, so it serves one job.
func (s *loadedSpec) deviceMarker(dev *gpu.Device, original *plan.Kernel) sample.Marker {
	var marked [][]byte
	return func(job trial.Job) ([][]byte, error) {
		if marked != nil {
			return marked, nil
		}
		k, err := s.marking(original)
		if err != nil {
			return nil, err
		}
		kernel, err := launchable(k)
		if err == nil {
			marked, err = trial.Outputs(dev, kernel, job)
		}
		return marked, err
	}
}
