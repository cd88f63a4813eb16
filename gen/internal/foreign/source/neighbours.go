package source

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

var hostFile = regexp.MustCompile(`\.(cu|c|cc|cpp|cxx)$`)

// withNeighbours returns a source with the files in some folders that can set its variables: those
// which include it, or declare one of them extern. It is nil if there are none.
func withNeighbours(source *ctext.Unit, path string, folders []string) *ctext.Unit {
	ours, changeable := map[string]bool{}, map[string]bool{}
	for _, line := range source.Lines {
		ours[line.File] = true
	}
	for _, v := range source.Settable() {
		changeable[v.Name.Text] = !v.IsConst()
	}
	if len(changeable) == 0 {
		return nil
	}
	joined := slices.Clone(source.Lines)
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		entries, _ := os.ReadDir(folder) // what cannot be read is no part of the kernel
		for _, entry := range entries {
			other := filepath.Join(folder, entry.Name())
			if hostFile.MatchString(other) && !strings.HasSuffix(other, "_gen.cu") && entry.Type().IsRegular() && !ours[other] {
				joined = append(joined, linkedLines(other, path, folders, ours, changeable)...)
			}
		}
	}
	if len(joined) == len(source.Lines) {
		return nil
	}
	return ctext.Scan(joined)
}

// linkedLines returns what another file adds to the source at path, if the two have the same variables.
func linkedLines(other, path string, folders []string, ours, changeable map[string]bool) []ctext.Line {
	text, _ := ctext.ReadFile(other)
	if !slices.ContainsFunc(identifier.FindAllString(text, -1), func(name string) bool { return changeable[name] }) {
		return nil
	}
	includer := ctext.Includer{Folders: folders, Errs: new(diag.List)}
	lines := includer.Flatten(other, diag.Pos{})
	if !slices.ContainsFunc(lines, func(line ctext.Line) bool { return line.File == path }) {
		shared := slices.DeleteFunc(ctext.Scan(lines).Settable(), func(v ctext.Variable) bool { return !changeable[v.Name.Text] })
		if len(shared) == 0 || slices.ContainsFunc(shared, func(v ctext.Variable) bool { return !ctext.Has(v.Type, "extern") }) {
			return nil
		}
	}
	return slices.DeleteFunc(lines, func(line ctext.Line) bool { return ours[line.File] })
}

// inputs lists the variables of the entry that host code sets, in the source or beside it.
func (f *file) inputs(r *reading) []ctext.Input {
	inputs := r.unit.Inputs(f.entryIn(r.unit))
	if program := r.program(); program != nil {
		for _, in := range program.Inputs(f.entryIn(r.unit)) {
			if in.Set.File != "" && !slices.ContainsFunc(inputs, func(own ctext.Input) bool { return own.Name.Text == in.Name.Text }) {
				inputs = append(inputs, in)
			}
		}
	}
	return inputs
}
