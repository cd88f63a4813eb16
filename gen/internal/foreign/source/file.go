package source

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
	"github.com/kerngen/kerngen/templates"
)

// A file is one variant in one language.
type file struct {
	*plan.Variant
	code    spec.Code
	dialect *dialect.Dialect
	consts  []constant
	folder  string // the spec's
	files   *Files
	errs    *diag.List
}

func (f *file) isCUDA() bool { return f.dialect == cuda.Dialect }

func (files *Files) newFile(v *plan.Variant, d *dialect.Dialect, errs *diag.List) *file {
	f := &file{Variant: v, code: v.Kernel.Source.OpenCL, dialect: d, folder: filepath.Dir(v.Kernel.Name.Pos.File), files: files, errs: errs}
	f.consts = evaluateConsts(v, errs)
	if d == cuda.Dialect {
		f.code = v.Kernel.Source.CUDA
	}
	return f
}

// text is empty if the kernel has no file for the language.
func (f *file) text() string {
	if f.code.File.Text == "" {
		return ""
	}
	whole := f.whole()
	unit := excerpt(whole.unit, f)
	if f.isCUDA() {
		f.checkInputs(whole)
	}
	f.checkNames(unit)
	f.checkPlainRedefinitions(unit)
	return ctext.Print(append(f.body(unit), f.checks(unit, 0)...), f.folder)
}

// body is the source with its macros, which is the same for all of its entries.
func (f *file) body(unit *ctext.Unit) []ctext.Line {
	macros := f.macros()
	return slices.Concat(f.prelude(macros), f.shield(withCopies(unit, macros), macros))
}

func (f *file) path() string { return ctext.Resolve(f.folder, f.code.File.Text) }

func (f *file) withoutHostCode(u *ctext.Unit) *ctext.Unit {
	if !f.isCUDA() {
		return u
	}
	return u.WithoutHostCode(f.entryIn(u))
}

// entryIn names the entry with its parameters or its namespaces, if those lead to a kernel, and else bare.
func (f *file) entryIn(u *ctext.Unit) string {
	name, _, _ := strings.Cut(f.code.Entry.Text, "<")
	for _, exact := range []string{ctext.Signature(name, f.code.Overload), name} {
		if f.isCUDA() && u.KernelsNamed(exact) != nil {
			return exact
		}
	}
	return f.code.BareName()
}

// excerpt is as much of a file as some kernels of one module need.
func excerpt(whole *ctext.Unit, members ...*file) *ctext.Unit {
	var entries, outside []string
	for _, f := range members {
		_, arguments, _ := strings.Cut(f.code.Entry.Text, "<")
		given := slices.Concat([]string{arguments, f.code.Overload}, f.code.Options, slices.Collect(maps.Keys(f.macros())))
		for _, slot := range f.Kernel.Source.Slots {
			if slot.Constant {
				given = append(given, slot.Name.Text)
			}
		}
		entries, outside = append(entries, f.entryIn(whole)), append(outside, identifier.FindAllString(strings.Join(given, " "), -1)...)
	}
	u := members[0].withoutHostCode(whole).Excerpt(entries, outside)
	if !members[0].isCUDA() {
		return u
	}
	for _, f := range members {
		outside = append(outside, f.code.BareName())
	}
	if u = withDoubts(u, outside); slices.ContainsFunc(members, (*file).hasRecords) {
		return withFriends(u)
	}
	return u
}

var identifier = regexp.MustCompile(`\w+`)

// parameters lists the arguments that the entry takes in this language.
func (f *file) parameters() []spec.Slot {
	return slices.DeleteFunc(slices.Clone(f.Kernel.Source.Slots), func(s spec.Slot) bool { return f.isCUDA() && (s.Constant || s.Local) })
}

func (f *file) pick(cuda, openCL string) string {
	if f.isCUDA() {
		return cuda
	}
	return openCL
}

// ownLines returns lines of the generator's own.
func ownLines(format string, args ...any) []ctext.Line {
	return ctext.Split("", fmt.Sprintf(format, args...))
}

// embedded returns the lines of one of the generator's own files.
func embedded(name string) []ctext.Line {
	text, _ := templates.Files.ReadFile(name) // it cannot fail
	return ctext.Split("", string(text))
}

// site is what the compiler is told of a place in the spec.
func (f *file) site(pos diag.Pos) diag.Pos {
	return diag.Pos{File: filepath.Join(f.folder, launch.SiteFile), Line: f.Parent.Site(pos.Line)}
}

// lineAt returns a line whose errors belong to a place.
func lineAt(pos diag.Pos, format string, args ...any) ctext.Line {
	return ctext.Line{Text: fmt.Sprintf(format, args...), File: pos.File, Number: pos.Line}
}
