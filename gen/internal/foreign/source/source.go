// Package source is op: source. It turns a hand-written kernel or template into
// one self-contained file for each variant and language.
package source

import (
	"cmp"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
	"github.com/kerngen/kerngen/gen/internal/target/opencl"
)

// Build reads a kernel's files. It returns nil if there are errors.
func (files *Files) Build(k *spec.Kernel, records check.Records, specName string) (*plan.Kernel, diag.List) {
	var errs diag.List
	kernel := plan.Expand(k, records, specName, &errs)
	lines := []int{k.Name.Pos.Line, cmp.Or(k.Source.CUDA.Entry.Pos.Line, k.Name.Pos.Line)}
	for _, slot := range k.Source.Slots {
		lines = append(lines, slot.Pos.Line)
	}
	kernel.SetSites(lines)
	described := describe(kernel)
	for i, v := range kernel.Variants {
		if evaluateConsts(v, &errs); len(errs) == 0 {
			described.Kernel.Variants[i].CUDA = files.tunedText(v, cuda.Dialect, &errs)
			described.Kernel.Variants[i].OpenCL = files.tunedText(v, opencl.Dialect, &errs)
		}
		if len(errs) > 0 { // the other variants would mostly repeat them
			break
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	kernel.HandWritten = described
	return kernel, nil
}

// Fixed holds the integers that are the same in all of a kernel's variants.
func Fixed(k *spec.Kernel) map[string]int64 {
	fixed := k.FixedSizes()
	for _, knob := range k.Tune {
		fixed[knob.Name.Text] = knob.Value
	}
	return fixed
}

func describe(k *plan.Kernel) *launch.SourceKernel {
	s, common := k.Source, k.Describe()
	d := &launch.SourceKernel{
		Kernel:      launch.Kernel{Name: common.Name, Spec: common.Spec, Lines: common.Lines, Sizes: common.Sizes, Devices: common.Devices, Variants: common.Variants},
		CUDAOptions: slices.Concat(map[string][]string{"fast": {"--use_fast_math"}, "exact": {"--fmad=false"}}[k.Math], s.CUDA.Options),
	}
	d.Cooperative, d.Arch, d.Specific = s.Cooperative, s.Arch, s.Specific
	for _, blocks := range s.Cluster {
		d.Cluster = append(d.Cluster, settle(blocks.Formula, k))
	}
	for _, v := range k.Variants {
		for _, slot := range s.Slots {
			d.Records = withRecord(d.Records, v, slot)
		}
	}
	if s.OpenCL.File.Text != "" {
		d.Entry = s.OpenCL.BareName()
		d.OpenCLOptions = slices.Concat(map[string][]string{"fast": {"-cl-fast-relaxed-math"}}[k.Math], s.OpenCL.Options)
	}
	for axis := range s.Block {
		d.Block, d.Threads = append(d.Block, settle(s.Block[axis].Formula, k)), append(d.Threads, settle(s.Threads[axis].Formula, k))
	}
	for _, slot := range s.Slots {
		described := launch.Slot{Name: slot.Name.Text, Site: k.Site(slot.Pos.Line), Type: slot.Elem, Optional: slot.Optional, Aliases: slot.Aliases}
		length := settle(plan.Product(slot.Dims), k)
		switch {
		case slot.Local:
			described.Space, described.Count = launch.SharedSpace, length
		case slot.Constant:
			described.Space = launch.ConstantSpace
		case slot.Pages != nil:
			described.Count = settle(slot.Pages.Formula, k)
		}
		if d.Slots = append(d.Slots, described); !slot.Local {
			d.Kernel.Params = append(d.Kernel.Params, param(slot, length))
		}
	}
	return d
}

// withRecord adds a slot's type, unless the launcher knows it.
func withRecord(records map[string]launch.Record, v *plan.Variant, slot spec.Slot) map[string]launch.Record {
	name, t := v.ElementName(slot.Arg), v.Stored(slot.Arg)
	if ir.Scalar(name) != nil {
		return records
	} else if records == nil {
		records = map[string]launch.Record{}
	}
	if records[name] = (launch.Record{Bytes: t.Bytes}); t.IsScalar() {
		records[name] = launch.Record{Scalar: t.Name}
	}
	return records
}

func param(slot spec.Slot, length string) launch.Param {
	if slot.Mode == spec.Scalar {
		return launch.Param{Name: slot.Name.Text}
	}
	p := launch.Param{Name: slot.Name.Text, Form: launch.Fixed, Length: length}
	if slot.Slice {
		p.Length = "0"
	}
	if slot.Batch {
		p.Form = launch.Paged
	}
	if slot.Writes() {
		p.Access = launch.Update
	}
	return p
}
