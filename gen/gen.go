// Package gen is the kerngen generator as a library. Generate turns specs into
// files in memory, which can then be written, checked or built; Run executes one
// kernel, and Bench and Tune measure many. Init starts a package off, Import drafts
// specs for kernels that exist, and Schema describes specs to editors.
//
// An error about specs lists all their mistakes, one to a line, as
// file.yaml:line:col: message.
package gen

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/dialect"
	"github.com/kerngen/kerngen/gen/internal/outdir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/render"
)

// Options say what to generate.
type Options struct {
	// Paths are spec files, folders of them, or patterns. The default is the
	// current folder.
	Paths []string
	// Dir is the folder that the files are for. The default is the current one.
	Dir string
	// Package names the Go package. The default is that of the Go files in Dir,
	// or else the folder's own name.
	Package string
}

// Output is the result of Generate.
type Output struct {
	files    []outdir.File
	stale    []string // PTX files
	dir, pkg string
	folder   *outdir.Folder
	paths    []string
	specs    []*loaded
}

// A File is one generated file.
type File struct {
	Name string // within the folder
	Data []byte
}

// A Difference is one way in which a folder is out of date.
type Difference struct {
	Path    string
	Problem string // "changed", "missing", "orphaned", or "stale" for PTX from other sources
	Diff    string // for a changed file, a unified diff from what it is to what it should be
}

// Generate reads specs and returns the files for them. It writes nothing, and
// the same specs always give the same bytes.
func Generate(options Options) (*Output, error) {
	paths, err := findSpecs(options.Paths)
	if err != nil {
		return nil, err
	}
	out := &Output{dir: cmp.Or(options.Dir, "."), paths: paths}
	folder, err := outdir.Scan(out.dir, paths)
	if err != nil {
		return nil, err
	}
	pkg, err := folder.Package(options.Package)
	if err != nil {
		return nil, err
	}
	specs := make([]*loaded, len(paths))
	inParallel(len(paths), func(i int) { specs[i] = load(paths[i]) })
	var errs diag.List
	for _, s := range specs {
		if s.err != nil {
			return nil, s.err
		}
		errs = append(errs, s.errs...)
	}
	if err := append(errs, collisions(specs, folder)...).Err(); err != nil {
		return nil, err
	}
	out.pkg, out.folder, out.specs = pkg, folder, specs
	if err := out.renderAll(make([][]string, len(specs))); err != nil {
		return nil, err
	}
	return out, nil
}

// renderAll takes each spec's new PTX modules, if any.
func (o *Output) renderAll(modules [][]string) error {
	files, stale, failures := make([][]outdir.File, len(o.specs)), make([]bool, len(o.specs)), make([]error, len(o.specs))
	inParallel(len(o.specs), func(i int) {
		s := o.specs[i]
		code, isStale, err := o.render(s, modules[i])
		tests, testsErr := s.testFiles(o.pkg, o.folder.Header(s.path))
		files[i], stale[i], failures[i] = append(code, tests...), isStale, cmp.Or(err, testsErr)
	})
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	o.files, o.stale = slices.Concat(files...), nil
	slices.SortFunc(o.files, func(a, b outdir.File) int { return strings.Compare(a.Name, b.Name) })
	for i, s := range o.specs {
		if stale[i] {
			o.stale = append(o.stale, ptxName(s.path))
		}
	}
	return nil
}

var dialects = []*dialect.Dialect{dialect.CUDA, dialect.OpenCL}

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

// deviceCode is empty for a hand-written kernel that lacks the language.
func deviceCode(k *plan.Kernel, variant int, d *dialect.Dialect, header render.Header) (string, error) {
	if k.HandWritten == nil {
		return render.Source(k.Variants[variant], d, header)
	}
	text := k.HandWritten.Kernel.Variants[variant].OpenCL
	if d.CUDA {
		text = k.HandWritten.Kernel.Variants[variant].CUDA
	}
	if text == "" {
		return "", nil
	}
	return header(render.Stem(k.Variants[variant])+d.Extension) + "\n" + text, nil
}

// Files lists the generated files by name.
func (o *Output) Files() []File {
	files := make([]File, len(o.files))
	for i, f := range o.files {
		files[i] = File(f)
	}
	return files
}

// Write brings the folder up to date. It leaves unchanged files alone, removes
// those that these specs, or specs that are gone, once gave, and fails rather
// than replace a file that kerngen did not write.
func (o *Output) Write() error {
	folder, err := outdir.Scan(o.dir, o.paths)
	if err != nil {
		return err
	}
	return folder.Write(o.files)
}

// Check lists what Write would change, and the PTX that only Build can renew.
// Line ends do not count.
func (o *Output) Check() ([]Difference, error) {
	folder, err := outdir.Scan(o.dir, o.paths)
	if err != nil {
		return nil, err
	}
	changes, err := folder.Compare(o.files)
	var differences []Difference
	for _, change := range changes {
		differences = append(differences, Difference{Path: change.Path, Problem: string(change.Problem), Diff: change.Diff()})
	}
	for _, name := range o.stale {
		differences = append(differences, Difference{Path: filepath.Join(o.dir, name), Problem: "stale"})
	}
	return differences, err
}
