package measure

import (
	"context"
	"errors"
	"io/fs"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/project"
	"github.com/kerngen/kerngen/gen/internal/render/ccode"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
	"github.com/kerngen/kerngen/gen/internal/target/opencl"
)

func noHeader(string) string { return "" }

func isGo(dev *gpu.Device) bool { return dev.Info().ID == "go" }

// A Runner runs the kernels of a spec once, on any device.
type Runner struct {
	Spec    *project.Spec
	Device  *gpu.Device
	RunTime fs.FS // the source of gpu and internal/measure/trial, as below the folder gen
}

// Execute runs a job. A twin has to be built as a program of its own.
func (r Runner) Execute(ctx context.Context, k *plan.Kernel, job trial.Job) (trial.Result, error) {
	if err := ctx.Err(); err != nil {
		return trial.Result{}, err
	}
	if k.HandWritten == nil && isGo(r.Device) {
		return r.runTwin(ctx, k, job)
	}
	kernel, err := launchable(k)
	if err != nil {
		return trial.Result{}, err
	}
	return trial.Run(ctx, r.Device, kernel, job)
}

// launchable is a kernel for CUDA and OpenCL.
func launchable(k *plan.Kernel) (trial.Kernel, error) {
	if k.HandWritten != nil {
		return k.HandWritten, nil
	}
	return WithSources(k)
}

// WithSources is the descriptor that the wrapper would hold, less the twins.
func WithSources(k *plan.Kernel) (*launch.Kernel, error) {
	described := k.Describe()
	var cudaErr, openCLErr error
	described.CUDA, cudaErr = ccode.Source(k, cuda.Dialect, noHeader)
	described.OpenCL, openCLErr = ccode.Source(k, opencl.Dialect, noHeader)
	return described, errors.Join(cudaErr, openCLErr)
}
