package gen

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
)

// verify holds a run's outputs against the twin's, and the kernel against its
// worked examples. It returns what they agree with.
func (s *loadedSpec) verify(ctx context.Context, dev *gpu.Device, in *recipe.Inputs, job trial.Job, got [][]byte) (agreed []string, err error) {
	k, signature := in.Kernel, recipe.Signature(in.Kernel)
	if k.Source == nil && !isGo(dev) {
		if _, err := exec.LookPath("go"); err != nil {
			return nil, errors.New("verifying runs the twin, which is Go code, so it needs the go command; " +
				"for a machine without one, build the generated tests with go test -c")
		}
		want, err := runTwin(ctx, in.Narrowed(), job)
		if err != nil {
			return nil, err
		}
		// The first run could not yet start from rubbish that is sure to be wrong.
		second, err := execute(ctx, dev, in.Narrowed(), signature.Against(job, want.Outputs))
		if err != nil {
			return nil, err
		}
		for _, got := range [][][]byte{got, second.Outputs} {
			if err := signature.CompareRuns(job, got, want.Outputs, s.twinMarker(ctx, in)); err != nil {
				return nil, fmt.Errorf("%s differs from the twin: %w", dev.Info().ID, err)
			}
		}
		agreed = append(agreed, "the twin")
	}
	examples := recipe.Examples(k, job.Type)
	for _, example := range examples {
		err := signature.CheckExampleWith(example, func(job trial.Job) ([][]byte, error) {
			result, err := execute(ctx, dev, k, job)
			return result.Outputs, err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", recipe.InProse(example), err)
		}
		agreed = append(agreed, recipe.InProse(example))
	}
	if agreed == nil {
		return nil, errors.New("there is nothing to verify against: no twin on another device, and no examples under test")
	}
	return agreed, nil
}
