package measure

import (
	"context"
	"slices"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/project"
)

func (r Runner) twinMarker(ctx context.Context, in *recipe.Inputs) sample.Marker {
	return func(job trial.Job) ([][]byte, error) {
		k, err := r.Spec.Marking(in.Kernel)
		if err != nil {
			return nil, err
		}
		k.Variants = k.Variants[slices.Index(in.Kernel.Variants, in.Variant):][:1]
		result, err := r.runTwin(ctx, k, job)
		return result.Outputs, err
	}
}

func deviceMarker(s *project.Spec, dev *gpu.Device, original *plan.Kernel) sample.Marker {
	build := sync.OnceValues(func() (trial.Kernel, error) {
		k, err := s.Marking(original)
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
