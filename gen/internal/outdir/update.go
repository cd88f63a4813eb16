package outdir

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A Problem is a way for a file to be out of date.
type Problem string

// The problems.
const (
	Changed  Problem = "changed"
	Missing  Problem = "missing"
	Orphaned Problem = "orphaned"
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
		have = bytes.ReplaceAll(have, []byte("\r\n"), []byte("\n"))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			changes = append(changes, Change{f.path(file.Name), Missing, nil, file.Data})
		case err != nil:
			return nil, err
		case !bytes.Equal(have, file.Data):
			changes = append(changes, Change{f.path(file.Name), Changed, have, file.Data})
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
	// Sources go in before the Go that embeds them, and orphans go last, so
	// that a run which is cut off leaves nothing embedded that is not there.
	rank := func(c Change) int {
		switch {
		case c.Problem == Orphaned && strings.HasSuffix(c.Path, ".go"):
			return 2
		case c.Problem == Orphaned:
			return 3
		case strings.HasSuffix(c.Path, ".go"):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return rank(a) - rank(b) })
	err = apply(changes)
	for _, file := range files {
		err = errors.Join(err, removeIfThere(draft(f.path(file.Name))))
	}
	for _, name := range f.staleDrafts {
		err = errors.Join(err, removeIfThere(f.path(name)))
	}
	return err
}

func apply(changes []Change) error {
	for _, change := range changes {
		if change.Problem != Orphaned {
			if err := writeDraft(change.Path, change.want); err != nil {
				return err
			}
		}
	}
	for _, change := range changes {
		var err error
		if change.Problem == Orphaned {
			err = removeIfThere(change.Path)
		} else {
			err = os.Rename(draft(change.Path), change.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Replace writes a file in one step.
func Replace(path string, data []byte) error {
	if err := apply([]Change{{Path: path, Problem: Changed, want: data}}); err != nil {
		return errors.Join(diag.AtPath(path, err), removeIfThere(draft(path)))
	}
	return nil
}

const draftSuffix = ".kerngen-draft"

// draft is where a file is written first. The name is fixed, so the next run
// clears away what a killed one left.
func draft(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+draftSuffix)
}

func writeDraft(path string, data []byte) error {
	if err := removeIfThere(draft(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(draft(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func removeIfThere(path string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return os.Remove(path)
}
