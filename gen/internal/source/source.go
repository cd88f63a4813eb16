// Package source is op: source. It turns a hand-written kernel or template into
// one self-contained file for each variant and language.
package source

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/ctext"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/dialect"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

const maxFileBytes = 16 << 20

// Build reads a kernel's files. It returns nil if there are errors.
func Build(k *spec.Kernel, specName string) (*plan.Kernel, diag.List) {
	var errs diag.List
	kernel := plan.Expand(k, specName, &errs)
	described := describe(kernel)
	for i, v := range kernel.Variants {
		if evaluate(v, &errs); len(errs) == 0 {
			described.Kernel.Variants[i].CUDA = tunedText(v, dialect.CUDA, &errs)
			described.Kernel.Variants[i].OpenCL = tunedText(v, dialect.OpenCL, &errs)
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
		Kernel:      launch.Kernel{Name: common.Name, Spec: common.Spec, Line: common.Line, Sizes: common.Sizes, Devices: common.Devices, Variants: common.Variants},
		CUDAOptions: slices.Concat(map[string][]string{"fast": {"--use_fast_math"}, "exact": {"--fmad=false"}}[k.Math], s.CUDA.Options),
	}
	if s.OpenCL.File.Text != "" {
		d.Entry = s.OpenCL.BareName()
		d.OpenCLOptions = slices.Concat(map[string][]string{"fast": {"-cl-fast-relaxed-math"}}[k.Math], s.OpenCL.Options)
	}
	for axis := range s.Block {
		d.Block, d.Threads = append(d.Block, settle(s.Block[axis].Formula, k)), append(d.Threads, settle(s.Threads[axis].Formula, k))
	}
	for _, slot := range s.Slots {
		described := launch.Slot{Name: slot.Name.Text, Line: slot.Pos.Line, Type: slot.Elem, Optional: slot.Optional, Aliases: slot.Aliases}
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

// A file is one variant in one language.
type file struct {
	*plan.Variant
	code    spec.Code
	dialect *dialect.Dialect
	consts  []constant
	folder  string // the spec's
	errs    *diag.List
}

func newFile(v *plan.Variant, consts []constant, d *dialect.Dialect, errs *diag.List) *file {
	f := &file{Variant: v, code: v.Kernel.Source.OpenCL, dialect: d, consts: consts, folder: filepath.Dir(v.Kernel.Name.Pos.File), errs: errs}
	if d.CUDA {
		f.code = v.Kernel.Source.CUDA
	}
	return f
}

// text is empty if the kernel has no file for the language.
func (f *file) text() string {
	if f.code.File.Text == "" {
		return ""
	}
	unit := f.unit()
	f.checkNames(unit)
	return ctext.Print(append(f.body(unit), f.checks(unit, 0)...), f.folder)
}

// body is the source with its macros, which is the same for all of its entries.
func (f *file) body(unit *ctext.Unit) []ctext.Line {
	macros := f.macros()
	return slices.Concat(f.prelude(macros), f.shield(unit, macros))
}

// unit reads the file and its includes, less the host's code.
func (f *file) unit() *ctext.Unit {
	includer := ctext.Includer{Read: f.read, Errs: f.errs}
	for _, folder := range f.Kernel.Source.Include {
		path := ctext.Resolve(f.folder, folder.Text)
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			f.errs.Addf(folder.Pos, "%s is not a folder", path)
		}
		includer.Folders = append(includer.Folders, path)
	}
	unit := ctext.Scan(includer.Flatten(ctext.Resolve(f.folder, f.code.File.Text), f.code.File.Pos))
	if f.dialect.CUDA {
		unit = ctext.Scan(unit.WithoutHostCode(f.code.BareName()))
	}
	return unit
}

func (f *file) read(path string, from diag.Pos) []ctext.Line {
	text, err := ReadFile(path)
	switch {
	case err != nil:
		f.errs.Addf(from, "%v", err)
		return nil
	case strings.HasSuffix(path, ".tmpl"):
		return f.render(path, text)
	}
	return ctext.Split(path, text)
}

// ReadFile reads a source, with plain line ends.
func ReadFile(path string) (string, error) {
	opened, err := os.Open(path)
	if err != nil {
		return "", diag.AtPath(path, err)
	}
	data, err := io.ReadAll(io.LimitReader(opened, maxFileBytes+1))
	switch err = errors.Join(err, opened.Close()); {
	case err != nil:
		return "", diag.AtPath(path, err)
	case len(data) > maxFileBytes:
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	case slices.Contains(data, 0):
		return "", fmt.Errorf("%s is not text; save it as UTF-8", path)
	}
	return ctext.Normal(string(data)), nil
}

// own returns lines of the generator's own.
func own(format string, args ...any) []ctext.Line {
	return ctext.Split("", fmt.Sprintf(format, args...))
}

// at returns a line whose errors belong to a place in the spec.
func at(pos diag.Pos, format string, args ...any) ctext.Line {
	return ctext.Line{Text: fmt.Sprintf(format, args...), File: pos.File, Number: pos.Line}
}
