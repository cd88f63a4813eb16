package project

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/render/ccode"
	"github.com/kerngen/kerngen/gen/internal/render/gocode"
	"github.com/kerngen/kerngen/gen/internal/target"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
)

// renderAll sets the Project's files. A spec keeps the PTX that the folder has,
// unless there is an entry for it in newPTX.
func (p *Project) renderAll(newPTX map[*Spec][]string) error {
	files, stale, failures := make([][]outdir.File, len(p.specs)), make([]bool, len(p.specs)), make([]error, len(p.specs))
	inParallel(len(p.specs), func(i int) { files[i], stale[i], failures[i] = p.renderSpec(p.specs[i], newPTX) })
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	all := slices.Concat(files...)
	declared := maps.Clone(p.declared)
	for _, s := range p.specs {
		for _, each := range gocode.Declarations(s.Kernels) {
			declared[each.Name] = each.Pos
		}
	}
	if err := avoidShadows(all, declared); err != nil {
		return err
	}
	p.Files, p.stalePTX = all, nil
	for i, s := range p.specs {
		header := []byte(outdir.HeaderComment(s.header))
		for n := range files[i] {
			all[n].Data = slices.Concat(header, all[n].Data)
		}
		if all = all[len(files[i]):]; stale[i] {
			p.stalePTX = append(p.stalePTX, ptxName(s.path))
		}
	}
	slices.SortFunc(p.Files, func(a, b outdir.File) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

// renderSpec returns all of a spec's files, and whether its PTX is from other sources.
func (p *Project) renderSpec(s *Spec, newPTX map[*Spec][]string) (files []outdir.File, stale bool, err error) {
	header := p.folder.Header(s.path)
	ptx, err := p.folder.Kept(ptxName(s.path))
	if err != nil {
		return nil, false, err
	}
	modules, renewed := newPTX[s]
	embedded := ""
	if (ptx != nil || renewed) && len(s.Kernels) > 0 {
		embedded = ptxName(s.path)
	}
	code, err := gocode.Wrapper(p.pkg, s.Kernels, header(wrapperName(s.path)), embedded)
	if err != nil {
		return nil, false, err
	}
	if files, err = WithSources(outdir.File{Name: wrapperName(s.path), Data: code}, s.Kernels, header); err != nil {
		return nil, false, err
	}
	if embedded != "" {
		stamp := ptxStamp(s, files)
		_, body, _ := bytes.Cut(ptx, []byte("\n"))
		if renewed {
			body = slices.Concat(stamp, []byte(strings.Join(modules, "")))
		}
		// The origin line is always new: the spec may have moved, and the file must not pass for an orphan.
		files = append(files, outdir.File{Name: embedded, Data: slices.Concat([]byte(header(embedded)+"\n"), body)})
		stale = !bytes.HasPrefix(body, stamp)
	}
	tests, err := s.testFiles(p.pkg, header)
	return append(files, tests...), stale, err
}

// WithSources returns a Go file, and after it the device sources that it embeds.
func WithSources(wrapper outdir.File, kernels []*plan.Kernel, header render.Header) ([]outdir.File, error) {
	files := []outdir.File{wrapper}
	for _, k := range kernels {
		for i, v := range k.Variants {
			for _, d := range target.Dialects {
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
		return ccode.Source(k, d, header)
	}
	text := k.HandWritten.Kernel.Variants[variant].OpenCL
	if d == cuda.Dialect {
		text = k.HandWritten.Kernel.Variants[variant].CUDA
	}
	if text == "" || d == cuda.Dialect && k.Variants[variant].SameCUDAAs != nil {
		return "", nil
	}
	return header(render.Stem(k.Variants[variant])+d.Extension) + "\n" + text, nil
}

// testFiles is empty unless the spec asks for tests.
func (s *Spec) testFiles(pkg string, header render.Header) ([]outdir.File, error) {
	if !s.tests || len(s.Kernels) == 0 {
		return nil, nil
	}
	suites := make([]gocode.Suite, len(s.Kernels))
	for i, k := range s.Kernels {
		cases, err := recipe.Cases(k)
		if err != nil {
			return nil, err
		}
		suites[i] = gocode.Suite{
			GoName: k.GoName(), Variable: gocode.Variable(k.Kernel), Signature: recipe.Signature(k),
			Examples: recipe.Examples(k, ""), Cases: cases, Benchmarks: recipe.Benchmarks(k),
		}
		if k.HasRounds() {
			suites[i].Watchful = k.Watchful()
		}
		if k.HasScatter() || k.HasInexactKey() {
			if suites[i].Marking, err = s.Marking(k); err != nil {
				return nil, err
			}
		}
	}
	name := testsName(s.path)
	code, err := gocode.Tests(pkg, suites, header(name))
	return []outdir.File{{Name: name, Data: code}}, err
}
