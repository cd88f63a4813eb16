// Package gen is the kerngen generator as a library. Generate turns specs into
// files in memory, which can then be written or checked; Run executes one kernel.
//
// An error about specs lists all their mistakes, one to a line, as
// file.yaml:line:col: message.
package gen

import (
	"cmp"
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
	files []outdir.File
	dir   string
	specs []string
}

// A File is one generated file.
type File struct {
	Name string // within the folder
	Data []byte
}

// A Difference is one way in which a folder is out of date.
type Difference struct {
	Path    string
	Problem string // "changed", "missing" or "orphaned"
	Diff    string // for a changed file, a unified diff from what it is to what it should be
}

// Generate reads specs and returns the files for them. It writes nothing, and
// the same specs always give the same bytes.
func Generate(options Options) (*Output, error) {
	paths, err := findSpecs(options.Paths)
	if err != nil {
		return nil, err
	}
	out := &Output{dir: cmp.Or(options.Dir, "."), specs: paths}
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
	files, failures := make([][]outdir.File, len(specs)), make([]error, len(specs))
	inParallel(len(specs), func(i int) {
		files[i], failures[i] = renderFiles(pkg, specs[i].kernels, wrapperName(specs[i].path), folder.Header(specs[i].path))
	})
	out.files = slices.Concat(files...)
	slices.SortFunc(out.files, func(a, b outdir.File) int { return strings.Compare(a.Name, b.Name) })
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return out, nil
}

var dialects = []*dialect.Dialect{dialect.CUDA, dialect.OpenCL}

func renderFiles(pkg string, kernels []*plan.Kernel, wrapper string, header render.Header) ([]outdir.File, error) {
	code, err := render.Wrapper(pkg, kernels, header(wrapper))
	if err != nil {
		return nil, err
	}
	files := []outdir.File{{Name: wrapper, Data: code}}
	for _, k := range kernels {
		for _, v := range k.Variants {
			for _, d := range dialects {
				source, err := render.Source(v, d, header)
				if err != nil {
					return nil, err
				}
				files = append(files, outdir.File{Name: render.Stem(v) + d.Extension, Data: []byte(source)})
			}
		}
	}
	return files, nil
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
	folder, err := outdir.Scan(o.dir, o.specs)
	if err != nil {
		return err
	}
	return folder.Write(o.files)
}

// Check lists what Write would change. Line ends do not count.
func (o *Output) Check() ([]Difference, error) {
	folder, err := outdir.Scan(o.dir, o.specs)
	if err != nil {
		return nil, err
	}
	changes, err := folder.Compare(o.files)
	differences := make([]Difference, len(changes))
	for i, change := range changes {
		differences[i] = Difference{Path: change.Path, Problem: string(change.Problem), Diff: change.Diff()}
	}
	return differences, err
}
