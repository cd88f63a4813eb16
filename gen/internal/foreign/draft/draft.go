// Package draft writes specs for kernels that exist, from their signatures.
package draft

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// A setting is a line of a spec. Its guess, if any, says what to check.
type setting struct{ key, value, guess string }

type kernel struct {
	name, entry    string
	pos            diag.Pos
	files          []setting
	generic        setting
	sizes, args    []setting
	block, threads setting
	cluster, arch  setting
	records        []string // the types in goTypes that it passes
	obstacle       string   // why no spec can describe it
}

// Options say what to draft a spec for.
type Options struct {
	Files, Include, Defines []string
	Path                    string // where the spec would be
	// Check lists what generate would refuse in a draft at that path.
	Check func(draft []byte) diag.List
}

var definePattern = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?(=[^\n\r]*)?$`)

// Spec drafts one spec for the kernels in some files.
func Spec(o Options) ([]byte, error) {
	if i := slices.IndexFunc(o.Defines, func(define string) bool { return !definePattern.MatchString(define) }); i >= 0 {
		return nil, fmt.Errorf("cannot define %q; want NAME or NAME=VALUE", o.Defines[i])
	}
	var errs diag.List
	d := &drafter{Options: o, folder: filepath.Dir(o.Path), roster: roster{byName: map[string]*kernel{}, numbered: map[string]int{}}, types: goTypes{}}
	for _, path := range o.Files {
		if _, err := ctext.ReadFile(path); err != nil {
			return nil, err
		}
		d.readFile(path, &errs)
	}
	if err := errs.Err(); err != nil {
		return nil, err
	}
	for slices.ContainsFunc(d.kernels, func(k *kernel) bool { return k.obstacle == "" }) {
		text, starts := d.yaml()
		mistakes := o.Check([]byte(text))
		if len(mistakes) == 0 {
			return []byte(text), nil
		} else if !d.leaveOut(mistakes, starts) {
			return nil, mistakes
		}
	}
	return nil, append(diag.List{{Pos: d.kernels[0].pos, Message: d.kernels[0].name + ": " + d.kernels[0].obstacle}}, d.notes...)
}

type drafter struct {
	Options
	roster
	folder string
	types  goTypes
	notes  diag.List
}

// leaveOut makes each mistake the obstacle of the kernel that it lies in. It reports whether any does.
func (d *drafter) leaveOut(mistakes diag.List, starts []int) (found bool) {
	for _, e := range mistakes {
		if after, _ := slices.BinarySearch(starts, e.Pos.Line+1); e.Pos.File == d.Path && after > 0 && d.kernels[after-1].obstacle == "" {
			d.kernels[after-1].obstacle, found = e.Message, true
		}
	}
	return found
}

func (d *drafter) readFile(path string, errs *diag.List) {
	file, before := setting{key: "cuda", value: ctext.Relative(d.folder, path)}, len(*errs)
	if strings.EqualFold(filepath.Ext(path), ".cl") {
		file.key = "opencl"
	}
	includer := ctext.Includer{Folders: d.Include, Errs: errs, Lenient: file.key == "cuda"}
	written := ctext.Scan(includer.Flatten(path, diag.Start(path)))
	if len(*errs) > before {
		return
	}
	u := written.Preprocess(file.key, d.Defines, errs)
	if u == nil {
		return
	}
	var notes diag.List
	for _, include := range written.Unfound() {
		notes.Addf(written.Lines[include.First].Pos(), "cannot find %s; unless it is installed or only for the host, name its folder with -I", include.Header())
	}
	noteAssumptions(written, &notes)
	for _, mark := range u.Unread() {
		if line := u.Lines[mark.Line]; line.File == filepath.Clean(path) {
			notes.Addf(line.Pos(), "%s marks a kernel whose definition cannot be read; write its entry by hand", mark.Text)
		}
	}
	r, found := newReader(written, u, d.types, file.key == "cuda"), false
	for _, decl := range u.Kernels() {
		if line := u.Lines[decl.Tokens[0].Line]; line.File == filepath.Clean(path) {
			k := r.in(decl.Scope).kernel(decl)
			k.pos, found = line.Pos(), true
			d.add(k, file)
		}
	}
	switch d.notes = append(d.notes, notes...); {
	case found:
	case len(written.Kernels()) > len(u.Kernels()):
		errs.Addf(diag.Start(path), "all kernels here are under conditions that fail; define what they test with -D")
	default:
		errs.Addf(diag.Start(path), "no __global__ or __kernel function is defined here")
		*errs = append(*errs, notes...)
	}
}

// noteAssumptions names the first test of each thing that only the compiler knows.
func noteAssumptions(written *ctext.Unit, notes *diag.List) {
	seen := map[string]bool{}
	for _, d := range written.Directives {
		var assumed []string
		for _, header := range d.Sought() {
			assumed = append(assumed, header+" is not installed")
		}
		for _, t := range d.Tested() {
			if t.Text == "__OPENCL_VERSION__" || t.Text == "__OPENCL_C_VERSION__" {
				assumed = append(assumed, t.Text+" is 120, but each device has its own")
			}
		}
		for _, what := range assumed {
			if !seen[what] {
				seen[what] = true
				notes.Addf(written.Lines[d.First].Pos(), "this draft assumes that %s; check the arguments that depend on it", what)
			}
		}
	}
}

// A roster gives kernels names that stay distinct in Go.
type roster struct {
	kernels  []*kernel
	byName   map[string]*kernel // less case and underscores
	numbered map[string]int     // for a file and a name, the number that was last tried
}

// add joins a kernel to its namesake in the other language, or else gives it a name of its own.
func (r *roster) add(k *kernel, file setting) {
	fold := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	stem := strings.TrimLeft(k.name, "_")
	for tried := file.value + " " + fold(stem); ; {
		r.numbered[tried]++
		if k.name = stem; r.numbered[tried] > 1 {
			k.name = fmt.Sprint(stem, "_", r.numbered[tried])
		}
		other := r.byName[fold(k.name)]
		if other == nil {
			k.files = []setting{file}
			r.kernels, r.byName[fold(k.name)] = append(r.kernels, k), k
			return
		}
		sameArgs := slices.EqualFunc(other.args, k.args, func(a, b setting) bool { return a.key == b.key }) && slices.Equal(other.records, k.records)
		if len(other.files) == 1 && other.files[0].key != file.key && other.name == k.name && sameArgs {
			if other.files = append(other.files, file); file.key == "cuda" {
				k.files = other.files
				*other = *k // only CUDA tells a variable from a parameter
			}
			return
		}
	}
}
