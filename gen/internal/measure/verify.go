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
// worked examples. It returns what they agree with, and the outputs that no twin can judge.
func (r Runner) Verify(ctx context.Context, in *recipe.Inputs, job trial.Job, got [][]byte) (agreed, uncompared []string, err error) {
	k, signature := in.Kernel, recipe.Signature(in.Kernel)
	if k.Source == nil && !isGo(r.Device) {
		if _, err := exec.LookPath("go"); err != nil {
			return nil, nil, errors.New("verifying runs the twin, which is Go code, so it needs the go command; " +
				"for a machine without one, build the generated tests with go test -c")
		}
		if agreed, err = r.againstTwin(ctx, in, job, got); err != nil {
			return nil, nil, err
		}
		uncompared, _ = signature.Uncompared(job)
	}
	if k.HasRounds() && isGo(r.Device) {
		if _, err := r.runTwin(ctx, in.Narrowed().Watchful(), job); err != nil {
			return nil, nil, err
		}
		agreed = append(agreed, "the rule that rounds do not race")
	}
	examples := recipe.Examples(k, job.Type)
	for _, example := range examples {
		err := signature.CheckExample(example, func(job trial.Job) ([][]byte, error) {
			result, err := r.Execute(ctx, k, job)
			return result.Outputs, err
		})
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", recipe.InProse(example), err)
		}
		agreed = append(agreed, recipe.InProse(example))
	}
	if agreed == nil && uncompared == nil {
		return nil, nil, errors.New("there is nothing to verify against: no twin on another device, and no examples under test")
	}
	return agreed, uncompared, nil
}

// againstTwin compares the run. If that leaves outputs out, it also compares a launch of one item, which has one right result.
func (r Runner) againstTwin(ctx context.Context, in *recipe.Inputs, job trial.Job, got [][]byte) (agreed []string, err error) {
	signature := recipe.Signature(in.Kernel)
	want, err := r.runTwin(ctx, in.Narrowed().Watchful(), job)
	if err == nil {
		err = r.compare(ctx, in, job, want.Outputs, got)
	}
	if err != nil {
		return nil, err
	}
	uncompared, others := signature.Uncompared(job)
	if others {
		agreed = append(agreed, "the twin")
	}
	if uncompared == nil {
		return agreed, nil
	}
	if job, want, ok := r.oneItem(ctx, in); ok {
		return append(agreed, "the twin on one made-up item"), r.compare(ctx, in, job, want)
	}
	return agreed, ctx.Err()
}

// oneItem is a launch with one right result, and that result. There is none if made-up inputs do not suit the kernel.
func (r Runner) oneItem(ctx context.Context, in *recipe.Inputs) (job trial.Job, want [][]byte, ok bool) {
	c, err := in.OfOneItem()
	if err != nil || !c.Alone {
		return job, nil, false
	}
	if job, err = recipe.Signature(in.Kernel).Job(c, nil); err != nil {
		return job, nil, false
	}
	result, err := r.runTwin(ctx, in.Narrowed(), job)
	return job, result.Outputs, err == nil
}

// compare judges earlier runs and one more, which can start from rubbish that is sure to be wrong.
func (r Runner) compare(ctx context.Context, in *recipe.Inputs, job trial.Job, want [][]byte, runs ...[][]byte) error {
	signature := recipe.Signature(in.Kernel)
	last, err := r.Execute(ctx, in.Narrowed(), signature.Against(job, want))
	if err != nil {
		return err
	}
	for _, got := range append(runs, last.Outputs) {
		if err := signature.Compare(job, got, want, r.twinMarker(ctx, in)); err != nil {
			return fmt.Errorf("%s differs from the twin: %w", r.Device.Info().ID, err)
		}
	}
	return nil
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
