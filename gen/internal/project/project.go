// Package project takes specs to the files of an output folder: it finds and loads them,
// renders them, keeps their names apart, and compiles the result.
package project

import (
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
)

// A Project is some specs and the files that they give for one folder.
type Project struct {
	Files    []outdir.File // in the order of their names
	stalePTX []string
	dir, pkg string
	folder   *outdir.Folder
	declared map[string]diag.Pos // by the user's own files
	paths    []string
	specs    []*Spec
}

// Generate renders the specs at some paths, in memory. The package's name may be empty.
func Generate(patterns []string, dir, wantedPackage string) (*Project, error) {
	paths, err := findSpecs(patterns, dir)
	if err != nil {
		return nil, err
	}
	folder, err := outdir.Scan(dir, paths)
	if err != nil {
		return nil, err
	}
	pkg, err := folder.Package(wantedPackage)
	if err != nil {
		return nil, err
	}
	specs, parser := make([]*Spec, len(paths)), gofiles.NewParser()
	inParallel(len(paths), func(i int) { specs[i] = load(paths[i], true, parser) })
	var errs diag.List
	for _, s := range specs {
		if s.err != nil {
			return nil, s.err
		}
		s.checkGoFolder(dir)
		errs = append(errs, s.errs...)
	}
	p := &Project{dir: dir, pkg: pkg, folder: folder, declared: folder.Declared(pkg), paths: paths, specs: specs}
	if err := append(errs, collisions(specs, folder, p.declared, parser)...).Err(); err != nil {
		return nil, err
	}
	return p, p.renderAll(nil)
}

// Write brings the folder up to date.
func (p *Project) Write() error {
	folder, err := outdir.Scan(p.dir, p.paths)
	if err != nil {
		return err
	}
	if err := p.checkLeftovers(folder); err != nil {
		return err
	}
	return folder.Write(p.Files)
}

// Compare lists what Write would change, and then the stale PTX.
func (p *Project) Compare() ([]outdir.Change, error) {
	folder, err := outdir.Scan(p.dir, p.paths)
	if err != nil {
		return nil, err
	}
	changes, err := folder.Compare(p.Files)
	for _, name := range p.stalePTX {
		changes = append(changes, outdir.Change{Path: filepath.Join(p.dir, name), Problem: outdir.Stale})
	}
	return changes, err
}

// inParallel leaves results and errors to the work, so that their order does not depend on timing.
func inParallel(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait() // no work fails
}
