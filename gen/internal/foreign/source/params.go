package source

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// openCLParams finds the entry's parameters, and the unit that it has read them in. OpenCL C cannot ask for their types.
// If that takes a preprocessor, the lines declare the entry again, so that a compiler which reads it otherwise fails.
func (f *file) openCLParams(u *ctext.Unit) (read *ctext.Unit, params [][]ctext.Token, lines []ctext.Line) {
	name := f.code.BareName()
	if entries := u.KernelsNamed(name); len(entries) == 1 && isPlain(u, entries[0]) {
		return u, entries[0].Params, nil
	}
	expanded := u.Preprocess("opencl", f.defines(u.KernelsNamed(name)), f.errs)
	if expanded == nil || expanded.KernelsNamed(name) == nil {
		return u, nil, nil
	}
	entry := expanded.KernelsNamed(name)[0]
	return expanded, entry.Params, []ctext.Line{lineAt(f.site(f.Kernel.Name.Pos), "__kernel void %s(%s);", name, strings.Join(entry.ParamTypes(), ", "))}
}

// isPlain reports whether the only macros in a kernel's parameters stand for types, and no directive lies among them.
func isPlain(u *ctext.Unit, kernel ctext.Decl) bool {
	inHead := func(d ctext.Directive) bool { return kernel.Tokens[0].Line < d.First && d.First < kernel.Body[0].Line }
	macros := u.Macros()
	return !slices.ContainsFunc(u.Directives, inHead) && !slices.ContainsFunc(slices.Concat(kernel.Params...), func(t ctext.Token) bool {
		return macros.Bodies[t.Text] != nil && ctext.Expands([]ctext.Token{t}, macros, append([]string{","}, openCLQualifiers...)...)
	}) && !slices.Contains(ctext.Names(kernel.Params), "")
}

var defineOption = regexp.MustCompile(`(?:^|\s)-D\s*(\S+)`)

// defines lists the macros that the spec gives the source, as NAME or NAME=VALUE, less those that a parameter hides.
func (f *file) defines(entries []ctext.Decl) (defines []string) {
	for _, match := range defineOption.FindAllStringSubmatch(strings.Join(f.code.Options, " "), -1) {
		defines = append(defines, match[1])
	}
	for name, value := range f.macros() {
		if !slices.ContainsFunc(entries, func(d ctext.Decl) bool { return slices.Contains(ctext.Names(d.Params), name) }) {
			defines = append(defines, name+"="+value)
		}
	}
	return defines
}
