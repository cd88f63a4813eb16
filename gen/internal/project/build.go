package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// defaultArch is the oldest that every current NVRTC knows, so its PTX runs on the most GPUs.
const defaultArch = 75

// BuildOptions are those of package gen, which describes them.
type BuildOptions struct {
	Targets []string
	Archs   []int
	PTX     bool
}

// A BuildReport holds the entries that compiled, and the default targets that this machine lacks.
type BuildReport struct {
	Entries []Usage
	Skipped []string
}

// Usage is that of package gen, which describes it.
type Usage struct {
	Kernel, Variant, Entry, Target   string
	Registers, Shared, Stack, Spills int64
}

// Build compiles every variant. The report is never nil.
func (p *Project) Build(ctx context.Context, options BuildOptions) (report *BuildReport, err error) {
	report = new(BuildReport)
	targets, err := findTargets(options, report)
	defer func() { err = errors.Join(err, closeTargets(targets)) }()
	if err != nil {
		return report, err
	}
	var compilations []*compilation
	var errs diag.List
	for _, s := range p.specs {
		for _, k := range s.Kernels {
			own := p.compilations(s, k, targets)
			if compilations = append(compilations, own...); len(report.Skipped) > 0 {
				checkSkipped(k, own, &errs)
			}
		}
	}
	inParallel(len(compilations), func(i int) {
		if c := compilations[i]; ctx.Err() == nil {
			c.built, c.err = c.compile()
		}
	})
	for _, c := range compilations {
		c.report(report, &errs)
	}
	if err := cmp.Or(ctx.Err(), errs.Err()); err != nil || !options.PTX {
		return report, err
	}
	return report, p.renderAll(p.ptxModules(compilations))
}

// checkSkipped keeps a target that the machine lacks from passing what only it could check.
func checkSkipped(k *plan.Kernel, left []*compilation, errs *diag.List) {
	const advice = "; install what is skipped, or choose with --target"
	hasCUDA := k.HandWritten == nil || k.Source.CUDA.File.Text != ""
	switch {
	case len(left) == 0:
		errs.Addf(k.Name.Pos, "no target here can compile %s%s", k.Name.Text, advice)
	case len(k.Budget) > 0 && hasCUDA && !slices.ContainsFunc(left, func(c *compilation) bool { return c.target.OpenCL == nil }):
		errs.Addf(k.Budget[0].Name.Pos, "the budget cannot be checked without NVRTC%s", advice)
	}
}

// ptxModules lists each spec's distinct modules. A spec that has none keeps an
// entry if the folder has PTX for it, so that the old modules go.
func (p *Project) ptxModules(compilations []*compilation) map[*Spec][]string {
	modules := map[*Spec][]string{}
	for _, s := range p.specs {
		if kept, _ := p.folder.Kept(ptxName(s.path)); kept != nil {
			modules[s] = nil
		}
	}
	for _, c := range compilations {
		for _, b := range c.built {
			if c.prebuilt && b.PTX != "" && !slices.Contains(modules[c.spec], b.PTX) {
				modules[c.spec] = append(modules[c.spec], b.PTX)
			}
		}
	}
	return modules
}

type buildTarget struct {
	launch.Target
	name string
}

// findTargets notes in the report the defaults that this machine lacks. The caller closes the targets, even after an error.
func findTargets(options BuildOptions, report *BuildReport) (targets []buildTarget, err error) {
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
		var found []buildTarget
		switch family, _, _ := strings.Cut(name, ":"); {
		case name == "cuda":
			for _, arch := range archs {
				found = append(found, buildTarget{launch.Target{Arch: arch}, fmt.Sprint("sm_", arch)})
				err = cmp.Or(err, found[len(found)-1].Check())
			}
		case family == "opencl":
			var dev *gpu.Device
			if dev, err = gpu.Open(name); err == nil {
				found = []buildTarget{{launch.Target{OpenCL: dev}, dev.Info().ID}}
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

func closeTargets(targets []buildTarget) (err error) {
	for _, t := range targets {
		if t.OpenCL != nil {
			err = errors.Join(err, t.OpenCL.Close())
		}
	}
	return err
}
