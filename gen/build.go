package gen

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/ctext"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/render"
)

// defaultArch is the oldest that every current NVRTC knows, so its PTX runs on the most GPUs.
const defaultArch = 75

// BuildOptions say what to compile for.
type BuildOptions struct {
	// Targets holds "cuda", "opencl" or an OpenCL device's ID. The default is
	// each of the first two that this machine can compile for.
	Targets []string
	// Archs are CUDA compute capabilities, such as 90. The default is 75.
	Archs []int
	// PTX adds each spec's PTX to the Output's files, and has its wrapper embed it.
	PTX bool
}

// A BuildReport is what Build did.
type BuildReport struct {
	Entries []Usage
	Skipped []string // each default target that this machine lacks, with the reason
}

// Usage is what one compiled entry takes. A figure that the compiler does not tell is -1.
type Usage struct {
	Kernel, Variant, Entry string
	Target                 string // such as "sm_90" or "opencl:0"
	Registers              int64  // of a thread
	Shared                 int64  // bytes of a group, less those that a launch adds
	Stack, Spills          int64  // bytes of a thread
}

type target struct {
	launch.Target
	name string
}

// A job is one variant with one set of sizes, for one target.
type job struct {
	spec     int
	variant  *plan.Variant
	sizes    []int64
	target   target
	compile  func() ([]launch.Built, error)
	built    []launch.Built
	err      error
	prebuilt bool
}

// Build compiles every variant, and a range of sizes at both of its ends. CUDA
// needs NVRTC but no GPU. If a variant does not compile or exceeds its budget,
// the report holds the others, and the Output is left as it was.
func (o *Output) Build(options BuildOptions) (report *BuildReport, err error) {
	report = new(BuildReport)
	targets, err := findTargets(options, report)
	defer func() {
		for _, t := range targets {
			if t.OpenCL != nil {
				err = errors.Join(err, t.OpenCL.Close())
			}
		}
	}()
	if err != nil {
		return report, err
	}
	var jobs []*job
	for i, s := range o.specs {
		for _, k := range s.kernels {
			jobs = append(jobs, o.jobs(i, k, targets)...)
		}
	}
	inParallel(len(jobs), func(i int) { jobs[i].built, jobs[i].err = jobs[i].compile() })
	var errs diag.List
	modules := make([][]string, len(o.specs))
	for _, j := range jobs {
		j.report(report, &errs)
		for _, b := range j.built {
			if options.PTX && j.prebuilt && b.PTX != "" && !slices.Contains(modules[j.spec], b.PTX) {
				modules[j.spec] = append(modules[j.spec], b.PTX)
			}
		}
	}
	if err := errs.Err(); err != nil || !options.PTX {
		return report, err
	}
	for i, s := range o.specs {
		if kept, _ := o.folder.Kept(ptxName(s.path)); kept != nil && modules[i] == nil {
			modules[i] = []string{}
		}
	}
	return report, o.renderAll(modules)
}

func findTargets(options BuildOptions, report *BuildReport) (targets []target, err error) {
	names, archs := options.Targets, slices.Compact(slices.Sorted(slices.Values(options.Archs)))
	if len(names) == 0 {
		names = []string{"cuda", "opencl"}
	}
	if len(archs) == 0 {
		archs = []int{defaultArch}
	}
	needsCUDA := options.PTX || len(options.Archs) > 0
	if needsCUDA && !slices.Contains(names, "cuda") {
		return nil, errors.New("PTX and architectures are for the target cuda")
	}
	for _, name := range names {
		var found []target
		switch family, _, _ := strings.Cut(name, ":"); {
		case name == "cuda":
			for _, arch := range archs {
				found = append(found, target{launch.Target{Arch: arch}, fmt.Sprint("sm_", arch)})
				err = cmp.Or(err, found[len(found)-1].Check())
			}
		case family == "opencl":
			var dev *gpu.Device
			if dev, err = gpu.Open(name); err == nil {
				found = []target{{launch.Target{OpenCL: dev}, dev.Info().ID}}
			}
		default:
			return targets, fmt.Errorf("unknown target %q; want cuda, opencl or opencl:N", name)
		}
		if errors.Is(err, gpu.ErrNoDevice) && len(options.Targets) == 0 && (name != "cuda" || !needsCUDA) {
			report.Skipped, found, err = append(report.Skipped, name+": "+err.Error()), nil, nil
		} else if err != nil {
			return targets, err
		}
		targets = append(targets, found...)
	}
	if len(targets) == 0 {
		return nil, errors.New("there is neither NVRTC nor an OpenCL device to compile with")
	}
	return targets, nil
}

// embedded returns a kernel as its wrapper describes it, so that PTX matches to the byte.
func (o *Output) embedded(k *plan.Kernel) (*launch.Kernel, func(launch.Target, int, []int64) ([]launch.Built, error)) {
	described := k.Describe()
	build := described.Build
	if h := k.HandWritten; h != nil {
		own := &launch.SourceKernel{Entry: h.Entry, Block: h.Block, Threads: h.Threads, Slots: h.Slots, CUDAOptions: h.CUDAOptions, OpenCLOptions: h.OpenCLOptions}
		own.Module, own.Member = h.Module, h.Member
		own.Kernel = launch.Kernel{Name: h.Kernel.Name, Spec: h.Kernel.Spec, Line: h.Kernel.Line, Sizes: h.Kernel.Sizes, Params: h.Kernel.Params, Devices: h.Kernel.Devices, Variants: described.Variants}
		described, build = &own.Kernel, own.Build
	}
	for i, v := range k.Variants {
		described.Variants[i].CUDA, described.Variants[i].OpenCL = o.text(render.Stem(v)+".cu"), o.text(render.Stem(v)+".cl")
	}
	return described, build
}

func (o *Output) text(name string) string {
	for _, f := range o.files {
		if f.Name == name {
			return string(f.Data)
		}
	}
	return ""
}

func (o *Output) jobs(spec int, k *plan.Kernel, targets []target) (jobs []*job) {
	described, build := o.embedded(k)
	for i, v := range described.Variants {
		var lowest, highest []int64
		for n, size := range v.Sizes {
			lowest = append(lowest, int64(cmp.Or(size, described.Sizes[n].Min)))
			highest = append(highest, int64(cmp.Or(size, described.Sizes[n].Max)))
		}
		for _, sizes := range slices.CompactFunc([][]int64{lowest, highest}, slices.Equal) {
			for _, t := range targets {
				if t.OpenCL == nil && v.CUDA != "" || t.OpenCL != nil && v.OpenCL != "" {
					jobs = append(jobs, &job{
						spec: spec, variant: k.Variants[i], sizes: sizes, target: t, prebuilt: !slices.Contains(v.Sizes, 0),
						compile: func() ([]launch.Built, error) { return build(t.Target, i, sizes) },
					})
				}
			}
		}
	}
	return jobs
}

func (j *job) label() string {
	var parts []string
	if j.variant.Type != "" {
		parts = append(parts, "T = "+j.variant.Type)
	}
	for i, size := range j.variant.Kernel.OpenSizes() {
		parts = append(parts, fmt.Sprintf("%s = %d", size.Name.Text, j.sizes[i]))
	}
	return strings.Join(parts, ", ")
}

func (j *job) report(report *BuildReport, errs *diag.List) {
	k := j.variant.Kernel
	// Of the variants that share a mistake, the first speaks.
	fail := func(pos diag.Pos, format string, args ...any) {
		message := fmt.Sprintf(format, args...)
		if !slices.ContainsFunc(*errs, func(e diag.Error) bool { return e.Pos == pos && e.Message == message }) {
			*errs = append(*errs, diag.Error{Pos: pos, Message: message, Variant: j.label()})
		}
	}
	var refused *gpu.BuildError
	if errors.As(j.err, &refused) {
		pos := diag.Pos{File: k.Name.Pos.File, Line: refused.Line, Col: 1}
		if refused.Spec != j.variant.Parent.SpecName {
			pos.File = ctext.Resolve(filepath.Dir(pos.File), refused.Spec)
			if _, err := os.Stat(pos.File); err != nil { // one of the compiler's headers
				pos.File = refused.Spec
			}
		}
		fail(pos, "%s does not compile for %s: %s", k.Name.Text, j.target.name, refused.Message)
	} else if j.err != nil {
		fail(k.Name.Pos, "on %s, %v", j.target.name, j.err)
	}
	for _, b := range j.built {
		entry := b.Entry
		if j.built[0].Plan != j.built[len(j.built)-1].Plan {
			entry += fmt.Sprintf(" (plan %d)", b.Plan)
		}
		report.Entries = append(report.Entries, Usage{k.Name.Text, j.label(), entry, j.target.name, b.Registers, b.Shared, b.Stack, b.Spills})
		used := map[string]int64{"registers": b.Registers, "shared": b.Shared, "stack": b.Stack, "spills": b.Spills}
		for _, limit := range k.Budget {
			if n := used[limit.Name.Text]; n > limit.Value {
				fail(limit.Name.Pos, "%s is %d in %s for %s, and the budget is %d", limit.Name.Text, n, entry, j.target.name, limit.Value)
			}
		}
	}
}
