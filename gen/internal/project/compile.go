package project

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
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/render"
)

// A compilation is of one variant with one set of sizes, for one target.
type compilation struct {
	spec     *Spec
	variant  *plan.Variant
	sizes    []int64 // the open ones
	prebuilt bool    // whether the variant has just these sizes, so that its PTX is worth keeping
	target   buildTarget
	compile  func() ([]launch.Built, error)

	built []launch.Built
	err   error
}

func (p *Project) compilations(s *Spec, k *plan.Kernel, targets []buildTarget) (all []*compilation) {
	described, build := p.embedded(k)
	targets = suiting(k, targets)
	for i, v := range described.Variants {
		var lowest, highest []int64
		for n, size := range v.Sizes {
			lowest = append(lowest, int64(cmp.Or(size, described.Sizes[n].Min)))
			highest = append(highest, int64(cmp.Or(size, described.Sizes[n].Max)))
		}
		for _, sizes := range slices.CompactFunc([][]int64{lowest, highest}, slices.Equal) {
			for _, t := range targets {
				if t.OpenCL == nil && v.CUDA != "" || t.OpenCL != nil && v.OpenCL != "" {
					all = append(all, &compilation{
						spec: s, variant: k.Variants[i], sizes: sizes, target: t, prebuilt: !slices.Contains(v.Sizes, 0),
						compile: func() ([]launch.Built, error) { return build(t.Target, i, sizes) },
					})
				}
			}
		}
	}
	return all
}

// suiting replaces each CUDA target that a hand-written kernel cannot run on with the one that it asks for.
func suiting(k *plan.Kernel, targets []buildTarget) (suited []buildTarget) {
	for _, t := range targets {
		if s := k.Source; s != nil && t.OpenCL == nil && (s.Specific || t.Arch < s.Arch) {
			t = buildTarget{launch.Target{Arch: s.Arch}, launch.ArchName(s.Arch, s.Specific)}
		}
		if !slices.Contains(suited, t) {
			suited = append(suited, t)
		}
	}
	return suited
}

// embedded returns a kernel as its wrapper describes it, so that PTX matches to the byte.
func (p *Project) embedded(k *plan.Kernel) (*launch.Kernel, func(launch.Target, int, []int64) ([]launch.Built, error)) {
	described := k.Describe()
	build := described.Build
	if h := k.HandWritten; h != nil {
		own := &launch.SourceKernel{Entry: h.Entry, Block: h.Block, Threads: h.Threads, Slots: h.Slots, CUDAOptions: h.CUDAOptions, OpenCLOptions: h.OpenCLOptions}
		own.Module, own.Member, own.Records = h.Module, h.Member, h.Records
		own.Arch, own.Specific = h.Arch, h.Specific
		own.Kernel = launch.Kernel{Name: h.Kernel.Name, Spec: h.Kernel.Spec, Lines: h.Kernel.Lines, Sizes: h.Kernel.Sizes, Params: h.Kernel.Params, Devices: h.Kernel.Devices, Variants: described.Variants}
		described, build = &own.Kernel, own.Build
	}
	for i, v := range k.Variants {
		described.Variants[i].CUDA, described.Variants[i].OpenCL = p.text(render.Stem(cmp.Or(v.SameCUDAAs, v))+".cu"), p.text(render.Stem(v)+".cl")
	}
	return described, build
}

func (p *Project) text(name string) string {
	for _, f := range p.Files {
		if f.Name == name {
			return string(f.Data)
		}
	}
	return ""
}

func (c *compilation) label() string {
	var parts []string
	if c.variant.Type != "" {
		parts = append(parts, "T = "+c.variant.Type)
	}
	for i, size := range c.variant.Kernel.OpenSizes() {
		parts = append(parts, fmt.Sprintf("%s = %d", size.Name.Text, c.sizes[i]))
	}
	return strings.Join(parts, ", ")
}

// report adds what was built, and says what failed or is over its budget.
func (c *compilation) report(report *BuildReport, errs *diag.List) {
	k := c.variant.Kernel
	// Of the variants that share a mistake, the first speaks.
	fail := func(pos diag.Pos, format string, args ...any) {
		message := fmt.Sprintf(format, args...)
		if !slices.ContainsFunc(*errs, func(e diag.Error) bool { return e.Pos == pos && e.Message == message }) {
			*errs = append(*errs, diag.Error{Pos: pos, Message: message, Variant: c.label()})
		}
	}
	var refused *gpu.BuildError
	if errors.As(c.err, &refused) {
		fail(c.placeOf(refused), "%s does not compile for %s: %s", k.Name.Text, c.target.name, refused.Message)
	} else if c.err != nil {
		fail(k.Name.Pos, "on %s, %v", c.target.name, c.err)
	}
	for _, b := range c.built {
		entry := b.Entry
		if c.built[0].Plan != c.built[len(c.built)-1].Plan {
			entry += fmt.Sprintf(" (plan %d)", b.Plan)
		}
		report.Entries = append(report.Entries, Usage{
			Kernel: k.Name.Text, Variant: c.label(), Entry: entry, Target: c.target.name,
			Registers: b.Registers, Shared: b.Shared, Stack: b.Stack, Spills: b.Spills,
		})
		used := map[string]int64{"registers": b.Registers, "shared": b.Shared, "stack": b.Stack, "spills": b.Spills}
		for _, limit := range k.Budget {
			if n := used[limit.Name.Text]; n > limit.Value {
				fail(limit.Name.Pos, "%s is %d in %s for %s, and the budget is %d", limit.Name.Text, n, entry, c.target.name, limit.Value)
			}
		}
	}
}

// placeOf finds the file that a compiler names from the spec's folder.
func (c *compilation) placeOf(refused *gpu.BuildError) diag.Pos {
	pos := diag.Pos{File: c.spec.path, Line: refused.Line, Col: 1}
	if refused.Spec != c.variant.Parent.SpecName {
		pos.File = ctext.Resolve(filepath.Dir(c.spec.path), refused.Spec)
		if _, err := os.Stat(pos.File); err != nil { // one of the compiler's headers
			pos.File = refused.Spec
		}
	}
	return pos
}
