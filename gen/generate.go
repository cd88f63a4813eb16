package gen

import (
	"cmp"

	"github.com/kerngen/kerngen/gen/internal/project"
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
type Output struct{ project *project.Project }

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
	p, err := project.Generate(options.Paths, cmp.Or(options.Dir, "."), options.Package)
	if err != nil {
		return nil, err
	}
	return &Output{p}, nil
}

// Files lists the generated files in the order of their names. The caller must not change their Data.
func (o *Output) Files() []File {
	files := make([]File, len(o.project.Files))
	for i, f := range o.project.Files {
		files[i] = File(f)
	}
	return files
}

// Write brings the folder up to date. It leaves unchanged files alone, removes
// those that these specs, or specs that are gone, once gave, and fails rather
// than replace a file that kerngen did not write, or drop the PTX or the tunings
// of a spec that is gone.
func (o *Output) Write() error { return o.project.Write() }

// Check lists what [Output.Write] would change, and the PTX that only
// [Output.Build] can renew. It writes nothing. Line ends do not count.
func (o *Output) Check() ([]Difference, error) {
	changes, err := o.project.Compare()
	var differences []Difference
	for _, change := range changes {
		differences = append(differences, Difference{Path: change.Path, Problem: string(change.Problem), Diff: change.Diff()})
	}
	return differences, err
}
