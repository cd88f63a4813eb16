package measure

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
)

// Verify holds a run's outputs against the twin's, and the kernel against its
// worked examples. It returns what they agree with.
func (r Runner) Verify(ctx context.Context, in *recipe.Inputs, job trial.Job, got [][]byte) (agreed []string, err error) {
	k, signature := in.Kernel, recipe.Signature(in.Kernel)
	if k.Source == nil && !isGo(r.Device) {
		if _, err := exec.LookPath("go"); err != nil {
			return nil, errors.New("verifying runs the twin, which is Go code, so it needs the go command; " +
				"for a machine without one, build the generated tests with go test -c")
		}
		want, err := r.runTwin(ctx, in.Narrowed(), job)
		if err != nil {
			return nil, err
		}
		// The first run could not yet start from rubbish that is sure to be wrong.
		second, err := r.Execute(ctx, in.Narrowed(), signature.Against(job, want.Outputs))
		if err != nil {
			return nil, err
		}
		for _, got := range [][][]byte{got, second.Outputs} {
			if err := signature.Compare(job, got, want.Outputs, r.twinMarker(ctx, in)); err != nil {
				return nil, fmt.Errorf("%s differs from the twin: %w", r.Device.Info().ID, err)
			}
		}
		agreed = append(agreed, "the twin")
	}
	examples := recipe.Examples(k, job.Type)
	for _, example := range examples {
		err := signature.CheckExample(example, func(job trial.Job) ([][]byte, error) {
			result, err := r.Execute(ctx, k, job)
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

func (r Runner) twinMarker(ctx context.Context, in *recipe.Inputs) trial.Executor {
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
