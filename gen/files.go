package gen

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
)

// renderAll sets the Output's files. A spec keeps the PTX that the folder has,
// unless there is an entry for it in newPTX.
func (o *Output) renderAll(newPTX map[*loadedSpec][]string) error {
	files, stale, failures := make([][]outdir.File, len(o.specs)), make([]bool, len(o.specs)), make([]error, len(o.specs))
	inParallel(len(o.specs), func(i int) { files[i], stale[i], failures[i] = o.renderSpec(o.specs[i], newPTX) })
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	all := slices.Concat(files...)
	if err := avoidShadows(all, o.declared); err != nil {
		return err
	}
	next := all
	for i, s := range o.specs {
		header := []byte(outdir.HeaderComment(s.header))
		for n := range files[i] {
			next[n].Data = slices.Concat(header, next[n].Data)
		}
		next = next[len(files[i]):]
	}
	o.files, o.stalePTX = all, nil
	slices.SortFunc(o.files, func(a, b outdir.File) int { return strings.Compare(a.Name, b.Name) })
	for i, s := range o.specs {
		if stale[i] {
			o.stalePTX = append(o.stalePTX, ptxName(s.path))
		}
	}
	return nil
}

// renderSpec returns all of a spec's files, and whether its PTX is from other sources.
func (o *Output) renderSpec(s *loadedSpec, newPTX map[*loadedSpec][]string) (files []outdir.File, stale bool, err error) {
	header := o.folder.Header(s.path)
	ptx, err := o.folder.Kept(ptxName(s.path))
	if err != nil {
		return nil, false, err
	}
	modules, renewed := newPTX[s]
	embedded := ""
	if (ptx != nil || renewed) && len(s.kernels) > 0 {
		embedded = ptxName(s.path)
	}
	if files, err = renderFiles(o.pkg, s.kernels, wrapperName(s.path), embedded, header); err != nil {
		return nil, false, err
	}
	if embedded != "" {
		stamp := ptxStamp(s, files)
		if renewed {
			ptx = ptxFile(header(embedded), stamp, modules)
		} else { // the spec may have moved, and the file must not pass for an orphan
			_, rest, _ := bytes.Cut(ptx, []byte("\n"))
			ptx = slices.Concat([]byte(header(embedded)+"\n"), rest)
		}
		files, stale = append(files, outdir.File{Name: embedded, Data: ptx}), !hasStamp(ptx, stamp)
	}
	tests, err := s.testFiles(o.pkg, header)
	return append(files, tests...), stale, err
}

var dialects = []*dialect.Dialect{dialect.CUDA, dialect.OpenCL}

// renderFiles returns the wrapper and the device sources. The wrapper embeds the named PTX file, if any.
func renderFiles(pkg string, kernels []*plan.Kernel, wrapper, ptx string, header render.Header) ([]outdir.File, error) {
	code, err := render.Wrapper(pkg, kernels, header(wrapper), ptx)
	if err != nil {
		return nil, err
	}
	files := []outdir.File{{Name: wrapper, Data: code}}
	for _, k := range kernels {
		for i, v := range k.Variants {
			for _, d := range dialects {
				if text, err := deviceCode(k, i, d, header); err != nil {
					return nil, err
				} else if text != "" {
					files = append(files, outdir.File{Name: render.Stem(v) + d.Extension, Data: []byte(text)})
				}
			}
		}
	}
	return files, nil
}

// deviceCode is empty if the variant has no file of its own in the language.
func deviceCode(k *plan.Kernel, variant int, d *dialect.Dialect, header render.Header) (string, error) {
	if k.HandWritten == nil {
		if variant > 0 {
			return "", nil
		}
		return render.Source(k, d, header)
	}
	text := k.HandWritten.Kernel.Variants[variant].OpenCL
	if d.CUDA {
		text = k.HandWritten.Kernel.Variants[variant].CUDA
	}
	if text == "" || d.CUDA && k.Variants[variant].SameCUDAAs != nil {
		return "", nil
	}
	return header(render.Stem(k.Variants[variant])+d.Extension) + "\n" + text, nil
}

// testFiles is empty unless the spec asks for tests.
func (s *loadedSpec) testFiles(pkg string, header render.Header) ([]outdir.File, error) {
	if !s.tests || len(s.kernels) == 0 {
		return nil, nil
	}
	suites := make([]render.Suite, len(s.kernels))
	for i, k := range s.kernels {
		cases, err := recipe.Cases(k)
		if err != nil {
			return nil, err
		}
		suites[i] = render.Suite{
			GoName: k.GoName(), Variable: render.Variable(k.Kernel), Signature: recipe.Signature(k),
			Examples: recipe.Examples(k, ""), Cases: cases, Benchmarks: recipe.Benchmarks(k),
		}
		if k.HasScatter() {
			if suites[i].Marking, err = s.marking(k); err != nil {
				return nil, err
			}
		}
	}
	name := testsName(s.path)
	code, err := render.Tests(pkg, suites, header(name))
	return []outdir.File{{Name: name, Data: code}}, err
}
