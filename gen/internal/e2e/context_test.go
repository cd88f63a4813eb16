package e2e

import (
	"context"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func needOpenCL(t *testing.T) {
	dev, err := gpu.Open("opencl")
	gputest.Need(t, err)
	gputest.Must(t, dev.Close())
}

func TestEndedContext(t *testing.T) {
	needOpenCL(t)
	const spec = "../../testdata/example/scale.yaml"
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := gen.Run(ctx, gen.RunOptions{Spec: spec, Device: "opencl", Items: 1})
	gputest.Fails(t, err, context.Canceled)
	_, err = gen.Bench(ctx, gen.BenchOptions{Workload: gen.Workload{Spec: spec, Device: "opencl"}})
	gputest.Fails(t, err, context.Canceled)
	output, err := gen.Generate(gen.Options{Paths: []string{spec}, Dir: t.TempDir()})
	gputest.Must(t, err)
	report, err := output.Build(ctx, gen.BuildOptions{Targets: []string{"opencl"}})
	if gputest.Fails(t, err, context.Canceled); len(report.Entries) > 0 {
		t.Errorf("it compiled %v", report.Entries)
	}
}

func TestContextStopsAnEndlessTwin(t *testing.T) {
	t.Parallel()
	spec := gputest.File(t, "k.yaml", `kernels: [{name: spin, op: map, args: {y: "out []int32"}, body: "for y == 0 {}"}]`)
	ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Millisecond)
	defer cancel()
	_, err := gen.Run(ctx, gen.RunOptions{Spec: spec, Device: "go", Items: 1})
	gputest.Fails(t, err, context.DeadlineExceeded)
}
