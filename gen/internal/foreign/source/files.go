package source

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// Files holds the sources of one spec, so that each is read once for all of its kernels.
// The zero value is ready, and it is safe for concurrent use.
type Files struct{ read sync.Map }

// A reading is a source with its includes.
type reading struct {
	once      sync.Once
	unit      *ctext.Unit
	digest    func() string      // of its text
	program   func() *ctext.Unit // see withNeighbours
	from      diag.Pos           // where the first kernel names it
	errs      diag.List
	templated bool // it then serves one variant only
}

// whole reads the file and its includes.
func (f *file) whole() *reading {
	var folders []string
	for _, folder := range f.Kernel.Source.Include {
		path := ctext.Resolve(f.folder, folder.Text)
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			f.errs.Addf(folder.Pos, "%s is not a folder", path)
		}
		folders = append(folders, path)
	}
	kept, _ := f.files.read.LoadOrStore(fmt.Sprintf("%q %q %t", f.path(), folders, f.isCUDA()), new(reading))
	r, fresh := kept.(*reading), false
	r.once.Do(func() { fresh = true; r.fill(*f, folders) })
	if r.templated && !fresh {
		r = new(reading)
		r.fill(*f, folders)
	}
	for _, e := range r.errs {
		if e.Pos == r.from {
			e.Pos = f.code.File.Pos
		}
		f.errs.Addf(e.Pos, "%s", e.Message)
	}
	return r
}

func (r *reading) fill(f file, folders []string) {
	r.from, f.errs = f.code.File.Pos, &r.errs
	includer := ctext.Includer{Folders: folders, Errs: f.errs, Lenient: f.isCUDA(), Lines: func(path, text string) []ctext.Line {
		if !strings.HasSuffix(path, ".tmpl") {
			return ctext.Split(path, text)
		}
		r.templated = true
		return f.render(path, text)
	}}
	r.unit = ctext.Scan(includer.Flatten(f.path(), r.from))
	r.program = sync.OnceValue(func() *ctext.Unit {
		return withNeighbours(r.unit, f.path(), append([]string{f.folder, filepath.Dir(f.path())}, folders...))
	})
	r.digest = sync.OnceValue(func() string {
		hash := sha256.New()
		for _, line := range r.unit.Lines {
			_, _ = io.WriteString(hash, line.Text+"\n") // a hash cannot fail
		}
		return string(hash.Sum(nil))
	})
}
