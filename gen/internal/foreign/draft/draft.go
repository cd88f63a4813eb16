// Package draft writes specs for kernels that exist, from their signatures.
package draft

import (
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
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
	obstacle       string // why no spec can describe it
}

// Spec drafts one spec, to be kept in a folder, for the kernels in some files.
func Spec(paths, include []string, folder string) ([]byte, error) {
	var errs diag.List
	var notes strings.Builder
	all := &roster{byName: map[string]*kernel{}, numbered: map[string]int{}}
	for _, path := range paths {
		if _, err := ctext.ReadFile(path); err != nil {
			return nil, err
		}
		before := len(errs)
		found, unread := readFile(path, include, &errs)
		for _, e := range unread {
			fmt.Fprintf(&notes, "\n  # Left out: %s:%d: %s\n", ctext.Relative(folder, e.Pos.File), e.Pos.Line, e.Message)
		}
		if len(found) == 0 && len(unread) > 0 {
			errs = append(errs, unread...)
		} else if len(found) == 0 && len(errs) == before {
			errs.Addf(diag.Start(path), "no __global__ or __kernel function is defined here")
		}
		file := setting{key: "cuda", value: ctext.Relative(folder, path)}
		if strings.EqualFold(filepath.Ext(path), ".cl") {
			file.key = "opencl"
		}
		for _, k := range found {
			all.add(k, file)
		}
	}
	if err := errs.Err(); err != nil {
		return nil, err
	}
	var folders []string
	for _, path := range include {
		folders = append(folders, strconv.Quote(ctext.Relative(folder, path)))
	}
	kernels, parts := all.kernels, []string{"# Drafted by kerngen import. Check each line that says \"guess\", then run kerngen build.\nkernels:"}
	if !slices.ContainsFunc(kernels, func(k *kernel) bool { return k.obstacle == "" }) {
		return nil, diag.List{{Pos: kernels[0].pos, Message: kernels[0].name + ": " + kernels[0].obstacle}}
	}
	for _, k := range kernels {
		parts = append(parts, k.yaml(folders))
	}
	return []byte(strings.Join(parts, "\n") + notes.String()), nil
}

func readFile(path string, include []string, errs *diag.List) (kernels []*kernel, unread diag.List) {
	includer := ctext.Includer{Folders: include, Errs: errs}
	u := ctext.Scan(includer.Flatten(path, diag.Start(path)))
	r := newReader(u)
	seen := map[string]bool{} // the branches of an #if may each define a kernel
	for _, d := range u.Kernels() {
		signature := d.Scope + ctext.Join(d.Tokens[:len(d.Tokens)-len(d.Body)])
		if u.Lines[d.Tokens[0].Line].File != filepath.Clean(path) || seen[signature] {
			continue
		}
		seen[signature] = true
		k := r.kernel(d)
		k.pos = u.Lines[d.Tokens[0].Line].Pos()
		kernels = append(kernels, k)
	}
	for _, mark := range u.Unread() {
		if line := u.Lines[mark.Line]; line.File == filepath.Clean(path) {
			unread = append(unread, diag.Error{Pos: line.Pos(), Message: mark.Text + " marks a kernel whose definition cannot be read; write its entry by hand"})
		}
	}
	return kernels, unread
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
		sameArgs := slices.EqualFunc(other.args, k.args, func(a, b setting) bool { return a.key == b.key })
		if len(other.files) == 1 && other.files[0].key != file.key && other.name == k.name && sameArgs {
			if other.files = append(other.files, file); file.key == "cuda" {
				other.entry, other.args = k.entry, k.args // only these tell a variable from a parameter
			}
			return
		}
	}
}

func (k *kernel) yaml(include []string) string {
	var text strings.Builder
	write := func(indent string, settings ...setting) {
		for _, s := range settings {
			if strings.ContainsAny(s.value, "#'") || strings.Contains(s.value, ": ") {
				s.value = strconv.Quote(s.value)
			}
			line := strings.TrimRight(indent+s.key+": "+s.value, " ")
			if s.guess != "" {
				line = fmt.Sprintf("%-39s # guess: %s", line, s.guess)
			}
			if s.key != "" {
				text.WriteString(line + "\n")
			}
		}
	}
	section := func(key string, settings []setting) {
		if len(settings) > 0 {
			write("    ", setting{key: key})
			write("      ", settings...)
		}
	}
	write("  - ", setting{key: "name", value: k.name})
	write("    ", setting{key: "op", value: "source"}, k.generic)
	section("sizes", k.sizes)
	write("    ", k.files...)
	if include != nil {
		write("    ", setting{key: "include", value: "[" + strings.Join(include, ", ") + "]"})
	}
	write("    ", setting{key: "entry", value: k.entry})
	section("args", k.args)
	write("    ", k.block, k.threads)
	if k.obstacle != "" {
		return "  # Left out, since " + k.obstacle + ":\n  #" + strings.ReplaceAll(strings.TrimSpace(text.String()), "\n  ", "\n  #") + "\n"
	}
	return text.String()
}

// goName makes a parameter's name fit for a spec.
func goName(name string, position int) string {
	switch {
	case name == "":
		return fmt.Sprint("arg", position+1)
	case token.IsKeyword(name) || name == "_":
		return name + "_"
	}
	return name
}
