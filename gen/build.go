package gen

import (
	"context"

	"github.com/kerngen/kerngen/gen/internal/project"
)

// BuildOptions say what [Output.Build] compiles for.
type BuildOptions struct {
	// Targets holds "cuda", "opencl" or an OpenCL device's ID. The default is
	// each of the first two that this machine can compile for.
	Targets []string
	// Archs are CUDA compute capabilities, such as 90. The default is 75.
	Archs []int
	// PTX adds each spec's PTX to the Output's files, and has its wrapper embed it.
	// [Output.Write] then stores both.
	PTX bool
}

// A BuildReport is what [Output.Build] compiled.
type BuildReport struct {
	Entries []Usage  // for each entry of each variant, on each target
	Skipped []string // each default target that this machine lacks, with the reason
}

// Usage is what one compiled entry takes. A figure that the compiler does not tell is -1.
type Usage struct {
	Kernel    string // its name in the spec
	Variant   string // such as "T = float32, N = 16"; empty if there is no T and no open size
	Entry     string // the device function, with its plan if the variant has several
	Target    string // such as "sm_90" or "opencl:0"
	Registers int64  // of a thread
	Shared    int64  // bytes of a block's shared memory, less those that a launch adds
	Stack     int64  // bytes of a thread's stack
	Spills    int64  // bytes of a thread's registers that went to memory
}

// Build compiles every variant, and a range of sizes at both of its ends. CUDA
// needs NVRTC but no GPU. The report is never nil: if a variant does not compile
// or exceeds its budget, it holds the others, and the Output is left as it was.
//
// When ctx ends, Build fails with its error after the compilations in hand.
func (o *Output) Build(ctx context.Context, options BuildOptions) (*BuildReport, error) {
	built, err := o.project.Build(ctx, project.BuildOptions(options))
	report := &BuildReport{Skipped: built.Skipped}
	for _, e := range built.Entries {
		report.Entries = append(report.Entries, Usage(e))
	}
	return report, err
}
