package gen

import (
	"cmp"
	"path/filepath"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
)

// Options say what [Generate] reads, and where its files belong.
type Options struct {
	// Paths are spec files, folders of them, or patterns. The last two pass over
	// YAML that is no spec. The default is the current folder.
	Paths []string
	// Dir is the folder that the files are for. The default is the current one.
	Dir string
	// Package names the Go package. The default is that of the Go files in Dir,
	// or else the folder's own name.
	Package string
}

// An Output is the files that [Generate] has made for one folder. They are in
// memory until [Output.Write]. It is not safe for concurrent use.
type Output struct {
	files    []outdir.File
	stalePTX []string
	dir, pkg string
	folder   *outdir.Folder
	declared map[string]diag.Pos // by the user's own files
	paths    []string
	specs    []*loadedSpec
}

// A File is one generated file.
type File struct {
	Name string // within the folder
	Data []byte
}

// A Difference is one way in which a folder is out of date.
type Difference struct {
	Path string // Options.Dir joined with the file's name
	// Problem is "changed", "missing", "orphaned" for a file that no spec gives
	// any more, or "stale" for PTX that was compiled from other sources.
	Problem string
	Diff    string // for a changed file, a unified diff from what it is to what it should be
}

// Generate reads specs and returns the files for them. It writes nothing, and
// the same specs always give the same bytes for the same package.
func Generate(options Options) (*Output, error) {
	dir := cmp.Or(options.Dir, ".")
	paths, err := findSpecs(options.Paths, dir)
	if err != nil {
		return nil, err
	}
	out := &Output{dir: dir, paths: paths}
	folder, err := outdir.Scan(out.dir, paths)
	if err != nil {
		return nil, err
	}
	pkg, err := folder.Package(options.Package)
	if err != nil {
		return nil, err
	}
	specs := make([]*loadedSpec, len(paths))
	inParallel(len(paths), func(i int) { specs[i] = load(paths[i]) })
	var errs diag.List
	for _, s := range specs {
		if s.err != nil {
			return nil, s.err
		}
		errs = append(errs, s.errs...)
	}
	out.declared = folder.Declared(pkg)
	if err := append(errs, collisions(specs, folder, out.declared)...).Err(); err != nil {
		return nil, err
	}
	out.pkg, out.folder, out.specs = pkg, folder, specs
	if err := out.renderAll(nil); err != nil {
		return nil, err
	}
	return out, nil
}

// Files lists the generated files in the order of their names. The caller must not change their Data.
func (o *Output) Files() []File {
	files := make([]File, len(o.files))
	for i, f := range o.files {
		files[i] = File(f)
	}
	return files
}

// Write brings the folder up to date. It leaves unchanged files alone, removes
// those that these specs, or specs that are gone, once gave, and fails rather
// than replace a file that kerngen did not write, or drop the PTX or the tunings
// of a spec that is gone.
func (o *Output) Write() error {
	folder, err := outdir.Scan(o.dir, o.paths)
	if err != nil {
		return err
	}
	if err := o.checkLeftovers(folder); err != nil {
		return err
	}
	return folder.Write(o.files)
}

// Check lists what [Output.Write] would change, and the PTX that only
// [Output.Build] can renew. It writes nothing. Line ends do not count.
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
	for _, name := range o.stalePTX {
		differences = append(differences, Difference{Path: filepath.Join(o.dir, name), Problem: "stale"})
	}
	return differences, err
}
