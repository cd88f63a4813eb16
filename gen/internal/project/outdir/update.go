package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/kerngen/kerngen/internal/atomicfile"
	"github.com/kerngen/kerngen/internal/textfile"
)

// A Problem is a way for a file to be out of date.
type Problem string

// The problems.
const (
	Changed  Problem = "changed"
	Missing  Problem = "missing"
	Orphaned Problem = "orphaned"
	Stale    Problem = "stale" // PTX from other sources
)

// A Change is one file that is out of date.
type Change struct {
	Path       string
	Problem    Problem
	have, want []byte
}

// Diff shows how a changed file differs.
func (c Change) Diff() string {
	if c.Problem != Changed {
		return ""
	}
	return string(diff.Diff(c.Path, c.have, c.Path+" (generated)", c.want))
}

// Compare lists what keeps the folder from holding just these files for the specs of this run.
func (f *Folder) Compare(files []File) ([]Change, error) {
	var changes []Change
	wanted := map[string]bool{}
	for _, file := range files {
		wanted[file.Name] = true
		have, err := os.ReadFile(f.path(file.Name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			changes = append(changes, Change{f.path(file.Name), Missing, nil, file.Data})
		case err != nil:
			return nil, err
		default:
			text := textfile.Decode(have)
			want := keptComments(file.Name, text, string(file.Data)) + string(file.Data)
			// Git may have changed the line ends. Decode also hides UTF-16 and a lone \r, which compilers cannot read.
			if strings.ReplaceAll(string(have), "\r\n", "\n") != want {
				changes = append(changes, Change{f.path(file.Name), Changed, []byte(text), []byte(want)})
			}
		}
	}
	for _, name := range f.names {
		if origin := f.origins[name]; origin != "" && !wanted[name] && (f.current[origin] || f.isGone(origin)) {
			changes = append(changes, Change{Path: f.path(name), Problem: Orphaned})
		}
	}
	return changes, nil
}

// Write makes the changes that Compare lists. No file is replaced until all are
// safely on disk, and each is then replaced in one step.
func (f *Folder) Write(files []File) error {
	changes, err := f.Compare(files)
	if err != nil {
		return err
	}
	for _, change := range changes {
		if _, err := os.Lstat(change.Path); err == nil && f.origins[filepath.Base(change.Path)] == "" {
			return fmt.Errorf("%s is in the way, and kerngen did not write it; move it, or rename the spec or kernel", change.Path)
		}
	}
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	err = apply(changes)
	for _, file := range files {
		err = errors.Join(err, removeIfThere(atomicfile.Draft(f.path(file.Name))))
	}
	for _, name := range f.staleDrafts {
		err = errors.Join(err, removeIfThere(f.path(name)))
	}
	return err
}

// apply puts sources in before the Go that embeds them, and takes them out after it,
// so that a run which is cut off leaves nothing embedded that is not there.
func apply(changes []Change) error {
	var files []atomicfile.File
	var orphans []string
	for _, isGo := range []bool{false, true} {
		for _, c := range changes {
			switch {
			case strings.HasSuffix(c.Path, ".go") != isGo:
			case c.Problem == Orphaned:
				orphans = append(orphans, c.Path)
			default:
				files = append(files, atomicfile.File{Path: c.Path, Data: c.want})
			}
		}
	}
	err := atomicfile.Write(files...)
	for _, path := range slices.Backward(orphans) {
		if err == nil {
			err = removeIfThere(path)
		}
	}
	return err
}

func removeIfThere(path string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return os.Remove(path)
}
