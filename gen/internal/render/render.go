// Package render lays planned kernels out as CUDA, OpenCL and Go, with the templates.
//
// Templates call the exported methods of the views here by name, so a search for
// a method's callers must cover templates/ too.
package render

import (
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
	"github.com/kerngen/kerngen/gen/internal/target/opencl"
	"github.com/kerngen/kerngen/templates"
)

// A Header returns the first line of the generated file with the given name.
type Header func(file string) string

// Stem is the name of the files that hold a variant's sources, without the extension. Only a hand-written
// kernel has files for each variant. The ending keeps it from being a name that Windows reserves.
func Stem(v *plan.Variant) string {
	stem := strings.ToLower(strings.ReplaceAll(v.Kernel.Name.Text, "-", "_"))
	if v.Kernel.Source != nil {
		stem += v.Suffix()
	}
	return stem + "_gen"
}

func parse(pattern string, funcs template.FuncMap) *template.Template {
	set := template.New("").Option("missingkey=error").Funcs(RepeatableFuncs()).Funcs(funcs)
	// include lets one template's text be an argument of another.
	set.Funcs(template.FuncMap{"include": func(name string, data any) (string, error) {
		e := &executor{set: set}
		text := e.execute(name, data)
		return text, e.err
	}})
	return template.Must(set.ParseFS(templates.Files, pattern))
}

// DialectFuncs give a template the words of one language.
func DialectFuncs(d *dialect.Dialect) template.FuncMap {
	funcs := template.FuncMap{"cuda": func() bool { return d == cuda.Dialect }}
	for name, word := range map[string]string{
		"device": d.Device, "global": d.Global, "shared": d.Shared, "sharedPointer": d.SharedPointer, "align16": d.Align16,
		"barrier": d.Barrier, "thread": d.Thread, "group": d.Group, "groups": d.Groups,
	} {
		funcs[name] = func() string { return word }
	}
	return funcs
}

func deviceTemplates(d *dialect.Dialect) func() *template.Template {
	funcs := DialectFuncs(d)
	if d != cuda.Dialect {
		funcs["barrier"] = func() string { return "KG_BARRIER(CLK_LOCAL_MEM_FENCE)" }
	}
	return sync.OnceValue(func() *template.Template { return parse("*.c.tmpl", funcs) })
}

var (
	cTemplates = map[*dialect.Dialect]func() *template.Template{
		cuda.Dialect:   deviceTemplates(cuda.Dialect),
		opencl.Dialect: deviceTemplates(opencl.Dialect),
	}
)

// An executor runs templates, and keeps the first error so that callers need test only once.
type executor struct {
	set *template.Template
	err error
}

func (e *executor) execute(name string, data any) string {
	var text strings.Builder
	if err := e.set.ExecuteTemplate(&text, name, data); err != nil && e.err == nil {
		e.err = fmt.Errorf("internal error, please report it: %w", err)
	}
	return text.String()
}

// wrap breaks prose into lines that fit a comment. None starts with +build, which Go would take for a constraint.
func wrap(text string) []string {
	const width = 96
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && (len(lines[last])+1+len(word) <= width || word == "+build") {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
